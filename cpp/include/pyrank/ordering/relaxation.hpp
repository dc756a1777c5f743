// A lower bound from the linear program over fractional orders x:
//
//     minimize  cost(reference) + Σ margin · x   subject to  0 ≤ x[left] + x[right] − x[outer] ≤ 1
//
// Give each triangle any multiplier y, add it to the reduced costs of `left` and `right`, and
// subtract it from that of `outer`. Then no order costs less than
//
//     cost(reference) − Σ max(y, 0) + Σ min(reduced cost, 0),
//
// so the bound is valid however inexact the multipliers are. They come from a proximal method: with
// x = clip(previous x − reduced cost / proximal parameter), each multiplier in turn moves by the
// violation of its triangle.
#pragma once

#include <pyrank/ordering/fractional_order.hpp>

namespace pyrank::ordering {

/// Kahan summation, rounded down by more than the error of the sum and of its terms.
class LowerBoundAccumulator {
 public:
  /// The error of `term` must be at most `epsilon` times `error_scale`.
  void add_term(double term, double error_scale = 0) {
    const double corrected_term = term - compensation_;
    const double new_sum = sum_ + corrected_term;
    compensation_ = new_sum - sum_ - corrected_term;
    sum_ = new_sum;
    rounding_error_bound_ += error_scale + 2 * std::abs(term);
  }

  [[nodiscard]] double get_lower_bound() const { return sum_ - epsilon * rounding_error_bound_; }

 private:
  double sum_ = 0;
  double compensation_ = 0;
  double rounding_error_bound_ = 0;  ///< In units of `epsilon`.
};

class Relaxation {
 public:
  struct Triangle : PairTriple {
    double multiplier = 0;

    /// Sorting by this hash leaves few data dependencies between successive updates.
    [[nodiscard]] std::uint64_t compute_hash() const {
      return (left * 0x9E3779B97F4A7C15U + right) * 0xBF58476D1CE4E5B9U;
    }
  };

  FractionalOrder solution;

  Relaxation(const Problem& problem, const Order& reference, Control& control)
      : solution(problem, reference, control),
        item_count_(problem.size()),
        reference_cost_(problem.compute_cost(reference)),
        typical_margin_(solution.pairs.empty() ? 1 : reference_cost_ / solution.get_pair_count()) {}

  [[nodiscard]] const std::vector<Triangle>& get_triangles() const { return triangles_; }
  [[nodiscard]] double get_reference_cost() const { return reference_cost_; }
  /// In the units of `LocalSearch::get_work`.
  [[nodiscard]] double get_work() const { return work_; }

  /// Runs one round of raising the lower bound toward `upper_bound`. Returns the lower bound that
  /// the new multipliers prove.
  double tighten_bound(double upper_bound, Control& control) {
    add_violated_triangles(control);
    update_multipliers(compute_proximal_parameter(std::abs(upper_bound - lower_bound_)), control);
    std::erase_if(triangles_, [](const Triangle& triangle) { return triangle.multiplier == 0; });
    solution.update_precedence();
    lower_bound_ = update_reduced_costs();
    return lower_bound_;
  }

 private:
  static constexpr int max_new_triangles = 250'000;
  static constexpr int sweeps_per_round = 10;
  static constexpr int pairs_per_check = 4096;
  /// ⅓ is exact for three unclipped pairs, but one of them is usually clipped.
  static constexpr double step_size = 0.4;

  static constexpr double margin_scale_per_gap = 10;
  static constexpr double min_relative_margin_scale = 1e-12;
  static constexpr double margin_scale_per_proximal_parameter = 4;
  static constexpr double min_proximal_parameter = 1e-290;

  static constexpr double work_per_cycle_search = 10;
  static constexpr double scanned_items_per_work_unit = 16;
  static constexpr double work_per_triangle_update = 4;

  /// It shrinks with `gap`, since margins far below the typical one then start to matter.
  [[nodiscard]] double compute_proximal_parameter(double gap) const {
    const double margin_scale = std::clamp(
        margin_scale_per_gap * gap, min_relative_margin_scale * typical_margin_, typical_margin_);
    return std::max(margin_scale / margin_scale_per_proximal_parameter, min_proximal_parameter);
  }

