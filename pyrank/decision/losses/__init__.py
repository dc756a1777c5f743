"""One module for each loss function, listed in `registry`."""
