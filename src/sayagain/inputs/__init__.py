"""Reading what users write: text, YAML and tables, with their limits and errors."""
