"""Reductions from a model to binary form and to a QUBO, and the files that go in and out."""
