"""Knowledge bases: their sources, their store, the index of their names, and their vectors."""
