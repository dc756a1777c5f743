"""The command group: it loads subcommands on demand, and turns errors into exit codes."""

import importlib
import io
import pkgutil
import sys
from typing import Any, override

import click

import pyrank
from pyrank.cli import commands
from pyrank.cli.errors import format_error, get_exit_code
from pyrank.cli.terminal import print_error
from pyrank.errors import InputError


class _LazyGroup(click.Group):
    """Imports only the subcommand that runs."""

    @override
    def main(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # The encoding may lack Greek letters, as that of a pipe on Windows does.
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    @override
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        # `pyrank.ConvergenceError` is imported only when an exception gets here.
        except (InputError, pyrank.ConvergenceError) as error:
            command = self.get_command(ctx, ctx.invoked_subcommand or "") or self
            print_error(format_error(command, error))
            ctx.exit(get_exit_code(error))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(pyrank.__version__)
def main() -> None:
    """Turn several judges' rankings into one, and say how sure that order is."""
