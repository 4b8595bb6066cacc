"""Gymnasium, HTTP, tools for language models, Pipecat and LiveKit."""
