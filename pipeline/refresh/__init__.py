"""New versions of a model, from a store that has grown."""
