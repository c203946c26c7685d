"""Exact, sharded, incremental counts and the association measures over them."""
