"""Test suites: their files, the requirements on them, and their models."""
