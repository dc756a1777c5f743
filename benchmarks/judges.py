"""The gain from judge effects, and the error rates of the model checks, on simulated panels.

python benchmarks/judges.py [--panels 40] [reliability judge-bias shared-bias contexts checks]
"""

import argparse

import numpy as np
from simulated_data import compute_coverage, compute_true_ranks

import pyrank as pr

CONFIDENCE_MARGIN = 0.45  # a probability this far from 1/2 is a claim at the 95% level


def sample_ranks(alpha, judge_count, item_count, rng, beta=0.0):
    return pr.VoteModel(alpha, beta).sample(np.arange(1, item_count + 1), judge_count, rng).ranks


def compute_kemeny_error(ranks, rng, reliability):
    """Fit under shuffled labels, so that breaking a tie by label cannot favor the true order."""
    true_positions = rng.permutation(ranks.shape[1])
    profile = pr.Profile.from_ranks(ranks[:, true_positions])
    posterior = pr.fit(profile, draws=300, rng=rng, beta=0, reliability=reliability)
    loss = pr.Loss(1, 0)
    return loss(true_positions + 1, posterior.optimal_order(loss).ranks)


def evaluate_reliability(panel_count, rng):
    errors = []
    for _ in range(10 * panel_count):
        equal_ranks = sample_ranks(0.7, 9, 20, rng)
        mixed_ranks = np.vstack([equal_ranks[:6], sample_ranks(0, 3, 20, rng)])
        errors.append(
            [
                compute_kemeny_error(mixed_ranks, rng, reliability=False),
                compute_kemeny_error(mixed_ranks, rng, reliability=True),
                compute_kemeny_error(equal_ranks[:6], rng, reliability=False),
                compute_kemeny_error(equal_ranks, rng, reliability=False),
                compute_kemeny_error(equal_ranks, rng, reliability=True),
            ]
        )
    mixed, mixed_weighted, filtered, equal, equal_weighted = np.mean(errors, axis=0)
    recovered_fraction = (mixed - mixed_weighted) / (mixed - filtered)
    print(
        f"3 random judges among 9: Kemeny error {mixed:.2f}, {mixed_weighted:.2f} with "
        f"reliability,\n  {filtered:.2f} without them: {recovered_fraction:.0%} recovered\n"
        f"9 equal judges: {equal:.2f}, {equal_weighted:.2f} with it: "
        f"{equal_weighted / equal - 1:+.1%}"
    )


def evaluate_judge_bias(panel_count, rng):
    groups = {"judge_groups": range(9), "item_groups": np.arange(20) % 10}
    excludes_zero = []
    for _ in range(panel_count):
        profile = pr.VoteModel(0.7, 0.05).sample(rng.permutation(20) + 1, 9, rng, **groups)
        posterior = pr.fit(profile, bias="judge", draws=300, rng=rng)
        excludes_zero.append(np.prod(posterior.summary()["bias"]["interval"], axis=1) > 0)
    print(f"No bias: 90% intervals exclude zero for {np.mean(excludes_zero):.1%} of judges")


def evaluate_shared_bias(panel_count, rng, judge_count=4, context_count=100, item_count=10):
    """Under Thurstone's model the gaps between items are uneven. Judge j is in item j's group."""
    judges = np.tile(range(judge_count), context_count)
    labels = {
        "judges": judges,
        "ballots": np.repeat(range(context_count), judge_count),
        "judge_groups": judges,
        "item_groups": range(item_count),
    }
    in_group = np.eye(item_count)[judges]
    for bias in (0, 0.2):
        probabilities = []
        for _ in range(5 * panel_count):
            scores = rng.normal(rng.normal(size=item_count) + bias * in_group, 0.7)
            result = pr.rank(pr.Profile.from_scores(scores, **labels), draws=200, rng=rng)
            probabilities.append(
                [result.bias_probability(), result.posterior.probability_positive()]
            )
        is_claimed = abs(np.array(probabilities) - 0.5) >= CONFIDENCE_MARGIN
        result_rate, posterior_rate = is_claimed.mean(axis=0)
        print(
            f"In-group bias {bias}: claimed in {result_rate:.0%}, "
            f"and by the posterior alone in {posterior_rate:.0%}"
        )


