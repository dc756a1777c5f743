// Local search over insertion moves: remove an item, and reinsert it at its cheapest position.
#pragma once

#include <pyrank/loss/search/block.hpp>

namespace pyrank::overtaking {

class InsertionLocalSearch {
 public:
  InsertionLocalSearch(const Block& block, Order order, Control& control)
      : order_(std::move(order)) {
    for (int item = 0; item < block.size(); ++item) counters_.emplace_back(block, item);
    for (int position = 0; position < block.size(); ++position) {
      control.check_cancelled();
      for (int earlier = 0; earlier < position; ++earlier)
        counters_[order_[position]].add_predecessor(order_[earlier]);
    }
  }

  [[nodiscard]] const Order& get_order() const { return order_; }

  double compute_cost() {
    double total = 0;
    for (InversionCounter& counter : counters_) total += counter.get_cost();
    return total;
  }

  /// Moves items by up to `max_distance` positions until no such move lowers the cost, or `control`
  /// expires.
  void run_descent(int max_distance, Control& control) {
    const double min_gain = relative_tolerance * compute_cost();
    const int item_count = static_cast<int>(order_.size());
    int position = 0;
    int failure_count = 0;
    while (failure_count < item_count && !control.is_expired()) {
      const bool has_moved =
          reinsert_item(position, std::min(position + max_distance, item_count - 1), min_gain) ||
          reinsert_item(position, std::max(position - max_distance, 0), min_gain);
      failure_count = has_moved ? 0 : failure_count + 1;
      position = (position + 1) % item_count;
    }
  }

 private:
  /// Moves the item at `source` to its best position between there and `limit`, if that gains more
  /// than `min_gain`. Returns whether it moved.
  bool reinsert_item(int source, int limit, double min_gain) {
    const DrawValue direction = limit > source ? 1 : -1;
    const DrawValue opposite_direction = -direction;
    const int item = order_[source];
    InversionCounter item_counter = counters_[item];
    double delta = 0;
    double best_delta = -min_gain;
    int target = source;
    for (int position = source + direction; position != limit + direction; position += direction) {
      const int other_item = order_[position];
      InversionCounter other_counter = counters_[other_item];
      delta += item_counter.add_predecessor_with_delta(other_item, direction) +
               other_counter.add_predecessor_with_delta(item, opposite_direction);
      if (delta < best_delta) {
        best_delta = delta;
        target = position;
      }
    }
    // Computing the deltas keeps the cached costs current, so that copies do not recompute them.
    for (int position = source + direction; position != target + direction; position += direction) {
      counters_[item].add_predecessor_with_delta(order_[position], direction);
      counters_[order_[position]].add_predecessor_with_delta(item, opposite_direction);
    }
    move_element(order_, source, target);
    return target != source;
  }

  Order order_;
  std::vector<InversionCounter> counters_;  ///< By item.
};

}  // namespace pyrank::overtaking
