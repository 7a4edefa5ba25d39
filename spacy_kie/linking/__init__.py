"""From a mention to the concepts that it may name, and the evidence for each."""
