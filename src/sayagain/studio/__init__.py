"""A page in the browser on which a task is edited, tried and trained."""
