"""Queries: phrases, wildcards, citation forms and CQL."""
