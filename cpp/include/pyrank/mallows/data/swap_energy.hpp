// The sum over ballots of the energy of an adjacent swap in the latent order.
#pragma once

#include <array>
#include <cmath>
#include <pyrank/core/types.hpp>
#include <span>

namespace pyrank::mallows {

/// One ballot's contribution when an item moves behind another: `inversion_energy` if the ballot
/// has the item ahead and its negative if behind, plus `utility_weight` times the difference of the
/// two utilities. It is 0 unless both items are observed.
struct SwapEnergyTerm {
  const float* midranks;   ///< From `make_padded_row`.
  const float* utilities;  ///< From `make_padded_row`.
  float inversion_energy;
  float utility_weight;
};

/// Items are processed in blocks, whose sums stay in registers.
inline constexpr int block_size = 32;
using BlockSums = std::array<float, block_size>;

inline int count_blocks(int item_count) { return (item_count + block_size - 1) / block_size; }

/// NaN for each item, and up to the end of the last block.
inline std::vector<float> make_padded_row(int item_count) {
  return std::vector<float>(count_blocks(item_count) * block_size, NAN);
}

/// The energy of `item` moving behind each item of the block that starts at `first_item`.
PYRANK_TARGET_CLONES inline BlockSums sum_swap_energies(std::span<const SwapEnergyTerm> terms,
                                                        int item, int first_item) {
  BlockSums sums{};
  for (const auto [midranks, utilities, inversion_energy, utility_weight] : terms) {
    const float midrank = midranks[item];
    const float utility = utilities[item];
    if (std::isnan(midrank)) continue;
    for (int offset = 0; offset < block_size; ++offset) {
      const float other_midrank = midranks[first_item + offset];
      const float difference = utilities[first_item + offset] - utility;
      sums[offset] += (midrank < other_midrank ? inversion_energy : 0) -
                      (midrank > other_midrank ? inversion_energy : 0) +
                      utility_weight * (difference == difference ? difference : 0);  // 0 for NaN
    }
  }
  return sums;
}

}  // namespace pyrank::mallows
