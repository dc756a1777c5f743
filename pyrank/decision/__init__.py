"""From rank draws to a ranking: losses, linear ordering and convergence diagnostics."""
