"""A language's word lists, the words, numbers and letters in a transcript, and the edit model."""
