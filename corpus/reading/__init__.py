"""Users' files as documents and annotated sentences."""
