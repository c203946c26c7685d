"""What the Python interface and the command line do."""
