// Independent votes from the model, and the probability of each pair's order.
#pragma once

#include <pyrank/mallows/distribution/pruned_subset_dp.hpp>
#include <pyrank/mallows/distribution/repeated_insertion.hpp>
#include <pyrank/mallows/distribution/vote_batch.hpp>
#include <span>

namespace pyrank::mallows {

/// Immutable after construction, so any thread may call `draw`. Votes are exact at β = γ = 0 and
/// wherever `PrunedSubsetDp` stays within `max_transitions`. Otherwise each vote is the last state
/// of a separate Markov chain, long enough to be independent of its initial state.
class VoteSampler {
 public:
  static constexpr double default_max_transitions = 8e6;

  VoteSampler(RankPattern pattern, const Params& params, Control& control,
              double max_transitions = default_max_transitions)
      : pattern_(std::move(pattern)), params_(params) {
    if (params[Beta] == 0 && (params[Gamma] == 0 || !has_mixed_groups(pattern_))) {
      insertion_sampler_.emplace(size(), params[Alpha]);
    } else {
      build_subset_graph(max_transitions, control);
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(pattern_.size()); }

  /// Fills `vote` with indices of the pattern, best first.
  void draw(std::span<int> vote, Rng& rng) const {
    if (insertion_sampler_) {
      insertion_sampler_->sample_vote(vote, rng);
    } else if (!edges_.empty()) {
      sample_from_graph(vote, rng);
    } else {
      std::ranges::copy(modal_vote_, vote.begin());
      VoteBatch().resample_vote(pattern_, params_, vote, rng, thorough_mixing);
    }
  }

  /// [item, other_item] is the probability that a vote puts item ahead of other_item. Where votes
  /// are not exact, it is the frequency among `simulated_vote_count` votes.
  [[nodiscard]] Matrix compute_pair_probabilities(Control& control) const {
    const Matrix reversals = compute_reversal_probabilities(control);
    const Order modal_vote = modal_vote_.empty() ? make_identity_order(size()) : modal_vote_;
    Matrix probabilities = Matrix::Constant(size(), size(), 0.5);
    for (int earlier = 0; earlier < size(); ++earlier)
      for (int later = earlier + 1; later < size(); ++later) {
        probabilities(modal_vote[later], modal_vote[earlier]) = reversals(earlier, later);
        probabilities(modal_vote[earlier], modal_vote[later]) = 1 - reversals(earlier, later);
      }
    return probabilities;
  }

 private:
  using Transition = PrunedSubsetDp::Transition;

  static constexpr int simulated_vote_count = 100'000;

  /// A transition into a subset. A subset's edges are contiguous, most probable first, and the
  /// index of the first one identifies the subset.
  struct Edge {
    double cumulative_probability;
    int source;  ///< The preceding subset, or −1 for the empty subset.
    int item;
  };

  /// Leaves `edges_` empty if the dynamic program exceeds `max_transitions`.
  void build_subset_graph(double max_transitions, Control& control) {
    PrunedSubsetDp subset_dp(pattern_, params_, max_transitions);
    modal_vote_ = subset_dp.get_modal_vote();
    std::vector<Transition> layer;
    std::vector<int> subsets{-1};
    const auto record_transition = [&](const Transition& transition) {
      if (!layer.empty() && layer[0].layer != transition.layer) {
        subsets = append_layer(layer, subsets);
        layer.clear();
      }
      layer.push_back(transition);
    };
    if (subset_dp.compute_log_normalizer(control, record_transition).has_value()) {
      full_subset_ = append_layer(layer, subsets)[0];
    } else {
      edges_ = std::vector<Edge>();  // releases the memory
    }
  }

  /// Adds the edges that leave the subsets `sources`, and returns the subsets that they enter.
  std::vector<int> append_layer(std::vector<Transition>& layer, const std::vector<int>& sources) {
    std::ranges::sort(layer, {}, [](const Transition& transition) {
      return std::tuple(transition.target, -transition.weight, transition.item);
    });
    std::vector<int> targets;
    for (auto transition = layer.begin(); transition != layer.end();) {
      const int target = transition->target;
      const int first_edge = static_cast<int>(edges_.size());
      targets.push_back(first_edge);
      double total = 0;
      for (; transition != layer.end() && transition->target == target; ++transition) {
        total += transition->weight;
        edges_.push_back({total, sources[transition->source], transition->item});
      }
      for (Edge& edge : std::span(edges_).subspan(first_edge)) {
        double& cumulative = edge.cumulative_probability;
        cumulative = cumulative == total ? 1 : cumulative / total;
      }
    }
    return targets;
  }

  void sample_from_graph(std::span<int> vote, Rng& rng) const {
    int edge = full_subset_;
    for (int position = size() - 1; position >= 0; --position) {
      const double threshold = rng.uniform();
      while (threshold > edges_[edge].cumulative_probability) ++edge;
      vote[position] = modal_vote_[edges_[edge].item];
      edge = edges_[edge].source;
    }
  }

  /// [earlier, later] is the probability that a vote reverses those positions of the modal vote.
  [[nodiscard]] Matrix compute_reversal_probabilities(Control& control) const {
    if (insertion_sampler_) return compute_closed_form_reversals();
    if (!edges_.empty()) return compute_graph_reversals();
    return simulate_reversals(control);
  }

  /// At β = γ = 0 a pair agrees with probability h(gap + 1) − h(gap), where h(k) = k / (1 − q^k).
  [[nodiscard]] Matrix compute_closed_form_reversals() const {
    constexpr double series_threshold = 1e-4;  // below it, the difference loses its precision
    const double alpha = params_[Alpha];
    const auto h = [&](double k) { return -k / std::expm1(-alpha * k); };
    return Matrix::NullaryExpr(size(), size(), [&](Eigen::Index earlier, Eigen::Index later) {
      const auto gap = static_cast<double>(later - earlier);
      if (gap <= 0 || alpha * gap < series_threshold) return 0.5 - alpha * (2 * gap + 1) / 12;
      return std::max(0.0, 1 - h(gap + 1) + h(gap));
    });
  }

  [[nodiscard]] Matrix compute_graph_reversals() const {
    // Bit b of a subset's mask is set if it contains the item `max_item − b`. The window of the
    // dynamic program keeps every absent item within the word.
    std::vector<std::uint64_t> masks(edges_.size());
    std::vector<int> max_items(edges_.size());
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
      const int source = edges_[edge].source;
      const int item = edges_[edge].item;
      max_items[edge] = source < 0 ? item : std::max(item, max_items[source]);
      masks[edge] = std::uint64_t{1} << (max_items[edge] - item);
      if (source >= 0) masks[edge] |= masks[source] << (max_items[edge] - max_items[source]);
    }
    Matrix reversals = Matrix::Zero(size(), size());
    std::vector<double> subset_probabilities(edges_.size());
    subset_probabilities[full_subset_] = 1;
    for (int subset = full_subset_; subset >= 0; --subset) {
      if (subset_probabilities[subset] <= 0) continue;
      double previous_cumulative = 0;
      for (int edge = subset; previous_cumulative < 1; ++edge) {
        const auto [cumulative, source, item] = edges_[edge];
        const double probability =
            subset_probabilities[subset] * (cumulative - previous_cumulative);
        previous_cumulative = cumulative;
        if (source < 0) continue;
        subset_probabilities[source] += probability;
        for (int later = item + 1; later <= max_items[source]; ++later) {
          const bool is_in_prefix = (masks[source] >> (max_items[source] - later) & 1U) != 0;
          reversals(item, later) += is_in_prefix ? probability : 0;
        }
      }
    }
    return reversals;
  }

