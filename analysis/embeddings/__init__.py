"""Vectors for a store's words and phrases."""
