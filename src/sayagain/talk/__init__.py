"""Whole turns in words: transcripts become replies, and moves become prompts."""
