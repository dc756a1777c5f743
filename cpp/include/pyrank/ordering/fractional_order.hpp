// A fractional order: for each pair, a reversal in [0, 1] relative to a reference order. Pairs are
// stored on demand, and a pair that is not stored has reversal 0.
#pragma once

#include <cstdint>
#include <optional>
#include <pyrank/core/control.hpp>
#include <pyrank/core/random.hpp>
#include <pyrank/ordering/problem.hpp>

namespace pyrank::ordering {

/// Two items, with `first` ahead of `second` in the reference order.
struct Pair {
  int first;
  int second;
  double margin;        ///< The cost of reversing the pair.
  double reduced_cost;  ///< `margin` plus the multipliers of the pair's triangles.
  int min_reversal = 0;
  int max_reversal = 1;

  [[nodiscard]] bool is_fixed() const { return min_reversal == max_reversal; }

  void fix_reversal(int reversal) {
    min_reversal = reversal;
    max_reversal = reversal;
  }

  void reset_bounds() {
    min_reversal = 0;
    max_reversal = 1;
  }
};

/// The pair indices of three items i, j, k in reference order.
struct PairTriple {
  int left;   ///< (i, j)
  int right;  ///< (j, k)
  int outer;  ///< (i, k)

  bool operator==(const PairTriple&) const = default;
};

class FractionalOrder {
 public:
  std::vector<Pair> pairs;
  std::vector<double> reversals;  ///< One for each of `pairs`.

  /// Starts with the pairs whose margins `reference` violates.
  FractionalOrder(const Problem& problem, const Order& reference, Control& control)
      : problem_(problem),
        reference_positions_(invert_permutation(reference)),
        pair_indices_(Table<int>::Constant(problem.size(), problem.size(), -1)),
        precedence_(problem.size(), problem.size()) {
    for (int item = 0; item < problem.size(); ++item) {
      if (item % rows_per_check == rows_per_check - 1) control.check_cancelled();
      for (int other_item = 0; other_item < problem.size(); ++other_item) {
        const bool is_ahead = reference_positions_[item] < reference_positions_[other_item];
        const double margin = problem.get_margins()(item, other_item);
        precedence_(item, other_item) = quantize_precedence(is_ahead, margin);
        if (is_ahead && margin < 0) find_or_add_pair(item, other_item);
      }
    }
    update_precedence();
  }

  [[nodiscard]] int get_pair_count() const { return static_cast<int>(pairs.size()); }

  /// Returns the index in `pairs` of two items, given in either order.
  int find_or_add_pair(int first, int second) {
    if (reference_positions_[first] > reference_positions_[second]) std::swap(first, second);
    if (pair_indices_(first, second) < 0) {
      const double margin = problem_.get_margins()(first, second);
      pair_indices_(first, second) = get_pair_count();
      pairs.push_back({.first = first, .second = second, .margin = margin, .reduced_cost = margin});
      reversals.push_back(margin < 0 ? 1 : 0);
    }
    return pair_indices_(first, second);
  }

  /// Must be called after `reversals` changes.
  void update_precedence() {
    for (int index = 0; index < get_pair_count(); ++index) {
      const Pair& pair = pairs[index];
      const FixedPoint reversal = quantize_precedence(reversals[index], -pair.margin);
      precedence_(pair.second, pair.first) = reversal;
      precedence_(pair.first, pair.second) = static_cast<FixedPoint>(fixed_point_one - reversal);
    }
  }

  /// The most violated 3-cycle through the reversal of a pair, if its violation exceeds
  /// `min_violation`. Every violated cycle contains a reversal, so the stored pairs cover them all.
  std::optional<PairTriple> find_violated_cycle(int pair_index, Rng& rng) {
    int first = pairs[pair_index].first;
    int second = pairs[pair_index].second;
    const double threshold = (1 + min_violation - reversals[pair_index]) * fixed_point_one;
    if (threshold >= fixed_point_one) return std::nullopt;
    const unsigned salt = rng.uniform_int(max_item_count);
    const int packed_maximum =
        find_max_difference(&precedence_(first, 0), &precedence_(second, 0), problem_.size(), salt);
    const int max_difference = packed_maximum / max_item_count;
    if (max_difference <= threshold) return std::nullopt;
    int third = apply_salt(packed_maximum % max_item_count, salt);
    if (reference_positions_[third] < reference_positions_[second]) std::swap(second, third);
    if (reference_positions_[second] < reference_positions_[first]) std::swap(first, second);
    return PairTriple{.left = find_or_add_pair(first, second),
                      .right = find_or_add_pair(second, third),
                      .outer = find_or_add_pair(first, third)};
  }

