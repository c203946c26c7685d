"""Documents, file formats, tokens, sentences and the store on disk."""
