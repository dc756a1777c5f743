// Stochastic transitivity, in terms of margins(i, j) = Θ[i, j] − Θ[j, i]. If margins(i, j) ≥ 0 and
// margins(j, k) ≥ 0, weak transitivity requires margins(i, k) ≥ 0, and strong transitivity requires
// margins(i, k) ≥ max(margins(i, j), margins(j, k)).
#pragma once

#include <pyrank/tournament/digraph.hpp>

namespace pyrank::tournament {

using Triad = std::array<int, 3>;

/// A smaller difference between two margins is treated as rounding error.
inline constexpr double margin_tolerance = 1e-10;

/// The triads that start with `first_item` and violate transitivity. If several permutations of
/// three items violate it, only the lexicographically smallest is returned.
inline std::vector<Triad> find_intransitive_triads(const TableView<double>& margins, int first_item,
                                                   bool is_strong) {
  const int item_count = validate_square(margins, "margins");
  if (first_item < 0 || first_item >= item_count)
    throw std::invalid_argument("first_item must be in 0 to " + std::to_string(item_count - 1) +
                                "; got " + std::to_string(first_item));
  const auto is_violation = [&](const Triad& triad) {
    const auto [i, j, k] = triad;
    const double required_margin =
        is_strong ? std::max(margins(i, j), margins(j, k)) - margin_tolerance : 0;
    return margins(i, k) < std::max(required_margin, 0.0) && margins(i, j) >= 0 &&
           margins(j, k) >= 0;
  };
  const auto is_smallest_violation = [&](Triad triad) {
    while (std::ranges::prev_permutation(triad).found)
      if (is_violation(triad)) return false;
    return true;
  };
  std::vector<Triad> triads;
  for (int second_item = 0; second_item < item_count; ++second_item) {
    if (margins(first_item, second_item) < 0) continue;
    for (int third_item = 0; third_item < item_count; ++third_item) {
      const Triad triad{first_item, second_item, third_item};
      if (is_violation(triad) && is_smallest_violation(triad)) triads.push_back(triad);
    }
  }
  return triads;
}

}  // namespace pyrank::tournament
