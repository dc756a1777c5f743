"""Reading and writing of ballots and head-to-head results."""

from typing import Any

from pyrank.atomic_file import PathLike
from pyrank.errors import InputError
from pyrank.formats.cells.source import Source
from pyrank.formats.options import Options, Role
from pyrank.formats.questions import Answer, Question
from pyrank.formats.reading import infer_file_schema, read_observations
from pyrank.formats.schema import Column, TableSchema
from pyrank.formats.writing import write_observations
from pyrank.pairwise import Comparisons
from pyrank.profile import Profile
from pyrank.table import Table
from pyrank.validation import get_choices

__all__ = [
    "ROLES",
    "Answer",
    "Column",
    "Options",
    "Question",
    "Table",
    "TableSchema",
    "infer_schema",
    "read",
    "write",
]

ROLES: tuple[str, ...] = tuple(get_choices(Role))
"""The roles that a column can have."""


def infer_schema(
    source: Source, *, schema: TableSchema | Source | None = None, **options: Any
) -> TableSchema:
    r"""Infer how to read a file: its layout, each column's role, and the open questions.

    An ambiguous file or an invalid cell is no error here. `read` raises those.

    Parameters
    ----------
    source, schema, **options
        As in `read`. To answer a question or to change a role, call this function again with
        `**schema.merge_options(answer.options)` or with `roles=`.

    Returns
    -------
    TableSchema

    Raises
    ------
    InputError
        If the file is unreadable or has no usable table, or if a keyword is invalid.

    Examples
    --------
    >>> import io
    >>> import pyrank as pr
    >>> text = "judge,A,B,Notes\nAnn,7,9,late\nBob,8,6,"
    >>> schema = pr.io.infer_schema(io.StringIO(text))
    >>> schema.roles
    {'judge': 'judge', 'A': 'value', 'B': 'value', 'Notes': 'unused'}
    >>> [question] = schema.questions
    >>> question.answers[0]
    Answer(text='Scores, and the highest is best', options={'values': 'scores'})
    >>> pr.read(io.StringIO(text), schema=schema, **question.answers[0].options).mean_scores
    array([7.5, 7.5])
    """
    return infer_file_schema(source, options | {"schema": schema})


def read(
    source: Source, *, schema: TableSchema | Source | None = None, **options: Any
) -> Profile | Comparisons:
    r"""Read ballots or head-to-head results from a table, a file of lists, or a PrefLib file.

    A table is CSV, TSV, xlsx, xls, ods, JSON, JSON Lines or Parquet, and may be gzipped. Nothing
    that changes the answer is guessed: one error lists all open questions with their keywords.

    Parameters
    ----------
    source : str, path-like or file object
        A path, an open file, or `"-"` for standard input.
    schema : TableSchema, path-like or None
        A schema from `infer_schema`, or its saved file. `options` override it.
    **options
        The keywords listed in `pyrank.io.Options`.

    Returns
    -------
    Profile or Comparisons
        `Comparisons` for head-to-head results. `origin` describes how the file was parsed.

    Raises
    ------
    InputError
        If the file is unreadable, invalid, ambiguous or above a size limit, or if a keyword is
        unknown or does not apply to the layout. Its `fields` has any open `questions`, and the
        `rows` and `cells` that are invalid.

    Examples
    --------
    >>> import io
    >>> import pyrank as pr
    >>> file = io.StringIO("judge,A,B,C\nAnn,7,9,4\nBob,8,6,5")
    >>> profile = pr.read(file, values="scores")
    >>> profile.judges, profile.items
    (('Ann', 'Bob'), ('A', 'B', 'C'))
    >>> profile.ranks
    array([[2., 1., 3.],
           [1., 2., 3.]])
    """
    observations = read_observations(source, options | {"schema": schema})
    return Comparisons(observations) if observations.kind == "pairs" else Profile(observations)


def write(profile: Profile, path: PathLike) -> None:
    """Write ballots atomically, in the format that the suffix of `path` selects.

    A file with incomplete ballots is read back with `unranked=`.

    Parameters
    ----------
    profile : Profile
        The ballots.
    path : str or path-like
        `.csv` and `.tsv` are long tables with the judges, groups, counts, ranks and scores.
        PrefLib's `.soc`, `.soi`, `.toc` and `.toi` have only the items, orders and counts.

    Raises
    ------
    InputError
        If the suffix is unknown, the format cannot represent the ballots, ballots × items is
        above the limit of a dense matrix, or `path` cannot be written.

    Examples
    --------
    >>> import tempfile
    >>> import pyrank as pr
    >>> profile = pr.Profile.from_orders([["A", "B"], ["B", "A"]])
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     pr.write(profile, f"{directory}/ballots.csv")
    ...     pr.read(f"{directory}/ballots.csv").items
    ('A', 'B')
    """
    if not isinstance(profile, Profile):
        raise InputError(
            f"write(profile, path) requires a Profile, not a {type(profile).__name__}",
            code="invalid_type",
            parameter="profile",
        )
    write_observations(profile.observations, path)
