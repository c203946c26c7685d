"""What every layer needs and that knows nothing of words: arrays, paths, locks, the executor."""
