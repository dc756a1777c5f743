"""The simulated examples that the start page offers."""

from dataclasses import dataclass
from importlib.resources import files

from pyrank.aggregation import rank
from pyrank.web.upload import SEED, Upload


@dataclass(frozen=True)
class Example:
    """The title of an example, and a description of its data."""

    title: str
    description: str


EXAMPLES = {
    "funding": Example("A funding panel", "8 reviewers score 24 proposals"),
    "competition": Example("A competition", "7 judges rank 8 choirs"),
    "votes": Example("Head-to-head votes", "90 votes between two of 6 designs"),
}


def load_example(name: str) -> Upload:
    """Return a new upload of the example `name`, which is a key of `EXAMPLES`."""
    content = (files("pyrank.web") / "example_data" / f"{name}.csv").read_bytes()
    return Upload(f"simulated_{name}.csv", content, "example")


def preload_libraries() -> None:
    """Process an example, so that the first request does not wait for the lazy imports."""
    if (data := load_example("funding").reading.data) is not None:
        rank(data, rng=SEED).summarize(1)
