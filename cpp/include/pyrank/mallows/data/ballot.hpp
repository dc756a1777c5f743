// Ballots as the sampler stores them: each distinct ballot once, with its count.
#pragma once

#include <cmath>
#include <cstring>
#include <pyrank/core/control.hpp>
#include <pyrank/core/key_interner.hpp>
#include <pyrank/core/random.hpp>
#include <pyrank/mallows/data/swap_energy.hpp>
#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

/// A distinct ballot. Both vectors come from `make_padded_row`, and are NaN at missing items.
struct Ballot {
  std::vector<float> midranks;  ///< 0-based.
  std::vector<float> in_group;  ///< 1 or 0. Empty if no observed item is in-group.
  double count;
  int context;
  int judge;

  [[nodiscard]] bool is_observed(int item) const { return !std::isnan(midranks[item]); }
  [[nodiscard]] bool is_in_group(int item) const {
    return !in_group.empty() && in_group[item] == 1;
  }

  /// Twice the midrank of an observed item: an integer that exactly the items of one tie share.
  [[nodiscard]] int get_tie_index(int item) const { return static_cast<int>(2 * midranks[item]); }

  /// Sets `tie_sizes` to the number of items at each tie index.
  void count_tie_sizes(int item_count, std::vector<int>& tie_sizes) const {
    tie_sizes.assign(2 * item_count, 0);
    for (int item = 0; item < item_count; ++item)
      if (is_observed(item)) ++tie_sizes[get_tie_index(item)];
  }
};

/// Each vector is empty if the fit does not use it.
struct BallotIndices {
  std::vector<int> contexts;     ///< For each ballot.
  std::vector<int> judges;       ///< For each ballot.
  std::vector<int> bias_groups;  ///< For each judge. The judges of one group share their bias.
  std::vector<int> columns{};    ///< For each item. Empty means the identity.
};

