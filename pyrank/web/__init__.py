"""The local web page of `pyrank serve`. It requires the `web` extra."""
