// Dense ballots × items tables of ranks: lower is better, equal is tied, NaN is missing.
#pragma once

#include <pyrank/core/control.hpp>
#include <pyrank/core/types.hpp>

namespace pyrank {

/// A key's rank is 1 plus the number of smaller keys. For short rows, counting beats sorting.
PYRANK_TARGET_CLONES inline void compute_ranks_by_counting(const double* keys, int item_count,
                                                           double* ranks) {
  for (int item = 0; item < item_count; ++item) {
    std::int64_t smaller_count = 0;
    for (int other_item = 0; other_item < item_count; ++other_item)
      smaller_count += keys[other_item] < keys[item];
    ranks[item] = std::isnan(keys[item]) ? keys[item] : static_cast<double>(smaller_count + 1);
  }
}

/// Each row as ranks, lowest key first. Ties share the better rank, and NaN stays.
inline Matrix compute_competition_ranks(const TableView<double>& keys, Control& control) {
  constexpr int max_counted_items = 200;
  constexpr int rows_per_check = 64;
  const int item_count = static_cast<int>(keys.cols());
  Matrix result = keys;
  std::vector<double> sorted;
  for (int row = 0; row < keys.rows(); ++row) {
    if (row % rows_per_check == 0) control.check_cancelled();
    if (item_count <= max_counted_items) {
      compute_ranks_by_counting(keys.row(row).data(), item_count, result.row(row).data());
      continue;
    }
    sorted.clear();
    std::ranges::copy_if(keys.row(row), std::back_inserter(sorted),
                         [](double x) { return x == x; });
    std::ranges::sort(sorted);
    for (double& key : result.row(row))
      if (key == key) key = double(std::ranges::lower_bound(sorted, key) - sorted.begin() + 1);
  }
  return result;
}

/// Adds `weight` times `term(rank of item, rank of other_item)` to `sums[item * item_count +
/// other_item]`, for each item that is observed.
template <class Term>
PYRANK_TARGET_CLONES void accumulate_pair_terms(const double* ballot, int item_count, double weight,
                                                Term term, double* sums) {
  for (int item = 0; item < item_count; ++item, sums += item_count) {
    const double rank = ballot[item];
    if (std::isnan(rank)) continue;
    for (int other_item = 0; other_item < item_count; ++other_item)
      sums[other_item] += weight * term(rank, ballot[other_item]);
  }
}

/// Adds `weight` to `wins[item * item_count + other_item]` wherever the ballot puts item strictly
/// ahead of other_item.
inline void accumulate_wins(const double* ballot, int item_count, double weight, double* wins) {
  accumulate_pair_terms(
      ballot, item_count, weight,
      [](double rank, double other_rank) { return rank < other_rank ? 1.0 : 0.0; }, wins);
}

/// [item, other_item] is the number of judges who put item strictly ahead of other_item.
inline Matrix pair_counts(const TableView<double>& ranks, const Vector& counts, Control& control) {
  const int item_count = static_cast<int>(ranks.cols());
  Matrix wins = Matrix::Zero(item_count, item_count);
  for (int row = 0; row < ranks.rows(); ++row) {
    control.check_cancelled();
    accumulate_wins(ranks.row(row).data(), item_count, counts[row], wins.data());
  }
  return wins;
}

}  // namespace pyrank