  void add_violated_triangles(Control& control) {
    const auto previous_count = std::ssize(triangles_);
    const auto max_count = previous_count + max_new_triangles;
    const int pair_count = solution.get_pair_count();
    const int start = rng_.uniform_int(pair_count);
    for (int offset = 0; offset < pair_count && std::ssize(triangles_) < max_count; ++offset) {
      if (offset % pairs_per_check == pairs_per_check - 1 && control.is_expired()) break;
      if (const auto cycle = solution.find_violated_cycle((start + offset) % pair_count, rng_))
        triangles_.push_back({*cycle});
    }
    work_ += static_cast<double>(pair_count) *
             (work_per_cycle_search + item_count_ / scanned_items_per_work_unit);
    const auto first_new = triangles_.begin() + previous_count;
    std::ranges::sort(first_new, triangles_.end(), {}, &Triangle::compute_hash);
    std::ranges::inplace_merge(triangles_, first_new, {}, &Triangle::compute_hash);
    triangles_.erase(std::unique(triangles_.begin(), triangles_.end()), triangles_.end());
  }

  void update_multipliers(double proximal_parameter, Control& control) {
    unclipped_reversals_.resize(solution.get_pair_count());
    for (int index = 0; index < solution.get_pair_count(); ++index) {
      const Pair& pair = solution.pairs[index];
      if (pair.is_fixed())
        unclipped_reversals_[index] = pair.min_reversal == 1 ? infinity : -infinity;
      else
        unclipped_reversals_[index] =
            solution.reversals[index] - pair.reduced_cost / proximal_parameter;
    }
    for (Triangle& triangle : triangles_) triangle.multiplier /= proximal_parameter;
    for (int sweep = 0; sweep < sweeps_per_round && !control.is_expired(); ++sweep) {
      run_sweep();
      work_ += work_per_triangle_update * std::ssize(triangles_) + solution.get_pair_count();
    }
    for (Triangle& triangle : triangles_) triangle.multiplier *= proximal_parameter;
  }

  /// Clamps to [0, maximum]. In this form it compiles without branches.
  static double clip(double value, double maximum = 1) {
    value = value > 0 ? value : 0;
    return value < maximum ? value : maximum;
  }

  PYRANK_TARGET_CLONES void run_sweep() {
    double* unclipped = unclipped_reversals_.data();
    for (Triangle& triangle : triangles_) {
      const double left = unclipped[triangle.left];
      const double right = unclipped[triangle.right];
      const double outer = unclipped[triangle.outer];
      const double stepped =
          triangle.multiplier + step_size * (clip(left) + clip(right) - clip(outer));
      const double multiplier = stepped - clip(stepped, step_size);
      const double change = multiplier - triangle.multiplier;
      triangle.multiplier = multiplier;
      unclipped[triangle.left] = left - change;
      unclipped[triangle.right] = right - change;
      unclipped[triangle.outer] = outer + change;
    }
    double* reversals = solution.reversals.data();
    for (std::size_t index = 0; index < unclipped_reversals_.size(); ++index) {
      const double reversal = clip(unclipped[index]);
      unclipped[index] += reversal - reversals[index];
      reversals[index] = reversal;
    }
  }

  /// Returns the lower bound that the reduced costs prove, minus its largest rounding error.
  double update_reduced_costs() {
    for (Pair& pair : solution.pairs) pair.reduced_cost = 0;
    LowerBoundAccumulator accumulator;
    accumulator.add_term(reference_cost_, item_count_ * reference_cost_);
    for (const Triangle& triangle : triangles_) {
      double& left = solution.pairs[triangle.left].reduced_cost;
      double& right = solution.pairs[triangle.right].reduced_cost;
      double& outer = solution.pairs[triangle.outer].reduced_cost;
      left += triangle.multiplier;
      right += triangle.multiplier;
      outer -= triangle.multiplier;
      accumulator.add_term(-std::max(triangle.multiplier, 0.0),
                           std::abs(left) + std::abs(right) + std::abs(outer));
    }
    for (Pair& pair : solution.pairs) {
      pair.reduced_cost += pair.margin;  // Last, so that a large margin adds no rounding error.
      accumulator.add_term(
          std::min(pair.reduced_cost * pair.min_reversal, pair.reduced_cost * pair.max_reversal));
    }
    return accumulator.get_lower_bound();
  }

  int item_count_;
  double reference_cost_;
  double typical_margin_;
  double lower_bound_ = -infinity;
  double work_ = 0;
  std::vector<Triangle> triangles_;  ///< Sorted by hash.
  std::vector<double> unclipped_reversals_;
  Rng rng_{1};
};

}  // namespace pyrank::ordering