  [[nodiscard]] Matrix simulate_reversals(Control& control) const {
    Matrix reversal_counts = Matrix::Zero(size(), size());
    Rng rng(0);
    VoteBatch batch;
    Order vote = modal_vote_;
    const Positions modal_positions = invert_permutation(modal_vote_);
    for (int draw_index = 0; draw_index < simulated_vote_count; ++draw_index) {
      control.check_cancelled();
      batch.resample_vote(pattern_, params_, vote, rng,
                          draw_index == 0 ? thorough_mixing : incremental_mixing);
      Order sorted_prefix;  // insertion sort visits each reversed pair once
      for (const int item : vote) {
        auto later = sorted_prefix.end();
        while (later != sorted_prefix.begin() && later[-1] > modal_positions[item]) {
          --later;
          reversal_counts(modal_positions[item], *later) += 1;
        }
        sorted_prefix.insert(later, modal_positions[item]);
      }
    }
    return reversal_counts / simulated_vote_count;
  }

  RankPattern pattern_;
  Params params_;
  Order modal_vote_;
  std::optional<RepeatedInsertionSampler> insertion_sampler_;
  std::vector<Edge> edges_;
  int full_subset_ = 0;
};

}  // namespace pyrank::mallows

namespace pyrank {

using mallows::VoteSampler;

}  // namespace pyrank
