"""Gordon and Truchon's generalization of the Mallows model."""
