// Adapters for rules, metrics and ballot generators that are callbacks, such as a user's Python
// functions.
#pragma once

#include <pyrank/study/metrics.hpp>
#include <tuple>

namespace pyrank::study {

/// What a rule callback returns: a row of ranks for each loss, or else the costs of a linear
/// ordering problem; and whether its Markov chains converged, if it has any.
using RuleCallbackResult =
    std::tuple<std::optional<Matrix>, std::optional<Matrix>, std::optional<bool>>;

/// The seed for callbacks, which is the same for all of them within a replicate.
inline std::uint64_t get_callback_seed(const ReplicateContext& context) {
  return Rng(context.rng).next_bits();
}

/// The profile with one ballot for each judge, so that a callback can ignore counts.
inline SimulatedProfile expand_profile(const ReplicateContext& context) {
  SimulatedProfile profile = context.profile;
  Rng rng(get_callback_seed(context), 2);
  profile.expand_counts(rng);
  return profile;
}

inline void validate_callback_matrix(const Matrix& matrix, Eigen::Index row_count,
                                     Eigen::Index column_count) {
  if (matrix.rows() != row_count || matrix.cols() != column_count || !matrix.allFinite())
    throw std::invalid_argument("a rule callback must return " + std::to_string(row_count) + " × " +
                                std::to_string(column_count) + " finite values");
}

/// `apply_rule(ranks, scores, seed)` returns a `RuleCallbackResult`. Ties, and ties among optimal
/// orders, are broken at random.
template <class ApplyRule>
RuleAdapter make_callback_rule(const ApplyRule& apply_rule) {
  const auto select_orders = [apply_rule](ReplicateContext& context, Selection& selection) {
    const std::uint64_t seed = get_callback_seed(context);
    const SimulatedProfile profile = expand_profile(context);
    const auto [optional_ranks, costs, is_converged] =
        apply_rule(profile.ranks, profile.scores, seed);
    const int item_count = context.ballots.get_item_count();
    selection.is_converged = is_converged;
    if (costs) {
      validate_callback_matrix(*costs, item_count, item_count);
      context.rng = Rng(seed);
      OptimumSelector().select_optimum(*costs, context, selection);
      std::fill(selection.orders.begin() + 1, selection.orders.end(), selection.orders[0]);
      return;
    }
    const Matrix ranks = optional_ranks.value_or(Matrix());
    validate_callback_matrix(ranks, std::ssize(selection.orders), item_count);
    rules::WeakOrderBuilder ranking;
    for (int loss_index = 0; loss_index < ranks.rows(); ++loss_index) {
      ranking.reset(item_count);
      ranking.refine_ascending([&](int item) { return ranks(loss_index, item); });
      Rng rng = context.rng;
      break_ties_randomly(ranking, rng, selection.orders[loss_index]);
    }
    if (!is_converged) selection.has_tied_winner = has_tied_winner(ranking);
  };
  return {.select_orders = select_orders, .is_loss_specific = true};
}

/// `compute_value(ranks, scores, seed, true_positions, order)` returns NaN to exclude a replicate.
template <class ComputeValue>
Metric make_callback_metric(const ComputeValue& compute_value) {
  return {[compute_value](const MetricContext& context) {
    const SimulatedProfile profile = expand_profile(context.replicate);
    const double value =
        compute_value(profile.ranks, profile.scores, get_callback_seed(context.replicate),
                      context.true_positions, context.get_order());
    return std::isnan(value) ? Ratio() : Ratio{.numerator = value, .denominator = 1};
  }};
}

/// `sample_ballots(true_positions, judge_count, seed)` returns a judges × items table of ranks,
/// which may have ties and missing items.
template <class SampleBallots>
BallotGenerator make_callback_generator(const SampleBallots& sample_ballots) {
  const auto generate_ballots = [sample_ballots](const ProfileRequest& request, Rng& rng,
                                                 SimulatedProfile& profile) {
    const Matrix ballots = sample_ballots(invert_permutation(request.true_order),
                                          request.judge_count, rng.next_bits());
    if (ballots.rows() != request.judge_count || ballots.cols() != request.get_item_count())
      throw std::invalid_argument(
          "a generator callback must return " + std::to_string(request.judge_count) +
          " ballots of " + std::to_string(request.get_item_count()) + " items; got " +
          std::to_string(ballots.rows()) + " of " + std::to_string(ballots.cols()));
    profile.allocate_ballots(request.judge_count, request.get_item_count());
    profile.ranks = ballots;
  };
  return {.generate_ballots = generate_ballots, .yields_permutations = false};
}

}  // namespace pyrank::study
