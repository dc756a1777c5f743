"""File formats: input tables, PrefLib, the posterior archive and the ArviZ export."""
