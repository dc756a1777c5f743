"""Converts labeled draws to an ArviZ `DataTree`."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
lazy import arviz

from pyrank.labels import Labels


def build_data_tree(
    groups: Mapping[str, Mapping[str, NDArray[Any]]],
    variable_axes: Mapping[str, str],
    axis_labels: Mapping[str, Labels],
) -> Any:
    """Return an `xarray.DataTree` in the layout that ArviZ expects.

    Parameters
    ----------
    groups : mapping
        For each ArviZ group, its variables by name. Each is chains × draws, or has one more axis.
    variable_axes : mapping of str to str
        The name of the last axis of each variable that has a labeled one.
    axis_labels : mapping of str to tuple of Label
        The labels of each axis.
    """
    try:
        from_dict = arviz.from_dict
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("to_arviz requires ArviZ: pip install arviz") from error
    return from_dict(
        groups,
        coords={axis: _convert_to_coordinates(labels) for axis, labels in axis_labels.items()},
        dims={variable: [axis] for variable, axis in variable_axes.items()},
    )


def _convert_to_coordinates(labels: Labels) -> list[Any]:
    """Convert labels to distinct strings, unless all are int or all are float, as xarray needs."""
    if {type(label) for label in labels} in ({int}, {float}):
        return list(labels)
    strings = [str(label) for label in labels]
    if len(set(strings)) == len(labels):
        return strings
    return [repr(label) for label in labels]
