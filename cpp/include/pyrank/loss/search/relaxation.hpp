// A lower bound from a linear minorant of each item's cost:
//
//     cost(s, A) ≥ intercepts[s] + Σ_{t in A} slopes[s, t]        for every set A
//
// Every order then costs at least Σ intercepts + Σ_pairs min(slopes[s, t], slopes[t, s]). An
// average of minorants is a minorant, so the bound is raised by averaging tangents, each taken at
// the fractional order that the current average prefers.
#pragma once

#include <cmath>
#include <pyrank/loss/search/block.hpp>

namespace pyrank::overtaking {

struct Minorant {
  explicit Minorant(int item_count)
      : intercepts(Vector::Zero(item_count)), slopes(Matrix::Zero(item_count, item_count)) {}

  [[nodiscard]] double compute_lower_bound() const {
    return intercepts.sum() + slopes.cwiseMin(slopes.transpose()).sum() / 2;
  }

  Vector intercepts;
  Matrix slopes;
};

class Relaxation {
 public:
  Relaxation(const Block& block, const Order& initial_order)
      : block_(&block),
        precedence_(block.size(), block.size()),
        mean_minorant_(block.size()),
        best_minorant_(mean_minorant_) {
    const Positions positions = invert_permutation(initial_order);
    for (int item = 0; item < block.size(); ++item) {
      for (int other_item = 0; other_item < block.size(); ++other_item) {
        const int distance = positions[item] - positions[other_item];
        precedence_(item, other_item) = (distance > 0 ? 1 : 0) + tie_break_slope * distance;
      }
    }
  }

  [[nodiscard]] const Minorant& get_best_minorant() const { return best_minorant_; }

  /// Adds one tangent for each item to the average, unless `control` expires first.
  void tighten_bound(Control& control) {
    const auto penalties = block_->get_cost_tables().penalties;
    const bool is_convex = penalties[2] - penalties[1] >= penalties[1] - penalties[0];
    Minorant tangent(block_->size());
    for (int item = 0; item < block_->size(); ++item) {
      if (control.is_expired()) return;
      if (is_convex)
        compute_convex_tangent(item, tangent);
      else
        compute_concave_tangent(item, tangent);
    }
    ++step_count_;
    const double step_size = 2 / (step_count_ + 1);
    mean_minorant_.intercepts += step_size * (tangent.intercepts - mean_minorant_.intercepts);
    mean_minorant_.slopes += step_size * (tangent.slopes - mean_minorant_.slopes);
    if (mean_minorant_.compute_lower_bound() > best_minorant_.compute_lower_bound())
      best_minorant_ = mean_minorant_;
    const Matrix& slopes = mean_minorant_.slopes;
    const auto slope_asymmetry = (slopes.transpose() - slopes).array() /
                                 ((slopes.transpose() + slopes).array() + min_denominator);
    precedence_ = 0.5 + std::sqrt(step_count_) * slope_asymmetry;
  }

 private:
  /// Makes the first concave tangent take the items in their initial order.
  static constexpr double tie_break_slope = 1e-9;
  static constexpr double min_denominator = 1e-300;

  /// A convex penalty lies above the secant through any two consecutive values.
  void compute_convex_tangent(int item, Minorant& tangent) const {
    const auto& [penalties, weights] = block_->get_cost_tables();
    const auto initial_inversions = block_->get_initial_inversions(item);
    const DrawValue* positions = block_->get_positions(item);
    const auto draw_count = block_->get_draw_count();

    std::vector<float> inversions(initial_inversions.begin(), initial_inversions.end());
    for (int other_item = 0; other_item < block_->size(); ++other_item) {
      const double precedence = precedence_(item, other_item);
      if (block_->is_ever_behind(other_item, item) && precedence > 0)
        add_inversions<float>(positions, block_->get_positions(other_item),
                              static_cast<float>(std::min(precedence, 1.0)), inversions.data(),
                              draw_count);
    }

    Vector draw_slopes(draw_count);
    double intercept = 0;
    for (Eigen::Index draw = 0; draw < draw_count; ++draw) {
      const int count = static_cast<int>(inversions[draw]);
      const double weight = weights[positions[draw]];
      draw_slopes[draw] = weight * (penalties[count + 1] - penalties[count]);
      intercept +=
          weight * penalties[count] - draw_slopes[draw] * (count - initial_inversions[draw]);
    }
    tangent.intercepts[item] = intercept;

    const double total_slope = draw_slopes.sum();
    for (int other_item = 0; other_item < block_->size(); ++other_item) {
      if (block_->is_always_behind(other_item, item))
        tangent.slopes(item, other_item) = total_slope;
      else if (block_->is_ever_behind(other_item, item))
        tangent.slopes(item, other_item) = sum_weights_ahead(
            positions, block_->get_positions(other_item), draw_slopes.data(), draw_count);
    }
  }

  /// A concave penalty makes the cost submodular, so its increments along any chain of sets form a
  /// minorant. The items that are always behind `item` are interchangeable, so they end the chain
  /// and share one increment.
  void compute_concave_tangent(int item, Minorant& tangent) const {
    Order sometimes_behind;
    Order always_behind;
    for (int other_item = 0; other_item < block_->size(); ++other_item) {
      if (!block_->is_ever_behind(other_item, item)) continue;
      if (block_->is_always_behind(other_item, item))
        always_behind.push_back(other_item);
      else
        sometimes_behind.push_back(other_item);
    }
    std::ranges::stable_sort(sometimes_behind, {},
                             [&](int other_item) { return -precedence_(item, other_item); });
    InversionCounter counter(*block_, item);
    tangent.intercepts[item] = counter.get_cost();
    for (const int other_item : sometimes_behind)
      tangent.slopes(item, other_item) = counter.add_predecessor_with_delta(other_item);
    if (always_behind.empty()) return;
    const auto count = static_cast<DrawValue>(always_behind.size());
    const double increment = counter.add_predecessor_with_delta(always_behind.front(), count);
    tangent.slopes(item, always_behind).setConstant(increment / count);
  }

  const Block* block_;
  Matrix precedence_;  ///< [s, t] is the degree to which t is ahead of s, not clipped to [0, 1].
  Minorant mean_minorant_;
  Minorant best_minorant_;
  double step_count_ = 0;
};

}  // namespace pyrank::overtaking
