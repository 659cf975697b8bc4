"""Solving past the qubit budget: decomposition, QAOA, the kernel and the backends."""
