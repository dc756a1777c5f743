"""Runs the `pyrank` command in the test process."""

from click.testing import CliRunner, Result

from pyrank.cli import main


def invoke_cli(*arguments: object, charset: str = "utf-8", **options) -> Result:
    """Run `pyrank` with `arguments` converted to strings. `options` go to `CliRunner.invoke`."""
    return CliRunner(charset).invoke(main, list(map(str, arguments)), **options)
