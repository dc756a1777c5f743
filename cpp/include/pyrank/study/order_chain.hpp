// A Markov chain on orders whose energy is a sum over pairs, plus a term for each item's position.
// Most of its steps are swaps of adjacent items, which need no branch and no logarithm. Insertion
// moves cross the barriers that those cannot.
#pragma once

#include <array>
#include <pyrank/mallows/sampler/insertion_slice.hpp>

namespace pyrank::study {

class OrderChain {
 public:
  /// `position_energies` is items × positions, or empty.
  explicit OrderChain(Matrix position_energies)
      : position_energies_(std::move(position_energies)) {}

  [[nodiscard]] const Permutation& get_state() const { return state_; }
  void set_order(const Order& order) {
    state_ = Permutation(order);
    next_item_ = 0;
  }

  /// `energies(s, t)` is the change when s moves from just ahead of t to just behind it.
  template <class Energies>
  void set_swap_energies(const Energies& energies) {
    swap_energies_ = energies;
  }

  /// Proposes to swap each adjacent pair, `sweep_count` times.
  void swap_adjacent_items(int sweep_count, Rng& rng) {
    if (position_energies_.size() == 0) {
      run_swap_sweeps(sweep_count, rng, [](int, int, int) { return 0.0; });
    } else {
      run_swap_sweeps(sweep_count, rng, [&](int item, int next_item, int position) {
        return compute_position_change(item, next_item, position, position + 1);
      });
    }
    for (int position = 0; position < state_.size(); ++position)
      state_.positions[state_.order[position]] = position;
  }

  /// Resamples the positions of the next `move_count` items, in a cycle.
  void reinsert_items(int move_count, Rng& rng) {
    for (int move = 0; move < move_count; ++move) {
      const int item = next_item_ < state_.size() ? next_item_ : 0;
      next_item_ = item + 1;
      const auto make_energy_function = [&](int direction) {
        return [this, item, direction](int other_item) {
          double energy = direction * swap_energies_(item, other_item);
          if (position_energies_.size() > 0) {
            const int position = state_.positions[other_item];
            energy += compute_position_change(item, other_item, position - direction, position);
          }
          return energy;
        };
      };
      const double barrier = median_barrier * (1 / rng.uniform() - 1);
      state_.move_item(item, slice_sampler_.sample_position(state_, item, nullptr, barrier, rng,
                                                            make_energy_function));
    }
  }

 private:
  static constexpr double median_barrier = 2;
  static constexpr unsigned quantile_bits = 12;
  static constexpr unsigned quantile_count = 1U << quantile_bits;
  static constexpr int quantiles_per_word = 64 / quantile_bits;

  /// A swap is made if its energy is below a logistic variate (Barker's rule). Tabulating the
  /// variates changes the probability of a swap by at most 2⁻¹³.
  static const std::array<float, quantile_count>& get_logistic_quantiles() {
    static const auto quantiles = [] {
      std::array<float, quantile_count> values{};
      for (unsigned index = 0; index < quantile_count; ++index)
        values[index] =
            static_cast<float>(std::log((index + 0.5) / (quantile_count - index - 0.5)));
      return values;
    }();
    return quantiles;
  }

  /// The change when `item` moves from `position` to `other_position`, and `other_item` moves back.
  [[nodiscard]] double compute_position_change(int item, int other_item, int position,
                                               int other_position) const {
    return position_energies_(item, other_position) - position_energies_(item, position) +
           position_energies_(other_item, position) -
           position_energies_(other_item, other_position);
  }

  /// The pairs of a half-sweep are disjoint, so the processor can overlap their steps.
  template <class GetExtraEnergy>
  void run_swap_sweeps(int sweep_count, Rng& rng, GetExtraEnergy get_extra_energy) {
    const auto& quantiles = get_logistic_quantiles();
    const int item_count = state_.size();
    int* const order = state_.order.data();
    const double* const energies = swap_energies_.data();
    Rng local_rng = rng;  // A local copy stays in registers.
    for (int half_sweep = 0; half_sweep < 2 * sweep_count; ++half_sweep) {
      for (int position = half_sweep % 2; position + 1 < item_count;) {
        std::uint64_t bits = local_rng.next_bits();
        const int end = std::min(item_count - 1, position + 2 * quantiles_per_word);
        for (; position < end; position += 2, bits >>= quantile_bits) {
          const int item = order[position];
          const int next_item = order[position + 1];
          const double energy =
              energies[item * item_count + next_item] + get_extra_energy(item, next_item, position);
          const int change = (next_item - item) * (energy < quantiles[bits % quantile_count]);
          order[position] = item + change;
          order[position + 1] = next_item - change;
        }
      }
    }
    rng = local_rng;
  }

  Matrix position_energies_;
  Matrix swap_energies_;
  Permutation state_;
  mallows::InsertionSliceSampler slice_sampler_;
  int next_item_ = 0;
};

}  // namespace pyrank::study
