// The m! orders as paths through the 2^m sets of remaining items. A step appends one item, and the
// cost of a path is the sum over its steps. Weighting paths by exp(−cost) gives an exact posterior,
// and weighting only the cheapest paths gives a uniform sample of the optimal orders.
#pragma once

#include <bit>
#include <pyrank/core/random.hpp>
#include <pyrank/core/types.hpp>
#include <stdexcept>
#include <string>

namespace pyrank::study {

using ItemMask = unsigned;

inline ItemMask remove_item(ItemMask items, int item) {
  return items & ~(1U << static_cast<unsigned>(item));
}

template <class Visit>
void for_each_item(ItemMask items, Visit visit) {
  for (; items != 0; items &= items - 1) visit(std::countr_zero(items));
}

class SubsetLattice {
 public:
  static constexpr int max_item_count = 16;

  explicit SubsetLattice(int item_count) : item_count_(item_count) {
    if (item_count < 1 || item_count > max_item_count)
      throw std::invalid_argument("item_count must be in 1 to " + std::to_string(max_item_count) +
                                  "; got " + std::to_string(item_count));
    const ItemMask set_count = get_all_items() + 1;
    step_costs_.setZero(set_count, item_count);
    step_weights_.setZero(set_count, item_count);
    min_costs_.setZero(set_count);
    total_weights_.setOnes(set_count);
  }

  [[nodiscard]] ItemMask get_all_items() const {
    return (1U << static_cast<unsigned>(item_count_)) - 1;
  }

  [[nodiscard]] int get_next_position(ItemMask remaining) const {
    return item_count_ - std::popcount(remaining);
  }

  [[nodiscard]] double get_step_cost(ItemMask remaining, int item) const {
    return step_costs_(remaining, item);
  }

  /// Sets the cost of appending s to the sum of `pair_costs(t, s)` over the remaining items t.
  void set_pair_costs(const Matrix& pair_costs) {
    step_costs_.row(0).setZero();
    for (ItemMask remaining = 1; remaining <= get_all_items(); ++remaining) {
      const int lowest_item = std::countr_zero(remaining);
      const ItemMask other_items = remaining & (remaining - 1);
      step_costs_.row(remaining) = step_costs_.row(other_items) + pair_costs.row(lowest_item);
    }
  }

  /// Sets the cost of appending `item` to `compute_cost(remaining, item)`, where `remaining`
  /// includes `item`.
  template <class ComputeCost>
  void set_step_costs(ComputeCost compute_cost) {
    for (ItemMask remaining = 1; remaining <= get_all_items(); ++remaining)
      for_each_item(remaining, [&](int item) {
        step_costs_(remaining, item) = compute_cost(remaining, item);
      });
  }

  /// Calls `visit(remaining, item, probability)` for each step, where the probability of a path is
  /// proportional to exp(−cost). It skips the steps whose probability is too small to affect a sum.
  template <class Visit>
  void for_each_probable_step(Visit visit) {
    compute_weights([](double excess_cost, double /*min_cost*/) {
      return excess_cost > max_excess_cost ? 0 : std::exp(-excess_cost);
    });
    set_probabilities_.setZero(get_all_items() + 1);
    set_probabilities_[get_all_items()] = 1;
    for (ItemMask remaining = get_all_items(); remaining > 0; --remaining) {
      if (set_probabilities_[remaining] < min_set_probability) continue;
      const double scale = set_probabilities_[remaining] / total_weights_[remaining];
      for_each_item(remaining, [&](int item) {
        const double probability = scale * step_weights_(remaining, item);
        set_probabilities_[remove_item(remaining, item)] += probability;
        visit(remaining, item, probability);
      });
    }
  }

  /// Samples uniformly among the cheapest paths.
  void sample_optimal_order(Rng& rng, Order& order) {
    compute_weights([](double excess_cost, double min_cost) {
      return excess_cost <= relative_tie_tolerance * std::abs(min_cost) ? 1 : 0;
    });
    order.clear();
    ItemMask remaining = get_all_items();
    while (remaining > 0) {
      double residual_weight = rng.uniform() * total_weights_[remaining];
      int selected_item = std::countr_zero(remaining);
      for_each_item(remaining, [&](int item) {
        if (residual_weight >= 0) {
          selected_item = item;
          residual_weight -= step_weights_(remaining, item);
        }
      });
      order.push_back(selected_item);
      remaining = remove_item(remaining, selected_item);
    }
  }

 private:
  static constexpr double max_excess_cost = 80;
  static constexpr double min_set_probability = 1e-20;
  static constexpr double relative_tie_tolerance = 1e-11;

  /// `get_weight(excess_cost, min_cost)` takes a step's cost relative to the cheapest completion,
  /// so that weights neither overflow nor underflow.
  template <class GetWeight>
  void compute_weights(GetWeight get_weight) {
    for (ItemMask remaining = 1; remaining <= get_all_items(); ++remaining) {
      const auto get_completion_cost = [&](int item) {
        return step_costs_(remaining, item) + min_costs_[remove_item(remaining, item)];
      };
      double min_cost = std::numeric_limits<double>::infinity();
      for_each_item(remaining,
                    [&](int item) { min_cost = std::min(min_cost, get_completion_cost(item)); });
      double total_weight = 0;
      for_each_item(remaining, [&](int item) {
        const double weight = get_weight(get_completion_cost(item) - min_cost, min_cost) *
                              total_weights_[remove_item(remaining, item)];
        step_weights_(remaining, item) = weight;
        total_weight += weight;
      });
      min_costs_[remaining] = min_cost;
      total_weights_[remaining] = total_weight;
    }
  }

  int item_count_;
  // Each table has a row for each set of remaining items.
  Matrix step_costs_;
  Matrix step_weights_;   ///< The total weight of the completions that start with each item.
  Vector min_costs_;      ///< The cost of the cheapest completion.
  Vector total_weights_;  ///< The total weight of all completions.
  Vector set_probabilities_;
};

}  // namespace pyrank::study
