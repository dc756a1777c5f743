"""Messages, plots and the HTML report, rendered from plain values."""
