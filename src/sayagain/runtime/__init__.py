"""Running a policy in a live call."""
