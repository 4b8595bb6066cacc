"""Explicit decision processes, solved exactly."""
