"""The parts of `formulate` that need no language model."""
