"""Scores with intervals, comparisons, and tuning the rules."""
