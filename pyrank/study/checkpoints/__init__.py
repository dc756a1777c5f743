"""The output directory of a study: its stored formats, and the checks made on resuming."""
