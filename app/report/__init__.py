"""HTML: the page that the explorer and the offline report share, and marked text."""
