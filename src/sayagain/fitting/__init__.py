"""Fitting the models' parameters to logs."""