  /// A nearby order that satisfies the fixed pairs, or nothing if they form a cycle.
  std::optional<Order> round_to_order(Rng& rng, Control& control) const {
    const int item_count = problem_.size();
    Order order = invert_permutation(reference_positions_);
    sort_by_random_pivots(order, rng);
    std::vector<int> sort_keys = invert_permutation(order);
    for (int& key : sort_keys) key *= item_count;
    for (int pass = 0; enforce_fixed_pairs(sort_keys); ++pass) {
      if (pass == item_count) return std::nullopt;
      control.check_cancelled();
    }
    return argsort_by_key(item_count, [&](int item) { return sort_keys[item]; });
  }

 private:
  using FixedPoint = std::int16_t;
  static constexpr FixedPoint fixed_point_one = 8192;
  static constexpr double min_violation = 0.04;
  static constexpr double max_perturbation = min_violation / 3;
  static constexpr int rows_per_check = 256;

  /// Adds a small perturbation that grows with `margin`. Among equally violated cycles, it selects
  /// those that are costly to break, which raise the lower bound most.
  [[nodiscard]] FixedPoint quantize_precedence(double precedence, double margin) const {
    const double margin_perturbation =
        margin == 0 ? 0 : margin / (std::abs(margin) + problem_.get_mean_margin());
    return static_cast<FixedPoint>((precedence + max_perturbation * margin_perturbation) *
                                   fixed_point_one);
  }

  static int apply_salt(unsigned item, unsigned salt) { return static_cast<int>(item ^ salt); }

  /// The maximum of `row[item] − other_row[item]`, with the salted item packed in the low bits so
  /// that the loop is a plain reduction. `salt` breaks ties.
  PYRANK_TARGET_CLONES static int find_max_difference(const FixedPoint* row,
                                                      const FixedPoint* other_row, int item_count,
                                                      unsigned salt) {
    int maximum = 0;
    for (int item = 0; item < item_count; ++item)
      maximum = std::max(maximum,
                         (row[item] - other_row[item]) * max_item_count + apply_salt(item, salt));
    return maximum;
  }

  /// Quicksort preserves more of a fractional order's structure than sorting by row sums does.
  void sort_by_random_pivots(std::span<int> items, Rng& rng) const {
    while (items.size() > 1) {
      std::swap(items.back(), items[rng.uniform_int(static_cast<int>(items.size()))]);
      const FixedPoint* pivot_row = &precedence_(items.back(), 0);
      const int threshold = fixed_point_one / 4 + rng.uniform_int(fixed_point_one / 2);
      std::size_t pivot_index = 0;
      for (int& item : items.first(items.size() - 1))
        if (pivot_row[item] < threshold) std::swap(item, items[pivot_index++]);
      std::swap(items.back(), items[pivot_index]);
      const auto before = items.first(pivot_index);
      const auto after = items.subspan(pivot_index + 1);
      sort_by_random_pivots(before.size() < after.size() ? before : after, rng);
      items = before.size() < after.size() ? after : before;
    }
  }

  /// One Bellman–Ford pass over the fixed pairs. Returns whether it changed a key.
  bool enforce_fixed_pairs(std::vector<int>& sort_keys) const {
    bool has_changed = false;
    for (const Pair& pair : pairs) {
      if (!pair.is_fixed()) continue;
      const bool is_reversed = pair.min_reversal == 1;
      const int winner = is_reversed ? pair.second : pair.first;
      const int loser = is_reversed ? pair.first : pair.second;
      if (sort_keys[loser] <= sort_keys[winner]) {
        sort_keys[loser] = sort_keys[winner] + 1;
        has_changed = true;
      }
    }
    return has_changed;
  }

  const Problem& problem_;
  Positions reference_positions_;
  Table<int> pair_indices_;  ///< −1 for a pair that is not stored.
  /// [s, t] is the degree to which s is ahead of t, in low precision for scans of whole rows.
  Table<FixedPoint> precedence_;
};

}  // namespace pyrank::ordering
