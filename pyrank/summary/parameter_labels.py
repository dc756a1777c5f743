"""The names under which plots, the report and the terminal show model parameters."""

from dataclasses import dataclass

FIRST_SIDE_EFFECT = "first_side"
"""The name of the advantage of being shown first, or of playing at home."""

IN_GROUP_EFFECT = "own_group"
"""The name of γ in a table of effects."""


@dataclass(frozen=True)
class ParameterLabel:
    """The display name of a parameter.

    Attributes
    ----------
    symbol : str
        A letter or a word.
    description : str
        What the parameter measures, or how to read its scale.
    zero_description : str
        What a value of 0 means, if plots should mark it.
    """

    symbol: str
    description: str = ""
    zero_description: str = ""


_PARAMETER_LABELS = {
    "alpha": ParameterLabel("α", "how well judges tell neighbors apart"),
    "beta": ParameterLabel("β", "how much distance helps"),
    "gamma": ParameterLabel("γ", "the lean towards a judge's own", zero_description="No lean"),
    "sigma": ParameterLabel("σ", "the spread of the merits"),
    "graph_scale": ParameterLabel("ω", "the spread between sets of items that seldom meet"),
    "typical_noise": ParameterLabel("typical noise", "how far a typical judge's score is off"),
    "offset_spread": ParameterLabel("offset spread", "how much the judges differ in leniency"),
    "scale_spread": ParameterLabel("scale spread", "how much the judges' scales differ"),
    "noise_spread": ParameterLabel("noise spread", "how much the judges differ in accuracy"),
    "effects": ParameterLabel("effects", "of the side and the covariates", "No effect"),
    "offset": ParameterLabel("offset", "0 is average and more is lenient"),
    "scale": ParameterLabel("scale", "1 is average and more spreads the scores wider"),
    "noise": ParameterLabel("noise", "less is more accurate"),
    "reliability": ParameterLabel("weight", "1 is typical"),
    "bias": ParameterLabel("lean", "0 is none"),
}


def get_parameter_label(name: str) -> ParameterLabel:
    """Return the label of a parameter. One without an entry is shown under its own name."""
    return _PARAMETER_LABELS.get(name, ParameterLabel(name))
