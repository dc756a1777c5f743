"""The saved posterior format."""
