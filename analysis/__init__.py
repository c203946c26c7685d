"""Questions to a store. They write nothing but its cache."""
