"""Validated observations, and their construction from arrays, orders and pairs."""
