"""Exact references, certificates and verdicts; no code is shared with what they check."""
