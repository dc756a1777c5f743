"""The model families, their common interface and the convergence loop."""
