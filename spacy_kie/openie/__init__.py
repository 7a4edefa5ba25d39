"""Open IE apart from its networks: tuples as words, rule extractors and their votes."""
