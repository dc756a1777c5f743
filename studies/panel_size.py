"""How many judges find the true winner among eight items with probability 0.9?"""

from common import RULES, StudyRunner, create_subplots, keep_first_legend

import pyrank as pr
from pyrank.table import Table

MODELS = [pr.VoteModel(alpha, beta=0.1) for alpha in (0.3, 0.5, 1)]
JUDGE_COUNTS = range(1, 46, 2)
TARGET_PROBABILITY = 0.9


def main():
    runner = StudyRunner("panel-size", __doc__)
    results = runner.run_study("judges", JUDGE_COUNTS, MODELS, RULES)
    rows_by_alpha = {model.alpha: {"alpha": model.alpha} for model in MODELS}
    for row in results.judges_needed(right_winner=TARGET_PROBABILITY):
        rows_by_alpha[row["alpha"]][row["rule"]] = row["n_judges"]
    print(f"Judges needed for the right winner with probability {TARGET_PROBABILITY}, at β = 0.1")
    print(Table.from_rows(rows_by_alpha.values()))

    figure, axes = create_subplots(1, len(MODELS), sharey=True)
    for ax, model in zip(axes, MODELS, strict=True):
        results.plot("n_judges", "right_winner", ax, model=model).set(title=f"α = {model.alpha}")
        ax.axhline(TARGET_PROBABILITY, color="gray", linewidth=0.8)
        ax.label_outer()
    keep_first_legend(axes[::-1])
    runner.save_figure(figure)


if __name__ == "__main__":
    main()
