"""Readers of vocabularies, one format a file. Each yields entries and edges."""
