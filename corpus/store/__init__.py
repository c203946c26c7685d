"""The store on disk: segments, count tables and commits."""
