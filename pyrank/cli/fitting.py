"""The command-line options of the fit and of the loss."""

import re
from collections.abc import Callable
from typing import Any

import click

from pyrank.decision.loss import Loss
from pyrank.errors import InputError
from pyrank.models.config import ALL_CORES, AUTO, DEFAULT_BIAS, DEFAULT_FIT_TIMEOUT, Bias
from pyrank.models.prior import Prior
from pyrank.models.registry import MODEL_FAMILIES
from pyrank.validation import get_choices

_PRIORS = {"default": Prior(), "flat": Prior.flat()}
_NAMED_LOSS_PATTERN = re.compile(r"(?P<name>[a-z]\w*)(?::(?P<parameters>.*))?")


def _parse_loss(context: click.Context, parameter: click.Parameter, text: str) -> Loss:
    try:
        if text == "mode":
            return Loss.all_or_nothing()
        if match := _NAMED_LOSS_PATTERN.fullmatch(text):
            return Loss.named(match["name"], *_parse_numbers(match["parameters"]))
        eta, theta = _parse_numbers(text)
        return Loss(eta, theta)
    except ValueError as error:
        message = f"{text!r} is not ETA,THETA, top:K, mode or NAME:PARAMETERS"
        if isinstance(error, InputError):
            message += f": {error}"
        raise click.BadParameter(message) from None


def _parse_numbers(text: str | None) -> list[float]:
    if not text:
        return []
    return [int(part) if part.isdigit() else float(part) for part in text.split(",")]


loss_option = click.option(
    "--loss",
    metavar="ETA,THETA|top:K|mode",
    default="1,1",
    show_default=True,
    callback=_parse_loss,
    help="The loss to minimize. 1,1 weights the top more; 1,0 counts reversed pairs.",
)

model_option = click.option(
    "--model",
    type=click.Choice([AUTO, *MODEL_FAMILIES]),
    default=AUTO,
    help="The model family.  [default: mallows for complete rank ballots, otherwise utility]",
)

_FIT_OPTIONS = (
    model_option,
    click.option(
        "--prior",
        type=click.Choice(list(_PRIORS)),
        default="default",
        callback=lambda context, parameter, name: _PRIORS[name],
        help="The prior on the parameters.",
    ),
    click.option("--alpha", type=float, help="Fix α."),
    click.option("--beta", type=float, help="Fix β. 0 gives the Mallows model."),
    click.option("--gamma", type=float, help="Fix γ. 0 ignores the groups."),
    click.option("--reliability", is_flag=True, help="Weight each judge by their accuracy."),
    click.option(
        "--bias",
        type=click.Choice(get_choices(Bias)),
        default=DEFAULT_BIAS,
        help="One γ for all the judges, or one for each judge or group.",
    ),
    click.option("--draws", type=int, help="Draws per chain.  [default: until converged]"),
    click.option(
        "--time-limit", default=DEFAULT_FIT_TIMEOUT, help="Timeout of the fit, in seconds."
    ),
    click.option("--jobs", "n_jobs", default=ALL_CORES, help="Threads.  [default: one per core]"),
)


def fit_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate `command` with the options that are keyword arguments of `pyrank.fit`."""
    for option in reversed(_FIT_OPTIONS):
        command = option(command)
    return command
