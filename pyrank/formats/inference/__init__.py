"""Inference of a `TableSchema` from the structure and the headings of a table."""
