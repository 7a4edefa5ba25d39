"""Three extractors that need a dependency parse with spaCy's English labels, and no training.

Each takes a sentence and gives tuples of token indices.
"""
