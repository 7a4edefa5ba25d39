"""The networks, and the thinc models that feed them."""