namespace detail {

/// Sets each item's code to twice its rank, plus 1 if it is in-group; or to 0 if it is missing.
/// Returns whether any observed item is in-group.
PYRANK_TARGET_CLONES inline bool encode_ballot(const double* ranks, const bool* in_group,
                                               int item_count, int* codes) {
  for (int item = 0; item < item_count; ++item)
    codes[item] =
        2 * static_cast<int>(std::min<double>(ranks[item] >= 1 ? ranks[item] : 0, item_count));
  if (item_count <= 0 || std::memchr(in_group, true, item_count) == nullptr) return false;
  for (int item = 0; item < item_count; ++item)
    codes[item] += codes[item] > 0 && in_group[item] ? 1 : 0;
  return std::any_of(codes, codes + item_count, [](int code) { return code % 2 == 1; });
}

/// Fills the vectors of `ballot`, unless it has no strictly ordered pair. `ahead_counts` is a
/// reusable buffer for the number of items ahead of each rank.
inline void decode_ballot(const std::vector<int>& codes, bool has_in_group_item,
                          const Order& columns, std::vector<int>& ahead_counts, Ballot& ballot) {
  const int item_count = static_cast<int>(codes.size());
  ahead_counts.assign(item_count + 2, 0);
  for (const int code : codes) ahead_counts[code / 2 + 1] += code > 0 ? 1 : 0;
  const int max_tie_size = std::ranges::max(ahead_counts);
  std::partial_sum(ahead_counts.begin(), ahead_counts.end(), ahead_counts.begin());
  if (max_tie_size == ahead_counts.back()) return;
  ballot.midranks = make_padded_row(item_count);
  if (has_in_group_item) ballot.in_group = make_padded_row(item_count);
  for (int item = 0; item < item_count; ++item) {
    const unsigned code = codes[columns[item]];
    if (code == 0) continue;
    const unsigned rank = code / 2;
    const int tie_size = ahead_counts[rank + 1] - ahead_counts[rank];
    ballot.midranks[item] = static_cast<float>(compute_midrank(ahead_counts[rank], tie_size));
    if (has_in_group_item) ballot.in_group[item] = static_cast<float>(code % 2);
  }
}

struct HashedRow {
  int context;
  int judge;
  std::uint64_t hash;  ///< Identifies the contents: a collision at 64 bits is negligible.
  int row;
  double count;
};

inline std::vector<HashedRow> hash_rows(const TableView<double>& ranks,
                                        const TableView<bool>& in_group,
                                        const BallotIndices& indices, const Order& columns,
                                        Control& control, int thread_count) {
  const int item_count = static_cast<int>(ranks.cols());
  Rng rng(0);
  std::vector<std::uint64_t> column_multipliers(item_count, 0);
  for (const int column : columns) column_multipliers.at(column) = rng.next_bits();
  const std::uint64_t context_multiplier = rng.next_bits();
  const std::uint64_t judge_multiplier = rng.next_bits();

  std::vector<HashedRow> rows(ranks.rows());
  control.parallel_for_chunks(static_cast<int>(rows.size()), thread_count, [&](int first, int end) {
    std::vector<int> codes(item_count);
    for (int row = first; row < end; ++row) {
      const int context = indices.contexts.empty() ? 0 : indices.contexts.at(row);
      const int judge = indices.judges.empty() ? 0 : indices.judges.at(row);
      std::uint64_t hash = context_multiplier * context + judge_multiplier * judge;
      encode_ballot(ranks.row(row).data(), in_group.row(row).data(), item_count, codes.data());
      for (int column = 0; column < item_count; ++column)
        hash += column_multipliers[column] * codes[column];
      rows[row] = {.context = context, .judge = judge, .hash = hash, .row = row, .count = 0};
    }
  });
  return rows;
}

/// Keeps the first row with each hash, with the total of their `counts`.
inline void merge_equal_rows(std::vector<HashedRow>& rows, const Vector& counts) {
  KeyInterner interner;
  for (int row = 0; row < std::ssize(rows); ++row) {
    const int next_id = interner.size();
    const int id = interner(rows[row].hash);
    if (id == next_id) rows[id] = rows[row];
    rows[id].count += counts[row];
  }
  rows.resize(interner.size());
}

}  // namespace detail

/// `ranks` and `in_group` are ballots × items, with ranks from 1 to the item count. The result is
/// sorted, so it is invariant to the row order, and omits ballots with no strictly ordered pair.
inline std::vector<Ballot> deduplicate_ballots(const TableView<double>& ranks,
                                               const TableView<bool>& in_group,
                                               const Vector& counts, const BallotIndices& indices,
                                               Control& control, int thread_count = 1) {
  const int item_count = static_cast<int>(ranks.cols());
  const Order columns = indices.columns.empty() ? make_identity_order(item_count) : indices.columns;
  auto rows = detail::hash_rows(ranks, in_group, indices, columns, control, thread_count);
  detail::merge_equal_rows(rows, counts);
  std::ranges::sort(rows, {}, [](const detail::HashedRow& row) {
    return std::tie(row.context, row.judge, row.hash);
  });

  std::vector<Ballot> ballots(rows.size());
  control.parallel_for_chunks(static_cast<int>(rows.size()), thread_count, [&](int first, int end) {
    std::vector<int> codes(item_count);
    std::vector<int> ahead_counts;
    for (int index = first; index < end; ++index) {
      const auto& [context, judge, hash, row, count] = rows[index];
      const bool has_in_group_item = detail::encode_ballot(
          ranks.row(row).data(), in_group.row(row).data(), item_count, codes.data());
      Ballot& ballot = ballots[index];
      ballot = {.midranks = {}, .in_group = {}, .count = count, .context = context, .judge = judge};
      if (count > 0) detail::decode_ballot(codes, has_in_group_item, columns, ahead_counts, ballot);
    }
  });
  std::erase_if(ballots, [](const Ballot& ballot) { return ballot.midranks.empty(); });
  return ballots;
}

}  // namespace pyrank::mallows
