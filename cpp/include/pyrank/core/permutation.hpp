#pragma once

#include <pyrank/core/types.hpp>

namespace pyrank {

/// An order together with its inverse.
struct Permutation {
  Order order;
  Positions positions;

  Permutation() = default;
  explicit Permutation(Order initial_order)
      : order(std::move(initial_order)), positions(invert_permutation(order)) {}

  [[nodiscard]] int size() const { return static_cast<int>(order.size()); }

  /// Moves `item` to `new_position`, shifting the items between by one.
  void move_item(int item, int new_position) {
    const int direction = new_position > positions[item] ? 1 : -1;
    for (int position = positions[item]; position != new_position; position += direction)
      set_position(order[position + direction], position);
    set_position(item, new_position);
  }

 private:
  void set_position(int item, int position) {
    order[position] = item;
    positions[item] = position;
  }
};

}  // namespace pyrank
