"""Knowledge-aware information extraction for spaCy.

spaCy imports this package in every program that creates a pipeline, so it stays empty.
"""

__version__ = "0.2.0"
