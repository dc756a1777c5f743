// The output of a rule: a weak order in which all items start tied, refined by successive criteria.
#pragma once

#include <array>
#include <cmath>
#include <pyrank/core/types.hpp>
#include <utility>

namespace pyrank::rules {

/// Sums that differ only by rounding are tied, so that the order of the ballots has no effect.
inline bool are_tied(double score, double other_score) {
  constexpr double relative_tolerance = 1e-12;
  return std::abs(score - other_score) <= relative_tolerance * std::abs(score);
}

class WeakOrderBuilder {
 public:
  /// Makes all items tied.
  void reset(int item_count) {
    positions_.resize(item_count);
    scores_.resize(item_count);
    order_.resize(item_count);
    for (int item = 0; item < item_count; ++item) {
      positions_[item] = 0;
      order_[item] = item;
    }
    is_refined_ = false;
    is_approximate_ = false;
  }

  /// Sorts each group of tied items by increasing `get_score(item)`, which must not be NaN.
  template <class GetScore>
  void refine_ascending(GetScore get_score) {
    refine_ties(get_score, std::less());
  }

  /// Sorts each group of tied items by decreasing `get_score(item)`, which must not be NaN.
  template <class GetScore>
  void refine_descending(GetScore get_score) {
    refine_ties(get_score, std::greater());
  }

  /// Ranks the items by their depth in the transitive relation `beats(item, other_item)`: first the
  /// unbeaten items, then those that only they beat, and so on.
  template <class Beats>
  void rank_by_dominance(Beats beats) {
    const int item_count = static_cast<int>(positions_.size());
    // In a transitive relation, sorting by the number of defeats is a topological sort.
    refine_ascending([&](int item) {
      return std::ranges::count_if(order_, [&](int other_item) { return beats(other_item, item); });
    });
    depths_.assign(item_count, 0);
    for (int position = 0; position < item_count; ++position) {
      const int item = order_[position];
      for (int later = position + 1; later < item_count; ++later) {
        const int later_item = order_[later];
        if (beats(item, later_item))
          depths_[later_item] = std::max(depths_[later_item], depths_[item] + 1);
      }
    }
    reset(item_count);
    refine_ascending([&](int item) { return depths_[item]; });
  }

  /// 0-based. Tied items share the first position of their group.
  [[nodiscard]] const Positions& get_positions() const { return positions_; }
  /// Each item's score on the last criterion.
  [[nodiscard]] const std::vector<double>& get_scores() const { return scores_; }
  /// The items by position. The sequence within a group of tied items is arbitrary.
  [[nodiscard]] const Order& get_order() const { return order_; }

  /// Records that the rule exceeded its work limit and used a cheaper variant.
  void mark_approximate() { is_approximate_ = true; }
  [[nodiscard]] bool is_approximate() const { return is_approximate_; }

 private:
  static constexpr int max_items_sorted_by_counting = 12;

  template <class GetScore, class IsBetter>
  void refine_ties(GetScore get_score, IsBetter is_better) {
    const int item_count = static_cast<int>(positions_.size());
    for (int item = 0; item < item_count; ++item)
      scores_[item] = static_cast<double>(get_score(item));
    if (!std::exchange(is_refined_, true) && item_count <= max_items_sorted_by_counting) {
      sort_by_counting(is_better);
      assign_positions(0, item_count);
      return;
    }
    int end = 0;
    for (int begin = 0; begin < item_count; begin = end) {
      while (end < item_count && positions_[order_[end]] == begin) ++end;
      std::sort(order_.begin() + begin, order_.begin() + end, [&](int item, int other_item) {
        return is_better(scores_[item], scores_[other_item]);
      });
      assign_positions(begin, end);
    }
  }

  /// Sorts all items without a branch that depends on their scores.
  template <class IsBetter>
  void sort_by_counting(IsBetter is_better) {
    const int item_count = static_cast<int>(positions_.size());
    std::array<int, max_items_sorted_by_counting> positions{};
    for (int item = 1; item < item_count; ++item) {
      int position = 0;
      for (int earlier_item = 0; earlier_item < item; ++earlier_item) {
        const int is_ahead = is_better(scores_[item], scores_[earlier_item]);
        positions[earlier_item] += is_ahead;
        position += 1 - is_ahead;
      }
      positions[item] = position;
    }
    for (int item = 0; item < item_count; ++item) order_[positions[item]] = item;
  }

  /// Splits the sorted group from `begin` to `end` wherever the score changes.
  void assign_positions(int begin, int end) {
    int group_begin = begin;
    for (int position = begin + 1; position < end; ++position) {
      const int item = order_[position];
      group_begin = are_tied(scores_[order_[position - 1]], scores_[item]) ? group_begin : position;
      positions_[item] = group_begin;
    }
  }

  Positions positions_;
  Order order_;
  std::vector<double> scores_;
  std::vector<int> depths_;
  bool is_refined_ = false;
  bool is_approximate_ = false;
};

}  // namespace pyrank::rules
