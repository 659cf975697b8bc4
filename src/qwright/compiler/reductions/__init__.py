"""Functions that each remove one feature from a model.

Each returns a new model with the same optima, in which the given model's variables come first.
Only `encode_integers` replaces variables, and it says how to get them back.
"""
