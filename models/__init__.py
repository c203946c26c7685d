"""Counts, embeddings and the identifier: arrays in, arrays out."""
