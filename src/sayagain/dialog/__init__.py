"""What the agent knows and can do: actions, the belief, and the tracker that updates it."""
