"""Finds many phrases at once in running text."""
