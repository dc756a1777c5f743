"""The reading options of the commands."""

from dataclasses import fields

import click
import numpy as np
from click.testing import CliRunner
from support.cli import invoke_cli

from pyrank.cli.reading import read_profile, reading_options
from pyrank.io import Options


@click.command()
@click.argument("file")
@reading_options
def print_ranks(file, reading):
    click.echo(read_profile(file, reading).ranks.tolist())


def test_reading_options_include_every_keyword():
    flags = {flag for parameter in print_ranks.params for flag in parameter.opts}
    assert {"--" + field.name.replace("_", "-") for field in fields(Options)} <= flags


def test_read_profile_reads_stdin_and_prints_origin_to_stderr():
    text = "judge,item,a,b\np,A,1,9\np,B,2,1\np,C,COI,COI"
    arguments = ["-", "--score", "a=9", "--score", "b", "--unseen", "COI"]
    result = CliRunner().invoke(print_ranks, arguments, input=text)
    assert result.stdout == f"{[[2.0, 1.0, np.nan]]}\n"
    assert result.stderr.startswith("Read standard input as a long table")
    assert result.stderr.count("\n") == 1


def test_error_formats_options_as_flags_and_preserves_labels():
    result = invoke_cli("rank", "-", input="A > B\nrank=1 > A")
    assert "pyrank rank - <--unranked unseen | --unranked last>" in result.stderr
    assert "'rank=1'" in result.stderr
