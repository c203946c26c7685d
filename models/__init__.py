"""Statistics, phrases, embeddings and the identifier, as plain objects without Ray."""
