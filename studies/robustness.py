"""How do the rules perform when the vote model is misspecified, or under in-group bias?"""

from common import (
    EXCESS_RISK_LABEL,
    JUDGE_COUNT,
    RULES,
    StudyRunner,
    create_subplots,
    keep_first_legend,
    print_excess_risks,
)

import pyrank as pr
from pyrank.study import Careless, Colluding, PlackettLuce, Thurstone

ASSUMED_MODEL = pr.VoteModel(0.5, 0.1)
SHARES = [count / JUDGE_COUNT for count in range(5)]
FITTED_REPLICATE_FRACTION = 0.075  # "bayes" fits each profile, which is slow

# For each scenario, the parameter that varies and the generators.
SCENARIOS = {
    "thurstone": ("gap", [Thurstone(gap) for gap in (0.1, 0.2, 0.3, 0.5, 0.75, 1)]),
    "careless": ("share", [Careless(ASSUMED_MODEL, share) for share in SHARES]),
    "colluding": ("share", [Colluding(ASSUMED_MODEL, share) for share in SHARES]),
    "biased": ("gamma", [pr.VoteModel(0.5, 0.1, gamma) for gamma in (0, 0.5, 1, 1.5, 2)]),
}


def main():
    runner = StudyRunner("robustness", __doc__)
    figure, axes = create_subplots(2, 2)
    for ax, (name, (parameter, models)) in zip(axes.flat, SCENARIOS.items(), strict=True):
        title = f"{name.capitalize()} judges"
        results = runner.run_study(name, JUDGE_COUNT, models, RULES, ASSUMED_MODEL)
        print_excess_risks(title, results, [parameter])
        results.plot(parameter, "difference", ax).set(title=title, ylabel=EXCESS_RISK_LABEL)

    models = [ASSUMED_MODEL, pr.VoteModel(0.5, 0.1, 1), Thurstone(0.3), PlackettLuce(0.4)]
    rules = RULES | {"fitted": "bayes"}
    results = runner.run_study(
        "estimated", JUDGE_COUNT, models, rules, ASSUMED_MODEL, FITTED_REPLICATE_FRACTION
    )
    print_excess_risks("With the parameters estimated", results, ["model"])
    keep_first_legend(axes)
    runner.save_figure(figure)


if __name__ == "__main__":
    main()
