"""Word vectors from a store's counts."""
