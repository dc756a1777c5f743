// Metrics of a rule's selection. Each is a ratio of two expectations over the replicates, which
// includes a plain mean and a conditional probability.
#pragma once

#include <pyrank/study/rule_adapter.hpp>

namespace pyrank::study {

/// One replicate's terms of a metric. A denominator of 0 or 1 excludes or includes the replicate.
struct Ratio {
  double numerator = 0;
  double denominator = 0;
};

struct MetricContext {
  const ReplicateContext& replicate;
  const Positions& true_positions;
  std::span<const Selection> selections;  ///< By rule.
  int rule_index;
  int loss_index;

  [[nodiscard]] const Selection& get_selection() const { return selections[rule_index]; }
  [[nodiscard]] const Order& get_order() const { return get_selection().get_order(loss_index); }
  [[nodiscard]] int get_winner() const { return get_order().front(); }
};

struct Metric {
  std::function<Ratio(const MetricContext& context)> compute_ratio;
  bool needs_ties = false;
  bool needs_utilities = false;
};

inline Ratio make_indicator(bool is_true, bool is_included = true) {
  return {
      .numerator = static_cast<double>(static_cast<int>(is_true) & static_cast<int>(is_included)),
      .denominator = static_cast<double>(is_included)};
}

inline Ratio make_indicator(std::optional<bool> flag) {
  return make_indicator(flag.value_or(false), flag.has_value());
}

/// The metrics without a parameter, by name.
inline std::map<std::string, Metric> make_native_metrics() {
  std::map<std::string, Metric> metrics;
  metrics["condorcet_winner_exists"].compute_ratio = [](const MetricContext& context) {
    return make_indicator(context.replicate.ballots.get_condorcet_winner() != rules::no_item);
  };
  metrics["condorcet_efficiency"].compute_ratio = [](const MetricContext& context) {
    const int winner = context.replicate.ballots.get_condorcet_winner();
    return make_indicator(context.get_winner() == winner, winner != rules::no_item);
  };
  metrics["condorcet_loser_efficiency"].compute_ratio = [](const MetricContext& context) {
    const int loser = context.replicate.ballots.find_condorcet_loser();
    return make_indicator(context.get_winner() != loser, loser != rules::no_item);
  };
  metrics["ties"].needs_ties = true;
  metrics["ties"].compute_ratio = [](const MetricContext& context) {
    return make_indicator(context.get_selection().has_tied_winner);
  };
  metrics["converged"].compute_ratio = [](const MetricContext& context) {
    return make_indicator(context.get_selection().is_converged);
  };
  metrics["utility_efficiency"].needs_utilities = true;
  metrics["utility_efficiency"].compute_ratio = [](const MetricContext& context) {
    const Vector& utilities = context.replicate.profile.utilities;
    if (utilities.size() != std::ssize(context.true_positions))
      throw std::invalid_argument("the generator has no utilities");
    const double mean = std::accumulate(utilities.begin(), utilities.end(), 0.0) /
                        static_cast<double>(utilities.size());
    return Ratio{.numerator = utilities[context.get_winner()] - mean,
                 .denominator = utilities.maxCoeff() - mean};
  };
  return metrics;
}

/// Whether a rule selects the same winner as the rule at `reference_index`.
inline Metric make_agreement_metric(std::size_t reference_index) {
  return {[reference_index](const MetricContext& context) {
    if (reference_index >= context.selections.size())
      throw std::out_of_range("there is no rule " + std::to_string(reference_index));
    const Order& reference = context.selections[reference_index].get_order(context.loss_index);
    return make_indicator(context.get_winner() == reference.front());
  }};
}

/// The fraction of the true first `cutoff` items that are among the selected first `cutoff`.
inline Metric make_recall_metric(int cutoff) {
  return {[cutoff](const MetricContext& context) {
    const Order& order = context.get_order();
    const int size = std::clamp(cutoff, 1, static_cast<int>(order.size()));
    const auto hit_count = std::count_if(order.begin(), order.begin() + size, [&](int item) {
      return context.true_positions[item] < size;
    });
    return Ratio{.numerator = static_cast<double>(hit_count) / size, .denominator = 1};
  }};
}

}  // namespace pyrank::study
