// The basic move on the latent order: remove one item, and reinsert it uniformly within a slice
// (Neal 2003). It needs no exponential for each position, and scans only while the energy stays
// low, so its cost scales with the item's uncertainty and not with the item count.
#pragma once

#include <functional>
#include <pyrank/core/permutation.hpp>
#include <pyrank/core/random.hpp>

namespace pyrank::mallows {

class InsertionSliceSampler {
 public:
  /// A new position for `item`. `make_energy_function(direction)` returns a function that is called
  /// with each item crossed in turn, and returns that swap's energy; direction +1 is toward the
  /// end. The scan stops where the energy is more than `barrier` above the slice level. It covers
  /// the same positions from any start within the slice, so the move is reversible.
  ///
  /// If `co_observed_items` is not null, swaps with all other items have zero energy.
  template <class EnergyFactory>
  int sample_position(const Permutation& latent_order, int item,
                      const std::vector<int>* co_observed_items, double barrier, Rng& rng,
                      EnergyFactory make_energy_function) {
    if (co_observed_items == nullptr)
      return scan_slice(latent_order, item, barrier, rng, make_energy_function, std::plus<>());
    marks_.assign(latent_order.size() / word_bits + 1, 0);
    for (const int other_item : *co_observed_items)
      mark_position(latent_order.positions[other_item]);
    mark_position(latent_order.size());
    const auto find_next_stop = [&](int position, int direction) {
      return direction > 0 ? find_next_mark(position) : find_previous_mark(position);
    };
    return scan_slice(latent_order, item, barrier, rng, make_energy_function, find_next_stop);
  }

 private:
  static constexpr int word_bits = 64;

  /// `find_next_stop(position, direction)` is the next position whose swap energy may be nonzero.
  template <class EnergyFactory, class StopFinder>
  int scan_slice(const Permutation& latent_order, int item, double barrier, Rng& rng,
                 EnergyFactory make_energy_function, StopFinder find_next_stop) {
    if (std::ssize(slice_positions_) <= latent_order.size())
      slice_positions_.resize(latent_order.size() + 1);
    const double slice_level = rng.exponential();
    const double max_energy = slice_level + barrier;
    const int old_position = latent_order.positions[item];
    int* const slice = slice_positions_.data();
    slice[0] = old_position;
    int slice_size = 1;
    // Positions are always written, and kept by advancing `slice_size`, which avoids branches.
    const auto scan_direction = [&](int direction, int end) {
      auto swap_energy = make_energy_function(direction);
      double energy = 0;
      int position = old_position;
      while (energy <= max_energy) {
        const int stop = find_next_stop(position, direction);
        const int skipped_count = (stop - position) * direction - 1;
        for (int index = 0; index < skipped_count; ++index)
          slice[slice_size + index] = position + direction * (index + 1);
        slice_size += energy <= slice_level ? skipped_count : 0;
        position = stop;
        if (position == end) break;
        energy += swap_energy(latent_order.order[position]);
        slice[slice_size] = position;
        slice_size += static_cast<int>(energy <= slice_level);
      }
    };
    scan_direction(-1, -1);
    scan_direction(1, latent_order.size());
    return slice[rng.uniform_int(slice_size)];
  }

  void mark_position(unsigned position) {
    marks_[position / word_bits] |= std::uint64_t{1} << position % word_bits;
  }

  /// The end of the order is always marked.
  [[nodiscard]] int find_next_mark(int position) const {
    int word = position / word_bits;
    std::uint64_t bits = marks_[word] & ~std::uint64_t{1} << position % word_bits;
    while (bits == 0) bits = marks_[++word];
    return word_bits * word + std::countr_zero(bits);
  }

  /// −1 if there is none.
  [[nodiscard]] int find_previous_mark(int position) const {
    int word = position / word_bits;
    std::uint64_t bits = marks_[word] & ((std::uint64_t{1} << position % word_bits) - 1);
    while (bits == 0 && word > 0) bits = marks_[--word];
    return word_bits * word + word_bits - 1 - std::countl_zero(bits);
  }

  std::vector<int> slice_positions_;
  std::vector<std::uint64_t> marks_;
};

}  // namespace pyrank::mallows
