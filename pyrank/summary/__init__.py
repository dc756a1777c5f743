"""The plain values that every front end shows."""
