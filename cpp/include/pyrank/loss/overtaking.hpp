// Gordon and Truchon's loss. Of m items, item s has true position r[s] and k[s] inversions: items
// that are behind it in the true order and ahead of it in the selected order.
//
//     loss = Σ_s k[s]^η (m − r[s])^θ        with 0^η = 0
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <pyrank/loss/search/solver.hpp>
#include <pyrank/loss/search/window_search.hpp>
#include <string_view>

namespace pyrank {

class OvertakingLoss {
 public:
  static constexpr std::string_view name = "overtaking";

  /// `parameters` is {η, θ}.
  OvertakingLoss(int item_count, const std::vector<double>& parameters)
      : penalties_(item_count + 1), weights_(item_count) {
    for (int i = 0; i < item_count; ++i) {
      penalties_[i + 1] = std::pow(i + 1, parameters.at(0));
      weights_[i] = std::pow(item_count - i, parameters.at(1));
    }
  }

  /// Cloned because the newer instruction sets have a population count instruction.
  PYRANK_TARGET_CLONES double operator()(const auto& true_positions, const auto& order) const {
    constexpr unsigned word_bits = 64;
    // A bit set of the true positions of the items so far. Words are zeroed on first use.
    std::array<std::uint64_t, max_draw_item_count / word_bits + 1> visited;
    unsigned word_count = 0;
    double total = 0;
    for (const auto item : order) {
      const unsigned position = true_positions[item];
      const unsigned word = position / word_bits;
      const unsigned bit = position % word_bits;
      while (word_count <= word) visited[word_count++] = 0;
      int inversion_count = std::popcount(visited[word] >> bit);
      for (unsigned later_word = word + 1; later_word < word_count; ++later_word)
        inversion_count += std::popcount(visited[later_word]);
      visited[word] |= std::uint64_t{1} << bit;
      total += penalties_[inversion_count] * weights_[position];
    }
    return total;
  }

  LossSolution minimize_expected_loss(const PositionDraws& draws,
                                      const std::vector<int>& precedence_groups,
                                      Control& control) const {
    return overtaking::find_optimal_order(draws, precedence_groups,
                                          {.penalties = penalties_, .weights = weights_}, control);
  }

  /// At η = 1 the loss is a sum over pairs: [s, t] is the total loss of placing t ahead of s.
  Matrix compute_pair_costs(const PositionDraws& draws, Control& control) const {
    return compute_weighted_wins(draws, weights_, control);
  }

  /// An order of `items` that is locally optimal at η = 1.
  Order search_in_windows(const PositionDraws& draws, const Order& items, Control& control) const {
    return overtaking::search_in_windows(draws, items, weights_, control);
  }

 private:
  std::vector<double> penalties_;  ///< By inversion count.
  std::vector<double> weights_;    ///< By true position.
};

}  // namespace pyrank