def evaluate_contexts(panel_count, rng, judge_count=8, context_count=100, item_count=10):
    """Each context shifts the utilities equally for all judges, who then add noise."""
    labels = {
        "judges": np.repeat(range(judge_count), context_count),
        "ballots": np.tile(range(context_count), judge_count),
    }

    def fit_intervals(profile, reliability=False):
        return pr.rank(profile, reliability=reliability, draws=200, rng=rng).intervals()

    coverages = []
    for _ in range(panel_count):
        utilities = rng.normal(0, 0.3, item_count)
        context_effects = rng.normal(size=(context_count, item_count))
        noise = rng.normal(0, 0.5, (judge_count, context_count, item_count))
        scores = (utilities + context_effects + noise).reshape(-1, item_count)
        labeled_profile = pr.Profile.from_scores(scores, **labels)
        interval_sets = [
            fit_intervals(pr.Profile.from_scores(scores)),
            fit_intervals(labeled_profile),
            fit_intervals(labeled_profile, reliability=True),
        ]
        true_ranks = compute_true_ranks(utilities)
        coverages.append([compute_coverage(intervals, true_ranks) for intervals in interval_sets])
    unlabeled, labeled, weighted = np.mean(coverages, axis=0)
    print(f"Shared context effects: 90% rank intervals cover {labeled:.0%} with ballots named,")
    print(f"  {weighted:.0%} with reliability too, and {unlabeled:.0%} taken as separate judges")


def sample_well_specified_ranks(judge_count, item_count, rng):
    alpha = rng.uniform(0.1, 1.5)
    return sample_ranks(alpha, judge_count, item_count, rng, beta=rng.uniform(0, 0.2))


def sample_ranks_with_random_third(judge_count, item_count, rng):
    majority_ranks = sample_ranks(1, judge_count - judge_count // 3, item_count, rng)
    return np.vstack([majority_ranks, sample_ranks(0, judge_count // 3, item_count, rng)])


def sample_ranks_with_opposed_third(judge_count, item_count, rng):
    majority_ranks = sample_ranks(1, judge_count - judge_count // 3, item_count, rng)
    return np.vstack([majority_ranks, sample_ranks(1, judge_count // 3, item_count, rng)[:, ::-1]])


def evaluate_checks(panel_count, rng):
    scenarios = {
        "from the model": sample_well_specified_ranks,
        "a third random": sample_ranks_with_random_third,
        "a third opposed": sample_ranks_with_opposed_third,
    }
    for name, sample_scenario in scenarios.items():
        clustered_count = 0
        failed_count = 0
        for _ in range(panel_count):
            ranks = sample_scenario(rng.choice([9, 30, 300]), rng.choice([5, 8, 20]), rng)
            checks = pr.fit(pr.Profile.from_ranks(ranks), draws=200, rng=rng).checks()
            has_misfit = any(check.misfit for check in checks.panel.values())
            if checks.camps:
                clustered_count += 1
            if has_misfit or checks.outliers or checks.camps:
                failed_count += 1
        print(
            f"Panels, {name}: judge clusters in {clustered_count / panel_count:.0%}, "
            f"any failed check in {failed_count / panel_count:.0%}"
        )


SECTIONS = {
    "reliability": evaluate_reliability,
    "judge-bias": evaluate_judge_bias,
    "shared-bias": evaluate_shared_bias,
    "contexts": evaluate_contexts,
    "checks": evaluate_checks,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--panels", type=int, default=40)
    parser.add_argument("sections", nargs="*", choices=SECTIONS)
    options = parser.parse_args()
    for name in options.sections or SECTIONS:
        SECTIONS[name](options.panels, np.random.default_rng(0))


if __name__ == "__main__":
    main()
