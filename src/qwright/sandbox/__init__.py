"""Isolated execution of generated code: see docs/sandbox.md for its promises and limits."""
