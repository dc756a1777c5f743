// The search for an optimal order, and the search for the orders that tie with it. Both advance in
// short steps, so that a caller can divide its time among several problems.
#pragma once

#include <pyrank/ordering/branch_and_bound.hpp>
#include <pyrank/ordering/local_search.hpp>

namespace pyrank::ordering {

/// Branch and bound proposes orders, and local search improves them to lower the upper bound.
class OptimumSearch {
 public:
  OptimumSearch(const Problem& problem, Control& control)
      : problem_(problem), local_search_(problem, control) {}

  [[nodiscard]] const Order& get_best_order() const { return local_search_.get_best_order(); }
  [[nodiscard]] bool is_proved() const { return tree_ && tree_->is_exhausted(); }
  [[nodiscard]] bool has_tie() const { return local_search_.has_tie(); }
  [[nodiscard]] double get_work() const {
    return local_search_.get_work() + (tree_ ? tree_->get_work() : 0);
  }

  /// The largest possible improvement on the cost of the best order.
  [[nodiscard]] double compute_gap() const {
    if (is_proved()) return 0;
    return problem_.compute_gap(get_best_cost(), tree_ ? tree_->get_lower_bound() : 0);
  }

  void run_step(Control& control) {
    if (!tree_ || get_best_cost() < tree_->get_reference_cost() / restart_cost_ratio)
      tree_.emplace(problem_, get_best_order(), control);
    const double previous_work = tree_->get_work();
    const auto& candidate =
        tree_->run_step(problem_.get_improvement_threshold(get_best_cost()), control);
    if (!candidate || control.is_expired()) return;
    local_work_budget_ += compute_local_work_ratio() * (tree_->get_work() - previous_work);
    local_search_.merge_candidate(*candidate, control);
    while (local_search_.get_work() < local_work_budget_ && !control.is_expired())
      local_search_.run_annealing_pass(control);
  }

 private:
  /// The tree's step sizes and rounding errors scale with the cost of its reference order, so it
  /// restarts when the best cost is smaller by this factor.
  static constexpr double restart_cost_ratio = 4;
  static constexpr double min_local_work_ratio = 0.1;
  static constexpr double max_local_work_ratio = 2;
  static constexpr double local_work_item_scale = 400;

  [[nodiscard]] double get_best_cost() const { return local_search_.get_best_cost(); }

  /// Local search work per unit of tree work. It grows with the relative gap and the item count,
  /// since a proof is then further off.
  [[nodiscard]] double compute_local_work_ratio() const {
    const double relative_gap = compute_gap() / get_best_cost();
    return std::min(min_local_work_ratio + relative_gap * problem_.size() / local_work_item_scale,
                    max_local_work_ratio);
  }

  const Problem& problem_;
  LocalSearch local_search_;
  std::optional<BranchAndBound> tree_;
  double local_work_budget_ = 0;
};

/// Finds each order that ties with a proved optimum, once.
class TieSearch {
 public:
  TieSearch(const Problem& problem, Order optimum, Control& control)
      : problem_(problem), optimum_(std::move(optimum)), tree_(problem, optimum_, control) {}

  [[nodiscard]] bool is_exhausted() const { return tree_.is_exhausted(); }

  /// Returns nothing if no order is left, or if the timeout or `work_limit` is reached first.
  std::optional<Order> find_next_order(Control& control, double work_limit = infinity) {
    const double optimal_cost = tree_.get_reference_cost();
    const double upper_bound = optimal_cost + problem_.get_tie_tolerance(optimal_cost);
    while (!is_exhausted() && tree_.get_work() < work_limit && !control.is_expired()) {
      auto candidate = tree_.run_step(upper_bound, control);
      if (!candidate || problem_.compute_cost(*candidate) > upper_bound) continue;
      tree_.exclude_candidate();
      if (*candidate != optimum_) return candidate;
    }
    return std::nullopt;
  }

 private:
  const Problem& problem_;
  Order optimum_;
  BranchAndBound tree_;
};

}  // namespace pyrank::ordering
