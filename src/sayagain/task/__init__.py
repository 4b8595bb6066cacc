"""What a designer writes: the task file, its value lists and their limits."""
