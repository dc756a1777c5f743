// Draws of the latent order, as a draws × items table of positions, and their summary statistics.
#pragma once

#include <cstdint>
#include <limits>
#include <pyrank/core/control.hpp>
#include <pyrank/core/types.hpp>
#include <span>
#include <stdexcept>
#include <string>

namespace pyrank {

using DrawValue = std::int16_t;  ///< A position, a rank or a number of items.
using PositionDraws = Table<DrawValue>;

inline constexpr int max_draw_item_count = std::numeric_limits<DrawValue>::max();

inline std::span<const DrawValue> get_row_span(const Table<DrawValue>& table, Eigen::Index row) {
  return {table.row(row).data(), static_cast<std::size_t>(table.cols())};
}

/// Converts 1-based `ranks` to 0-based positions. Throws unless every row is a permutation.
inline PositionDraws convert_rank_draws(const TableView<DrawValue>& ranks) {
  const auto item_count = ranks.cols();
  if (ranks.size() == 0 || item_count > max_draw_item_count)
    throw std::invalid_argument("ranks must have at least 1 draw of 1 to " +
                                std::to_string(max_draw_item_count) + " items; got " +
                                std::to_string(ranks.rows()) + " draws of " +
                                std::to_string(item_count) + " items");
  std::vector<Eigen::Index> last_draw_by_rank(item_count + 1, -1);
  for (Eigen::Index draw = 0; draw < ranks.rows(); ++draw) {
    for (const DrawValue rank : ranks.row(draw)) {
      if (rank < 1 || rank > item_count || last_draw_by_rank[rank] == draw)
        throw std::invalid_argument("draw " + std::to_string(draw) +
                                    " is not a permutation of the ranks 1 to " +
                                    std::to_string(item_count));
      last_draw_by_rank[rank] = draw;
    }
  }
  return ranks.array() - DrawValue{1};
}

/// [item, position] is the number of draws with the item at that position.
inline Matrix count_positions(const PositionDraws& draws) {
  Matrix counts = Matrix::Zero(draws.cols(), draws.cols());
  for (Eigen::Index draw = 0; draw < draws.rows(); ++draw)
    for (int item = 0; item < draws.cols(); ++item) ++counts(item, draws(draw, item));
  return counts;
}

/// The multiplicity of each distinct draw, at the row of its first occurrence. Other rows have 0.
inline std::vector<int> count_duplicate_draws(const PositionDraws& draws) {
  const auto is_less = [&](int row, int other_row) {
    return std::ranges::lexicographical_compare(get_row_span(draws, row),
                                                get_row_span(draws, other_row));
  };
  std::vector<int> sorted_rows = make_identity_order(static_cast<int>(draws.rows()));
  std::ranges::stable_sort(sorted_rows, is_less);
  std::vector<int> counts(sorted_rows.size());
  int first_occurrence = sorted_rows.front();
  for (const int row : sorted_rows) {
    if (is_less(first_occurrence, row)) first_occurrence = row;
    ++counts[first_occurrence];
  }
  return counts;
}

/// Sums `weights` over the draws in which `positions` is ahead of `other_positions`.
PYRANK_TARGET_CLONES inline double sum_weights_ahead(const DrawValue* positions,
                                                     const DrawValue* other_positions,
                                                     const double* weights,
                                                     Eigen::Index draw_count) {
  // Separate sums let the loop vectorize, with the same rounding at every vector width.
  constexpr int lane_count = 32;
  double sums[lane_count] = {};
  Eigen::Index draw = 0;
  for (; draw + lane_count <= draw_count; draw += lane_count)
    for (int lane = 0; lane < lane_count; ++lane)
      sums[lane] += weights[draw + lane] * (positions[draw + lane] < other_positions[draw + lane]);
  for (; draw < draw_count; ++draw)
    sums[0] += weights[draw] * (positions[draw] < other_positions[draw]);
  return std::accumulate(sums, sums + lane_count, 0.0);
}

/// `sum_weights_ahead` for integer weights, whose products with 0 or 1 take one instruction for 16
/// draws.
PYRANK_TARGET_CLONES inline double sum_weights_ahead(const DrawValue* positions,
                                                     const DrawValue* other_positions,
                                                     const DrawValue* weights,
                                                     Eigen::Index draw_count) {
  constexpr Eigen::Index draws_per_sum = 1 << 16;  // so that a 32-bit sum cannot overflow
  double total = 0;
  for (Eigen::Index first = 0; first < draw_count; first += draws_per_sum) {
    std::int32_t sum = 0;
    for (Eigen::Index draw = first, end = std::min(draw_count, first + draws_per_sum); draw < end;
         ++draw) {
      // The sign bit of the difference, as −1 or 0.
      const auto difference = static_cast<DrawValue>(positions[draw] - other_positions[draw]);
      sum += weights[draw] * static_cast<DrawValue>(difference >> 15);
    }
    total -= sum;
  }
  return total;
}

/// `compute_weighted_wins`, with the weights converted to `Weight`.
template <class Weight>
Matrix accumulate_weighted_wins(const PositionDraws& draws,
                                std::span<const double> position_weights, Control& control) {
  constexpr Eigen::Index items_per_block = 16;  // whose draws stay in the cache
  const auto item_count = draws.cols();
  const Table<DrawValue> positions_by_item = draws.transpose();
  const Eigen::VectorX<DrawValue> min_positions = positions_by_item.rowwise().minCoeff();
  const Eigen::VectorX<DrawValue> max_positions = positions_by_item.rowwise().maxCoeff();
  Matrix wins = Matrix::Zero(item_count, item_count);
  for (Eigen::Index first = 0; first < item_count; first += items_per_block) {
    control.check_cancelled();
    const Eigen::Index size = std::min(items_per_block, item_count - first);
    const Table<Weight> weights =
        positions_by_item.middleRows(first, size).unaryExpr([&](DrawValue position) {
          return static_cast<Weight>(position_weights[position]);
        });
    Vector total_weights(size);
    for (Eigen::Index row = 0; row < size; ++row)
      total_weights[row] = Vector(weights.row(row).template cast<double>()).sum();
    for (Eigen::Index other_item = 0; other_item < item_count; ++other_item)
      for (Eigen::Index row = 0, item = first; row < size; ++row, ++item) {
        if (max_positions[item] < min_positions[other_item])
          wins(item, other_item) = total_weights[row];
        else if (min_positions[item] < max_positions[other_item])
          wins(item, other_item) = sum_weights_ahead(positions_by_item.row(item).data(),
                                                     positions_by_item.row(other_item).data(),
                                                     weights.row(row).data(), draws.rows());
      }
  }
  return wins;
}

/// [s, t] is the sum of `position_weights[position of s]` over the draws with s ahead of t. `draws`
/// may hold only some of the items' columns.
inline Matrix compute_weighted_wins(const PositionDraws& draws,
                                    std::span<const double> position_weights, Control& control) {
  const auto is_small_integer = [](double weight) {
    return weight == std::floor(weight) && std::abs(weight) <= max_draw_item_count;
  };
  if (std::ranges::all_of(position_weights, is_small_integer))
    return accumulate_weighted_wins<DrawValue>(draws, position_weights, control);
  return accumulate_weighted_wins<double>(draws, position_weights, control);
}

}  // namespace pyrank
