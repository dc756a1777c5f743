"""The error for a lost worker, and the advice on resuming a study that stopped."""

from pyrank.atomic_file import PathLike
from pyrank.errors import Message, Option


class WorkerError(RuntimeError):
    """A study stopped because its workers were killed, crashed or disconnected."""


def format_resume_advice(output_directory: PathLike | None) -> Message:
    """Return a sentence on how to continue a study that stopped."""
    if output_directory is None:
        return t"Nothing was saved. To be able to resume, pass {Option('output')} with a directory."
    option = Option("output", str(output_directory))
    return t"The finished chunks are saved. To resume, run the study again with {option}."
