"""Word vectors from counts: GloVe, a neighbour embedding and particles."""
