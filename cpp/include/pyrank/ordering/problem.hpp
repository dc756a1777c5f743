// The linear ordering problem. margin(s, t) = −margin(t, s) is the gain from placing item s ahead
// of item t, and the cost of an order is the sum of the margins that it violates:
//
//     cost = Σ max(margin(t, s), 0) over s ahead of t
#pragma once

#include <cmath>
#include <limits>
#include <pyrank/core/control.hpp>
#include <pyrank/core/types.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

namespace pyrank::ordering {

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The relative rounding error that an input margin may carry.
inline constexpr double input_tolerance = 1e-12;
inline constexpr int max_item_count = 16384;

/// Throws unless `margins` is a square, antisymmetric matrix that cannot overflow the solver.
inline void validate_margins(const Matrix& margins) {
  if (margins.rows() != margins.cols() || margins.rows() < 1 || margins.rows() > max_item_count)
    throw std::invalid_argument("margins must be a square matrix of 1 to " +
                                std::to_string(max_item_count) + " items; got " +
                                std::to_string(margins.rows()) + " rows and " +
                                std::to_string(margins.cols()) + " columns");
  if (!(margins.array().abs() <= 1).all())
    throw std::invalid_argument("every entry of margins must be in [-1, 1]");
  if (margins != -margins.transpose()) throw std::invalid_argument("margins must be antisymmetric");
}

class Problem {
 public:
  explicit Problem(Matrix margins)
      : margins_(std::move(margins)),
        mean_margin_(margins_.cwiseAbs().mean()),
        unit_(find_common_unit()) {}

  /// The subproblem on `items`, which are renumbered 0, 1, 2, …
  Problem(const TableView<double>& margins, std::span<const int> items)
      : Problem(Matrix(margins(items, items))) {}

  [[nodiscard]] int size() const { return static_cast<int>(margins_.rows()); }
  [[nodiscard]] const Matrix& get_margins() const { return margins_; }
  [[nodiscard]] double get_mean_margin() const { return mean_margin_; }

  [[nodiscard]] double compute_cost(std::span<const int> order) const {
    double total = 0;
    for (int position = 1; position < std::ssize(order); ++position) {
      const double* row = &margins_(order[position], 0);
      double doubled_violation = 0;  // x + |x| is 2 max(x, 0) without a branch.
      for (int earlier = 0; earlier < position; ++earlier)
        doubled_violation += row[order[earlier]] + std::abs(row[order[earlier]]);
      total += doubled_violation / 2;
    }
    return total;
  }

  /// An order whose cost is within this tolerance of `cost` is tied with it.
  [[nodiscard]] double get_tie_tolerance(double cost) const {
    if (unit_ > 0) return unit_ * tie_tolerance_in_units;
    return cost * (input_tolerance + rounding_error_per_pair * size() * size());
  }

  /// The highest cost that an order can have if it is strictly better than `cost`.
  [[nodiscard]] double get_improvement_threshold(double cost) const {
    if (unit_ > 0) return cost - unit_ + get_tie_tolerance(cost);
    return cost - get_tie_tolerance(cost);
  }

  /// The largest possible improvement on `cost`, given that no order costs less than `lower_bound`.
  [[nodiscard]] double compute_gap(double cost, double lower_bound) const {
    const double gap = std::max(cost - lower_bound, 0.0);
    return unit_ > 0 ? unit_ * std::floor((gap + get_tie_tolerance(cost)) / unit_) : gap;
  }

 private:
  static constexpr double tie_tolerance_in_units = 1.0 / 128;
  static constexpr double rounding_error_per_pair = 64 * epsilon;
  static constexpr double max_exact_unit_count = 0x1p52;
  static constexpr double max_inexact_unit_count = 0x1p-8 / input_tolerance;
  /// Allows for the growth of the margins' rounding errors in Euclid's algorithm.
  static constexpr double gcd_error_growth = 1000;

  /// The greatest common divisor of the margins, or 0 if there is none. Tenths and thirds have one
  /// only up to rounding.
  [[nodiscard]] double find_common_unit() const {
    const double exact_unit = find_unit_within(0, max_exact_unit_count);
    return exact_unit > 0 ? exact_unit : find_unit_within(input_tolerance, max_inexact_unit_count);
  }

  /// Returns 0 once the margins sum to `max_unit_count` units, since costs that differ by one unit
  /// would then be indistinguishable.
  [[nodiscard]] double find_unit_within(double tolerance, double max_unit_count) const {
    const auto entries = std::span(margins_.data(), margins_.size());
    const double largest = margins_.maxCoeff();
    const double total = mean_margin_ * margins_.size() / 2;
    double unit = largest;
    double previous_unit = infinity;
    while (unit < previous_unit && unit * max_unit_count > total) {
      const auto non_multiple = std::ranges::find_if(entries, [&](double margin) {
        return margin > 0 &&
               std::abs(margin - std::rint(margin / unit) * unit) > margin * tolerance;
      });
      if (non_multiple == entries.end()) return unit;
      previous_unit = unit;
      const double divisor =
          compute_gcd(unit, *non_multiple, gcd_error_growth * tolerance * largest);
      unit = largest / std::rint(largest / divisor);
    }
    return 0;
  }

  /// Euclid's algorithm. A remainder of at most `tolerance` counts as zero.
  static double compute_gcd(double a, double b, double tolerance) {
    while (b > tolerance) a = std::exchange(b, std::abs(std::remainder(a, b)));
    return a;
  }

  Matrix margins_;
  double mean_margin_;
  double unit_;
};

/// Replaces each index in `order` by the element of `items` at that index.
inline Order map_to_items(Order order, std::span<const int> items) {
  for (int& index : order) index = items[index];
  return order;
}

}  // namespace pyrank::ordering
