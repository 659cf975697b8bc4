"""The ways in which a request reaches a language model."""
