"""Quantum devices: routing and packing circuits, simulating them with noise, and sending jobs."""
