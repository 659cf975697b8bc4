"""The roles, their players, and the transports that reach a language model."""
