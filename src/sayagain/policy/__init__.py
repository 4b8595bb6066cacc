"""Choosing an action: by rule, by table or by the learned scorer."""
