"""The phrase list of a corpus."""
