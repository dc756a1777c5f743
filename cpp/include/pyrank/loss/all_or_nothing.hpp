// The 0-1 loss: 0 for the true order and 1 for any other.
#pragma once

#include <pyrank/loss/position_draws.hpp>
#include <pyrank/loss/solution.hpp>
#include <string_view>

namespace pyrank {

struct AllOrNothingLoss {
  static constexpr std::string_view name = "all_or_nothing";

  AllOrNothingLoss(int /*item_count*/, const std::vector<double>& /*parameters*/) {}

  double operator()(const auto& true_positions, const auto& order) const {
    int position = 0;
    for (const auto item : order) {
      if (true_positions[item] != position) return 1;
      ++position;
    }
    return 0;
  }

  /// Selects the most frequent draw among those that respect `precedence_groups`.
  LossSolution minimize_expected_loss(const PositionDraws& draws,
                                      const std::vector<int>& precedence_groups,
                                      Control& control) const {
    const auto get_group = [&](int item) { return precedence_groups[item]; };
    const std::vector<int> counts = count_duplicate_draws(draws);
    LossSolution solution{.order = argsort_by_key(static_cast<int>(draws.cols()), get_group)};
    int max_count = 1;
    int mode_count = 0;
    for (int draw = 0; draw < draws.rows(); ++draw) {
      if (counts[draw] < max_count) continue;
      control.check_cancelled();
      const Order order =
          invert_permutation(Positions(draws.row(draw).begin(), draws.row(draw).end()));
      if (!std::ranges::is_sorted(order, {}, get_group)) continue;
      mode_count = counts[draw] > max_count ? 1 : mode_count + 1;
      max_count = counts[draw];
      solution = {.order = order, .unique = mode_count == 1};
    }
    return solution;
  }
};

}  // namespace pyrank
