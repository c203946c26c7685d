"""The explorer: a server on loopback, for the page that the report also uses."""
