"""Studies: repeats, baselines, ablations and their statistics."""
