"""Pages, charts and the flow chart."""
