// Solves a linear ordering problem, with one search for each strong component.
#pragma once

#include <deque>
#include <pyrank/ordering/components.hpp>
#include <pyrank/ordering/search.hpp>

namespace pyrank::ordering {

class Solver {
 public:
  /// Searches until the order is proved optimal or `control` expires. `margins` must outlive the
  /// solver.
  Solver(const Matrix& margins, Control& control) : margins_(margins) {
    for (const Order& items : find_strong_components(margins)) {
      if (items.size() > 1) components_.emplace_back(margins, items, order_.size(), control);
      order_.insert(order_.end(), items.begin(), items.end());
    }
    is_optimal_ = run_searches(control);
    for (const Component& component : components_) {
      const auto items = std::span(order_).subspan(component.offset);
      std::ranges::copy(map_to_items(component.search.get_best_order(), items), items.begin());
      gap_ += component.search.compute_gap();
    }
  }

  /// The best order found.
  [[nodiscard]] const Order& order() const { return order_; }
  /// Whether `order()` is proved optimal.
  [[nodiscard]] bool optimal() const { return is_optimal_; }
  /// The largest possible improvement on the cost of `order()`.
  [[nodiscard]] double gap() const { return gap_; }

  /// Whether no other order is optimal, or empty if that is unknown. Unless `is_exhaustive`, the
  /// search stops after a small multiple of the work that the optimality proof took.
  [[nodiscard]] std::optional<bool> check_uniqueness(bool is_exhaustive, Control& control) const {
    if (!is_optimal_) return std::nullopt;
    if (has_known_tie()) return false;
    std::optional<bool> is_unique = true;
    for (const Component& component : components_) {
      const double work_limit =
          is_exhaustive ? infinity
                        : tie_work_factor * component.search.get_work() + min_tie_work_limit;
      TieSearch tie_search(component.problem, component.search.get_best_order(), control);
      if (tie_search.find_next_order(control, work_limit)) return false;
      if (!tie_search.is_exhausted()) is_unique.reset();
    }
    return is_unique;
  }

 private:
  static constexpr double tie_work_factor = 4;
  static constexpr double min_tie_work_limit = 3e7;

  struct Component {
    Component(const Matrix& margins, const Order& items, std::size_t first_position,
              Control& control)
        : offset(first_position), problem(margins, items), search(problem, control) {}

    std::size_t offset;  ///< The position of its first item in the whole order.
    Problem problem;
    OptimumSearch search;
  };

  /// Returns whether every component is proved optimal. The searches run round-robin, so that a
  /// timeout leaves none without a lower bound.
  bool run_searches(Control& control) {
    const auto is_proved = [](const Component& component) { return component.search.is_proved(); };
    while (!std::ranges::all_of(components_, is_proved)) {
      for (Component& component : components_) {
        if (is_proved(component)) continue;
        if (control.is_expired()) return false;
        component.search.run_step(control);
      }
    }
    return true;
  }

  /// Components can interleave only if two adjacent items have a zero margin.
  [[nodiscard]] bool has_known_tie() const {
    const auto has_zero_margin = [&](int item, int next_item) {
      return margins_(item, next_item) == 0;
    };
    const auto has_tie = [](const Component& component) { return component.search.has_tie(); };
    return std::ranges::adjacent_find(order_, has_zero_margin) != order_.end() ||
           std::ranges::any_of(components_, has_tie);
  }

  const Matrix& margins_;
  std::deque<Component> components_;  ///< Addresses are stable: a search refers to its problem.
  Order order_;
  double gap_ = 0;
  bool is_optimal_ = false;
};

/// The median of the positive margins, or 1 if there is none.
inline double compute_median_margin(const Matrix& margins) {
  std::vector<double> positive_margins;
  std::ranges::copy_if(std::span(margins.data(), margins.size()),
                       std::back_inserter(positive_margins),
                       [](double margin) { return margin > 0; });
  if (positive_margins.empty()) return 1;
  const auto middle = positive_margins.begin() + std::ssize(positive_margins) / 2;
  std::ranges::nth_element(positive_margins, middle);
  return *middle;
}

/// Among the orders that tie with `optimum`, returns the best under `secondary_margins`, or nothing
/// on timeout. It solves `margins` plus a decreasing multiple of `secondary_margins` until the
/// solution ties with `optimum`. The largest entry of `secondary_margins` should be near 1.
inline std::optional<Order> break_tie(const Matrix& margins, const Order& optimum,
                                      const Matrix& secondary_margins, Control& control) {
  constexpr int exponent_step = 4;
  validate_margins(margins);
  validate_margins(secondary_margins);
  const int item_count = static_cast<int>(margins.rows());
  if (secondary_margins.rows() != item_count)
    throw std::invalid_argument("secondary_margins has " +
                                std::to_string(secondary_margins.rows()) + " items; margins has " +
                                std::to_string(item_count));
  if (!std::ranges::is_permutation(optimum, make_identity_order(item_count)))
    throw std::invalid_argument("optimum must be a permutation of the items 0 to " +
                                std::to_string(item_count - 1));

  const Problem problem(margins);
  const double optimal_cost = problem.compute_cost(optimum);
  const double max_tied_cost = optimal_cost + problem.get_tie_tolerance(optimal_cost);
  for (int exponent = std::ilogb(compute_median_margin(margins)) - exponent_step;
       std::ldexp(1, exponent) > 0; exponent -= exponent_step) {
    const Matrix perturbed_margins = margins + std::ldexp(1, exponent) * secondary_margins;
    const Solver solver(perturbed_margins, control);
    if (!solver.optimal()) break;
    if (problem.compute_cost(solver.order()) <= max_tied_cost) return solver.order();
  }
  return std::nullopt;
}

struct Solution {
  Order order;
  double gap;  ///< The largest possible improvement on the cost of `order`.
  bool optimal;
  std::optional<bool> unique;  ///< Empty if unknown.
};

/// Finds an optimal order for `margins`, whose entries must be in [−1, 1]. With
/// `decide_uniqueness`, only a timeout stops the search for a second optimal order.
inline Solution solve(const Matrix& margins, bool decide_uniqueness, Control& control) {
  validate_margins(margins);
  const Solver solver(margins, control);
  return {.order = solver.order(),
          .gap = solver.gap(),
          .optimal = solver.optimal(),
          .unique = solver.check_uniqueness(decide_uniqueness, control)};
}

}  // namespace pyrank::ordering
