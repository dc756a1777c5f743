"""Conversion of a file or a data frame to a `CellTable`."""
