"""The `pyrank` command. Each module in `commands` defines one subcommand, named `command`."""

from pyrank.cli.group import main

__all__ = ["main"]
