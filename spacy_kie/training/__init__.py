"""Data for `spacy train`: fetching, joining, reading and augmenting it."""
