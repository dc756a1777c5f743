// Orders and pairs as the likelihood takes them: distinct ballots in a canonical order.
#pragma once

#include <pyrank/core/key_interner.hpp>
#include <pyrank/core/random.hpp>
#include <pyrank/utility/linear_predictor.hpp>

namespace pyrank::utility {

/// A row of `entries` is a ballot. A lower value is better, and equal values are tied.
struct OrdinalData {
  Entries entries;
  Vector counts;
  bool is_pairwise;
  /// Whether the items that a ballot omits tie for last. An entry is then omitted if its value is
  /// +∞, which states its bias unit, and is missing from the ballot if its value is NaN.
  bool is_top_list;
  /// Each ballot's judge, whose reliability multiplies the utilities, or `no_index`. Empty if all
  /// judges are equally reliable.
  Indices reliability_units{};

  [[nodiscard]] int get_reliability_unit_count() const {
    return reliability_units.size() == 0 ? 0 : reliability_units.maxCoeff() + 1;
  }
};

/// A pseudorandom key. The sum of its members' keys identifies a set.
inline std::uint64_t hash_index(std::uint64_t index) {
  return Rng::mix_bits(Rng::mix_bits(~index));
}

/// The distinct values of the linear predictor. Predictor `item` is that item's utility alone, and
/// each later one is an item with a bias unit, covariates or a reliability.
class PredictorTable {
 public:
  struct Key {
    int item;
    int bias_unit = no_index;
    int covariate_row = no_index;
    int reliability_unit = no_index;

    auto operator<=>(const Key&) const = default;
  };

  explicit PredictorTable(const OrdinalData& data) : item_count_(data.entries.item_count) {
    const Entries& entries = data.entries;
    for (int row = 0; row < entries.get_row_count(); ++row)
      for (int entry = entries.offsets[row]; entry < entries.offsets[row + 1]; ++entry)
        if (const Key key = make_key(data, row, entry); key != Key{key.item}) keys_.push_back(key);
    std::ranges::sort(keys_);
    keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
  }

  [[nodiscard]] int size() const { return item_count_ + static_cast<int>(keys_.size()); }

  /// The keys of the predictors from `item_count` on.
  [[nodiscard]] const std::vector<Key>& get_keys() const { return keys_; }

  [[nodiscard]] int find_predictor(const OrdinalData& data, int row, int entry) const {
    const Key key = make_key(data, row, entry);
    if (key == Key{key.item}) return key.item;
    return item_count_ + static_cast<int>(std::ranges::lower_bound(keys_, key) - keys_.begin());
  }

  [[nodiscard]] int get_item(int predictor) const {
    return predictor < item_count_ ? predictor : keys_[predictor - item_count_].item;
  }

 private:
  static Key make_key(const OrdinalData& data, int row, int entry) {
    const Entries& entries = data.entries;
    return {entries.items[entry], entries.bias_units[entry], entries.get_covariate_row(entry),
            data.reliability_units.size() == 0 ? no_index : data.reliability_units[row]};
  }

  int item_count_;
  std::vector<Key> keys_;
};

struct RankedEntry {
  double value;
  int predictor;
};

/// The share of a pairwise win that goes to `better`.
inline double compute_win_share(RankedEntry better, RankedEntry worse) {
  return (1 + std::min(worse.value - better.value, 1.0)) / 2;
}

/// Equal ballots are merged. Their order does not depend on that of the input.
class DistinctBallots {
 public:
  DistinctBallots(const OrdinalData& data, Control& control)
      : predictors(data), indices(data.entries.get_row_count()) {
    const int row_count = data.entries.get_row_count();
    if (data.counts.size() != row_count)
      throw std::invalid_argument("counts must have a value for each ballot");
    KeyInterner interner;
    std::vector<int> first_rows;
    std::vector<RankedEntry> ballot;
    for (int row = 0; row < row_count; ++row) {
      if (row % rows_per_check == 0) control.check_cancelled();
      read_ballot(data, row, ballot);
      std::uint64_t hash = hash_ballot(ballot);
      if (data.is_pairwise && ballot.size() == 2)  // 0 for a whole or half win
        hash +=
            std::bit_cast<std::uint64_t>(std::fmod(compute_win_share(ballot[0], ballot[1]), 0.5));
      indices[row] = interner(hash);
      if (indices[row] == std::ssize(first_rows)) first_rows.push_back(row);
    }
    const Order order =
        argsort_by_key(interner.size(), [&](int index) { return interner.keys()[index]; });
    for (const int index : order) {
      read_ballot(data, first_rows[index], ballot);
      entries_.insert(entries_.end(), ballot.begin(), ballot.end());
      offsets_.push_back(entries_.size());
    }
    const Positions positions = invert_permutation(order);
    counts = Vector::Zero(interner.size());
    for (int row = 0; row < row_count; ++row) {
      indices[row] = positions[indices[row]];
      counts[indices[row]] += data.counts[row];
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(counts.size()); }

  /// Best first, then any omitted entries, then any missing ones.
  [[nodiscard]] std::span<const RankedEntry> get_ballot(int index) const {
    return std::span(entries_).subspan(offsets_[index], offsets_[index + 1] - offsets_[index]);
  }

  PredictorTable predictors;
  Vector counts;
  Indices indices;  ///< The distinct ballot of each input row.

 private:
  static constexpr int rows_per_check = 4096;

  void read_ballot(const OrdinalData& data, int row, std::vector<RankedEntry>& ballot) const {
    const Entries& entries = data.entries;
    ballot.clear();
    for (int entry = entries.offsets[row]; entry < entries.offsets[row + 1]; ++entry)
      ballot.push_back({entries.values[entry], predictors.find_predictor(data, row, entry)});
    std::ranges::sort(ballot, {}, [](const RankedEntry& entry) {
      const bool is_missing = std::isnan(entry.value);
      return std::tuple(is_missing, is_missing ? 0 : entry.value, entry.predictor);
    });
  }

  static std::uint64_t hash_ballot(const std::vector<RankedEntry>& ballot) {
    std::uint64_t hash = hash_index(0);
    for (std::size_t index = 0; index < ballot.size(); ++index) {
      const auto [value, predictor] = ballot[index];
      const bool is_tied = index > 0 && value == ballot[index - 1].value;
      const unsigned flags = 4U * is_tied + 2U * std::isinf(value) + std::isnan(value);
      hash = hash_index(hash + 8 * static_cast<std::uint64_t>(predictor) + flags);
    }
    return hash;
  }

  std::vector<RankedEntry> entries_;
  std::vector<std::size_t> offsets_{0};
};

}  // namespace pyrank::utility
