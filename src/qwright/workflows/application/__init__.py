"""The steps that `run` and `solve` share, from a parsed task to a verified application."""
