// A local search for a loss that is a sum over pairs, whose time and memory are linear in the item
// count. It starts from the order of mean positions, which is close to optimal.
#pragma once

#include <pyrank/loss/position_draws.hpp>
#include <pyrank/ordering/local_search.hpp>

namespace pyrank::overtaking {

/// Sorts `items` by mean position, then improves each of a sequence of overlapping windows.
inline Order search_in_windows(const PositionDraws& draws, Order items,
                               std::span<const double> position_weights, Control& control) {
  constexpr std::size_t window_size = 384;
  std::vector<std::int64_t> position_sums(draws.cols());
  for (const auto& draw : draws.rowwise())
    for (int item = 0; item < draws.cols(); ++item) position_sums[item] += draw[item];
  std::ranges::stable_sort(items, {}, [&](int item) { return position_sums.at(item); });

  for (std::size_t first = 0; first < items.size() && !control.is_expired();
       first += window_size / 2) {
    const auto window =
        std::span(items).subspan(first, std::min(window_size, items.size() - first));
    const Matrix wins = compute_weighted_wins(draws(Eigen::all, window), position_weights, control);
    const ordering::Problem problem(wins - wins.transpose());
    ordering::LocalSearch search(problem, control);
    search.merge_candidate(make_identity_order(problem.size()), control);
    std::ranges::copy(ordering::map_to_items(search.get_best_order(), window), window.begin());
  }
  return items;
}

}  // namespace pyrank::overtaking
