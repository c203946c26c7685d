"""Marks expressions in text with a trained model. Needs no torch."""
