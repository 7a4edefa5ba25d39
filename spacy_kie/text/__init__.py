"""Tokens, sentences, headings and word pieces: all that precedes a network."""
