// Z by dynamic programming over the prefixes of a vote. Appending an item to a prefix multiplies
// its weight by the odds against every remaining item that the modal vote has ahead of that item.
// This depends only on the prefix as a subset, and where judges agree nearly all subsets have
// negligible weight and are pruned.
#pragma once

#include <array>
#include <optional>
#include <pyrank/core/control.hpp>
#include <pyrank/core/key_interner.hpp>
#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

class PrunedSubsetDp {
 public:
  /// Appends one item to a prefix. Items are indexed by their position in the modal vote.
  struct Transition {
    int layer;                  ///< The length of the prefix.
    int source;                 ///< The index of the prefix's subset within `layer`.
    int target;                 ///< The index of the extended subset within the next layer.
    int first_remaining;        ///< The first item that is not in the prefix.
    std::uint64_t prefix_mask;  ///< Bit i is set if item `first_remaining + i` is in the prefix.
    int item;
    double weight;  ///< On a scale common to the layer.
  };

  PrunedSubsetDp(const RankPattern& pattern, const Params& params,
                 double max_transitions = infinity)
      : params_(params),
        modal_vote_(find_modal_vote(pattern, params)),
        modal_log_weight_(-params.dot(compute_vote_statistics(pattern, modal_vote_))),
        transition_budget_(max_transitions) {
    for (const int item : modal_vote_) items_.push_back(pattern[item]);
  }

  [[nodiscard]] const Order& get_modal_vote() const { return modal_vote_; }

  /// log Z, or no value if it requires more than `max_transitions` or a wider window. Calls `visit`
  /// with every transition that is not pruned.
  template <class Visitor = void (*)(const Transition&)>
  std::optional<double> compute_log_normalizer(
      Control& control, Visitor visit = [](const Transition&) {}) {
    double log_normalizer = modal_log_weight_;
    std::vector<std::uint64_t> subsets{0};
    std::vector<double> weights{1};
    for (int layer = 0; layer < std::ssize(items_); ++layer) {
      next_subsets_.reset(subsets.size());
      next_weights_.clear();
      const double initial_budget = transition_budget_;
      for (int source = 0; source < std::ssize(subsets); ++source) {
        if (source % subsets_per_check == 0) control.check_cancelled();
        const Transition prefix{.layer = layer,
                                .source = source,
                                .target = 0,
                                .first_remaining = layer - std::popcount(subsets[source]),
                                .prefix_mask = subsets[source],
                                .item = 0,
                                .weight = 0};
        if (!extend_prefix(prefix, weights[source], visit)) return std::nullopt;
      }
      // The middle layers cost at least as much as this one, so an overrun is detected early.
      const double layer_cost = initial_budget - transition_budget_;
      const auto middle_layer_count = static_cast<double>(std::ssize(items_) - 2 * layer);
      if (layer_cost * middle_layer_count > transition_budget_) return std::nullopt;
      subsets = next_subsets_.keys();
      weights.swap(next_weights_);
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (double& weight : weights) weight /= total;
      log_normalizer += std::log(total);
    }
    return log_normalizer;
  }

 private:
  static constexpr int window_size = 63;              ///< The usable bits of `prefix_mask`.
  static constexpr double pruning_threshold = 1e-12;  ///< A fraction of the layer's weight.
  static constexpr int subsets_per_check = 1024;

  /// Applies every transition from one subset, and returns false if a limit is exceeded. Within
  /// each group a later item has lower odds, so the first pruned item ends that group.
  template <class Visitor>
  bool extend_prefix(Transition transition, double prefix_weight, Visitor& visit) {
    std::array<bool, 2> is_group_pruned{};
    for (int item = transition.first_remaining; item < std::ssize(items_); ++item) {
      const int group = items_[item].in_group;
      if (is_group_pruned[group] || is_in_prefix(transition, item)) continue;
      transition.item = item;
      transition.weight = prefix_weight * compute_odds(transition);
      if (transition.weight < pruning_threshold) {
        is_group_pruned[group] = true;
        if (is_group_pruned[1 - group]) break;
        continue;
      }
      const int offset = item - transition.first_remaining;
      if (offset >= window_size || --transition_budget_ < 0) return false;
      const std::uint64_t subset = transition.prefix_mask | std::uint64_t{1} << offset;
      transition.target = next_subsets_(subset >> std::countr_one(subset));
      next_weights_.resize(next_subsets_.size());
      next_weights_[transition.target] += transition.weight;
      visit(transition);
    }
    return true;
  }

  static bool is_in_prefix(const Transition& transition, int item) {
    const int offset = item - transition.first_remaining;
    return offset < window_size && (transition.prefix_mask >> offset & 1U) != 0;
  }

  [[nodiscard]] double compute_odds(const Transition& transition) const {
    Eigen::Vector3i delta = Eigen::Vector3i::Zero();
    for (int skipped = transition.first_remaining; skipped < transition.item; ++skipped)
      if (!is_in_prefix(transition, skipped))
        delta += compute_swap_delta(items_[skipped], items_[transition.item]);
    return std::exp(-params_.dot(delta.cast<double>()));
  }

  Params params_;
  Order modal_vote_;
  double modal_log_weight_;
  double transition_budget_;
  std::vector<RankedItem> items_;  ///< In the order of the modal vote.
  KeyInterner next_subsets_;
  std::vector<double> next_weights_;
};

}  // namespace pyrank::mallows
