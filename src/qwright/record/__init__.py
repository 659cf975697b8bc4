"""Typed artifacts and the run folder that stores them."""
