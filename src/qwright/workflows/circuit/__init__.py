"""The four `circuit` commands."""
