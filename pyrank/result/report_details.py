"""Computes the `ReportDetails` of a result."""

import numpy as np

from pyrank.decision.diagnostics import Diagnostics
from pyrank.decision.loss import Loss
from pyrank.decision.ranking import Ranking
from pyrank.limits import MAX_CELLS, MAX_FIT_ITEMS
from pyrank.posterior import Posterior, get_fitted_model
from pyrank.profile import Profile
from pyrank.result.alternatives import compare_losses, compare_rules
from pyrank.result.judge_names import JudgeNames
from pyrank.result.panel import compute_panel_details
from pyrank.result.provenance import collect_provenance
from pyrank.rules.ranking_builder import find_unsupported_field
from pyrank.summary.report_details import IntervalEstimate, ParameterDiagnostics, ReportDetails
from pyrank.summary.result_summary import ResultSummary


def compute_report_details(
    summary: ResultSummary,
    ranking: Ranking,
    posterior: Posterior,
    calibrated: Posterior,
    loss: Loss,
    names: JudgeNames,
) -> ReportDetails:
    """Compute the matrices, the alternative orders and the judges' rows."""
    fit = get_fitted_model(calibrated)
    observations = fit.observations
    order = ranking.indices
    has_matrices = len(order) <= MAX_FIT_ITEMS
    profile = None
    panel = None
    alternative_rules = []
    if observations.kind != "pairs":  # Rules, distances and the checksum are defined on ballots.
        profile = Profile(observations)
        panel = compute_panel_details(profile, ranking, fit.summary, names)
        is_small = has_matrices and observations.ballot_count * len(order) <= MAX_CELLS
        if is_small and find_unsupported_field(observations) is None:
            alternative_rules = compare_rules(ranking, profile, calibrated, loss)
    rank_probabilities = pairwise_probabilities = None
    if has_matrices:
        distribution = calibrated.rank_distribution
        rank_probabilities = distribution.compute_rank_probabilities()[order]
        pairwise_probabilities = distribution.compute_pairwise_probabilities()[np.ix_(order, order)]
    origin = "" if names.is_anonymous else observations.origin  # It may name the judges' columns.
    return ReportDetails(
        panel=panel,
        rank_probabilities=rank_probabilities,
        pairwise_probabilities=pairwise_probabilities,
        bias_interval=fit.summary.bias_interval,
        unmeasured_bias_note=fit.summary.unmeasured_bias_note,
        alternative_losses=compare_losses(ranking, calibrated, loss, summary.top),
        alternative_rules=alternative_rules,
        parameter_diagnostics=_list_parameter_diagnostics(summary, posterior.diagnostics()),
        provenance=collect_provenance(summary, origin, profile),
    )


def _list_parameter_diagnostics(
    summary: ResultSummary, diagnostics: Diagnostics
) -> list[ParameterDiagnostics]:
    """List the estimated scalar parameters. Only those have diagnostics under their own name."""
    return [
        ParameterDiagnostics(
            name=name,
            estimate=IntervalEstimate(statistics["mean"], *statistics["interval"]),
            rhat=diagnostics.rhat[name],
            ess=diagnostics.ess[name],
        )
        for name, statistics in summary.parameters.items()
        if name in diagnostics.rhat
    ]
