// Depth-first branch and bound on pairs. An order that costs at most `upper_bound` is never pruned
// before it has been returned as a candidate. The caller may lower `upper_bound` at any step, but
// must not raise it.
#pragma once

#include <pyrank/ordering/relaxation.hpp>

namespace pyrank::ordering {

class BranchAndBound {
 public:
  BranchAndBound(const Problem& problem, const Order& reference, Control& control)
      : relaxation_(problem, reference, control) {}

  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }
  /// Valid for every order whose cost is at most the upper bound.
  [[nodiscard]] double get_lower_bound() const { return root_bound_; }
  [[nodiscard]] double get_reference_cost() const { return relaxation_.get_reference_cost(); }
  [[nodiscard]] double get_work() const { return relaxation_.get_work(); }

  /// Runs one round at the current node. Returns a candidate from that node, of any cost, or
  /// nothing.
  const std::optional<Order>& run_step(double upper_bound, Control& control) {
    if (is_stalled_) branch_node();
    candidate_.reset();
    if (is_exhausted_) return candidate_;
    upper_bound_ = upper_bound;
    record_bound(relaxation_.tighten_bound(upper_bound, control));
    if (latest_bound_ <= upper_bound) {
      for (int index = 0; index < relaxation_.solution.get_pair_count(); ++index)
        fix_by_reduced_cost(index);
      candidate_ = relaxation_.solution.round_to_order(rng_, control);
    }
    if (!candidate_) backtrack();
    return candidate_;
  }

  /// Permanently excludes the last candidate. Every other order reverses one of its adjacent pairs.
  void exclude_candidate() {
    while (fix_adjacent_pair()) continue;
    backtrack();
  }

 private:
  struct Decision {
    int pair_index;
    bool has_alternative;
  };

  /// A node has stalled when its last `round_limit` rounds raised the bound by at most
  /// `min_relative_gain` of the remaining gap.
  struct StallCriterion {
    int round_limit;
    double min_relative_gain;
  };

  static constexpr StallCriterion root_stall{.round_limit = 10, .min_relative_gain = 0.02};
  static constexpr StallCriterion node_stall{.round_limit = 2, .min_relative_gain = 0.2};
  static constexpr double min_branching_fractionality = 0.01;

  Pair& get_pair(int index) { return relaxation_.solution.pairs[index]; }

  void record_bound(double bound) {
    latest_bound_ = bound;
    if (is_at_root_) root_bound_ = std::max(root_bound_, bound);
    const double best_bound = best_bounds_.empty() ? bound : std::max(bound, best_bounds_.back());
    best_bounds_.push_back(best_bound);
    const StallCriterion criterion = is_at_root_ ? root_stall : node_stall;
    if (std::ssize(best_bounds_) <= criterion.round_limit) return;
    const double gain = best_bound - best_bounds_.rbegin()[criterion.round_limit];
    is_stalled_ = gain <= criterion.min_relative_gain * (upper_bound_ - best_bound);
  }

  void fix_pair(int index, bool is_reversed, bool has_alternative) {
    get_pair(index).fix_reversal(is_reversed);
    decisions_.push_back({.pair_index = index, .has_alternative = has_alternative});
  }

  /// Fixes a pair if its costlier direction alone would raise the bound above the upper bound.
  void fix_by_reduced_cost(int index) {
    const Pair& pair = get_pair(index);
    if (!pair.is_fixed() && latest_bound_ + std::abs(pair.reduced_cost) > upper_bound_)
      fix_pair(index, pair.reduced_cost < 0, /*has_alternative=*/false);
  }

  void branch_node() {
    if (const int index = select_branching_pair(); index >= 0) {
      fix_pair(index, relaxation_.solution.reversals[index] > 0.5, /*has_alternative=*/true);
      enter_node();
    } else if (fix_adjacent_pair()) {
      enter_node();
    } else {
      backtrack();  // The candidate was the only order in this node.
    }
  }

  /// The index of the fractional pair with the largest multipliers, or −1 if there is none.
  [[nodiscard]] int select_branching_pair() const {
    const FractionalOrder& solution = relaxation_.solution;
    std::vector<double> weights(solution.get_pair_count());
    for (const auto& triangle : relaxation_.get_triangles())
      for (const int index : {triangle.left, triangle.right, triangle.outer})
        weights[index] += std::sqrt(std::abs(triangle.multiplier));
    int best_index = -1;
    double best_score = 0;
    for (int index = 0; index < solution.get_pair_count(); ++index) {
      const double reversal = solution.reversals[index];
      const double fractionality = std::min(reversal, 1 - reversal);
      const double score = fractionality * weights[index];
      if (!solution.pairs[index].is_fixed() && fractionality > min_branching_fractionality &&
          score > best_score) {
        best_index = index;
        best_score = score;
      }
    }
    return best_index;
  }

  /// Fixes one more adjacent pair of the candidate in its current direction. Returns false if no
  /// adjacent pair can be reversed.
  bool fix_adjacent_pair() {
    if (!candidate_) return false;
    const Order& order = *candidate_;
    for (std::size_t position = 1; position < order.size(); ++position) {
      const int index = relaxation_.solution.find_or_add_pair(order[position - 1], order[position]);
      const Pair& pair = get_pair(index);
      if (pair.is_fixed()) continue;
      const bool is_reversed = pair.first == order[position];
      const double flip_cost = is_reversed ? -pair.reduced_cost : pair.reduced_cost;
      if (latest_bound_ + flip_cost > upper_bound_) continue;
      fix_pair(index, is_reversed, /*has_alternative=*/true);
      return true;
    }
    return false;
  }

  void backtrack() {
    while (!decisions_.empty()) {
      Decision& decision = decisions_.back();
      Pair& pair = get_pair(decision.pair_index);
      if (decision.has_alternative) {
        decision.has_alternative = false;
        pair.fix_reversal(1 - pair.min_reversal);
        enter_node();
        return;
      }
      pair.reset_bounds();
      decisions_.pop_back();
    }
    is_exhausted_ = true;
    is_stalled_ = false;
  }

  void enter_node() {
    best_bounds_.clear();
    is_at_root_ = false;
    is_stalled_ = false;
  }

  Relaxation relaxation_;
  std::vector<Decision> decisions_;  ///< From the root to the current node.
  std::vector<double> best_bounds_;  ///< At the current node, after each round.
  std::optional<Order> candidate_;
  double upper_bound_ = infinity;
  double latest_bound_ = 0;
  double root_bound_ = 0;
  bool is_at_root_ = true;
  bool is_stalled_ = false;
  bool is_exhausted_ = false;
  Rng rng_{2};
};

}  // namespace pyrank::ordering
