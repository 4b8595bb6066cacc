"""Gymnasium, HTTP, Pipecat and LiveKit."""
