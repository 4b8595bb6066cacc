"""The papers' experiments, and sweeps."""
