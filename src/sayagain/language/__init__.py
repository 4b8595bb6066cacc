"""Words to evidence, and actions to prompts."""
