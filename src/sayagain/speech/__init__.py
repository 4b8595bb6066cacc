"""Synthetic speech and real recognizers."""
