"""Export to ONNX, and running the export."""
