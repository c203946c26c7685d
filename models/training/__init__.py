"""Trains and exports the identifier's network. Needs the train extra."""
