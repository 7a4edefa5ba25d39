"""The spaCy pipes, one a file."""
