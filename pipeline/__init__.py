"""Whatever changes a store or a model's folder."""
