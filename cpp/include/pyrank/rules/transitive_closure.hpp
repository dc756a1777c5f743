// An incrementally maintained transitive closure, stored as one bit for each ordered pair.
#pragma once

#include <bit>
#include <cstdint>
#include <pyrank/core/types.hpp>

namespace pyrank::rules {

class TransitiveClosure {
 public:
  void reset(int item_count) {
    descendants_.setZero(item_count, item_count / word_bits + 1);
    for (int item = 0; item < item_count; ++item)
      descendants_(item, item / word_bits) = get_bit_mask(item);
    ancestors_ = descendants_;
  }

  /// Every item has a path to itself.
  [[nodiscard]] bool has_path(int source, int target) const {
    return (descendants_(source, target / word_bits) & get_bit_mask(target)) != 0;
  }

  void add_arc(int source, int target) {
    if (has_path(source, target)) return;
    for_each_in_difference(ancestors_, source, target, [&](int ancestor) {
      for_each_in_difference(descendants_, target, ancestor, [&](int descendant) {
        descendants_(ancestor, descendant / word_bits) |= get_bit_mask(descendant);
        ancestors_(descendant, ancestor / word_bits) |= get_bit_mask(ancestor);
      });
    });
  }

 private:
  using BitSets = Table<std::uint64_t>;
  static constexpr int word_bits = 64;

  static std::uint64_t get_bit_mask(unsigned item) { return std::uint64_t{1} << item % word_bits; }

  /// Calls `visit` with each item that is in row `included_row` and not in row `excluded_row`.
  static void for_each_in_difference(const BitSets& sets, int included_row, int excluded_row,
                                     auto visit) {
    for (int word = 0; word < sets.cols(); ++word) {
      std::uint64_t bits = sets(included_row, word) & ~sets(excluded_row, word);
      for (; bits != 0; bits &= bits - 1) visit(word_bits * word + std::countr_zero(bits));
    }
  }

  BitSets descendants_;  ///< Row s has the items to which s has a path.
  BitSets ancestors_;    ///< Row s has the items that have a path to s.
};

}  // namespace pyrank::rules
