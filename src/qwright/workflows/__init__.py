"""The jobs, each written top to bottom as its algorithm."""
