"""What the agent knows and can do: evidence, the belief tracker and actions."""
