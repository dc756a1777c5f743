"""Which fixed rule is closest to minimum expected loss, across α, β and the number of judges?"""

from common import (
    EXCESS_RISK_LABEL,
    ITEM_COUNT,
    JUDGE_COUNT,
    RULES,
    StudyRunner,
    create_subplots,
    keep_first_legend,
    print_excess_risks,
)

import pyrank as pr

ALPHAS = [0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.25, 1.5]
BETAS = [0, 0.1, 0.5]
JUDGE_COUNTS = [3, 5, 7, 9, 15, 25]
FIXED_ALPHA = 0.5


def main():
    runner = StudyRunner("rules", __doc__)
    rules = RULES | {"maximum likelihood": "maximum_likelihood"}
    models = [pr.VoteModel(alpha, beta) for beta in BETAS for alpha in ALPHAS]
    alpha_results = runner.run_study("alpha", JUDGE_COUNT, models, rules)
    models = [pr.VoteModel(FIXED_ALPHA, beta) for beta in BETAS]
    judge_results = runner.run_study("judges", JUDGE_COUNTS, models, rules)
    print_excess_risks(
        f"{ITEM_COUNT} items, {JUDGE_COUNT} judges", alpha_results, ["beta", "alpha"]
    )
    print_excess_risks(
        f"{ITEM_COUNT} items, α = {FIXED_ALPHA}", judge_results, ["beta", "n_judges"]
    )

    figure, axes = create_subplots(2, len(BETAS), sharey=True)
    for (upper_ax, lower_ax), beta in zip(axes.T, BETAS, strict=True):
        alpha_results.plot("alpha", "difference", upper_ax, beta=beta)
        judge_results.plot("n_judges", "difference", lower_ax, beta=beta)
        y_label = EXCESS_RISK_LABEL if beta == BETAS[0] else ""
        upper_ax.set(title=f"β = {beta}, {JUDGE_COUNT} judges", ylabel=y_label)
        lower_ax.set(title=f"β = {beta}, α = {FIXED_ALPHA}", ylabel=y_label)
    keep_first_legend(axes[:, ::-1])
    runner.save_figure(figure)


if __name__ == "__main__":
    main()
