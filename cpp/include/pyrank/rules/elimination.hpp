// Sequential elimination: each round removes the item with the lowest score among those that
// remain. The ranking is the reverse of the order of elimination.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>
#include <set>
#include <span>

namespace pyrank::rules {

using ItemFlags = std::vector<char>;

/// What a round does if several items have the lowest score.
enum class TiePolicy : std::uint8_t {
  /// Removes one at random if the ballots have a tie-breaker. Otherwise it tries each, and an item
  /// takes its best finishing position (parallel-universe tie-breaking).
  Parallel,
  Simultaneous  ///< Removes all of them.
};

/// `Tally` has `reset(ballots)` and `compute_scores(ballots, is_remaining)`. If its
/// `is_zero_score_inert` is true, removing an item with a score of 0 changes no other score.
template <class Tally>
class Elimination {
 public:
  explicit Elimination(TiePolicy policy = TiePolicy::Parallel) : policy_(policy) {}

  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    tally_.reset(ballots);
    Rng* const rng = policy_ == TiePolicy::Parallel ? ballots.get_tie_breaker() : nullptr;
    if (policy_ == TiePolicy::Simultaneous || rng != nullptr) {
      eliminate_once(ballots, rng);
    } else if (!explore_tie_breaks(ballots)) {
      eliminate_once(ballots, nullptr);
      ranking.mark_approximate();
    }
    ranking.refine_ascending([&](int item) { return finishing_positions_[item]; });
  }

 private:
  static constexpr std::int64_t max_work = 400'000'000;  ///< In ranks that are read.
  static constexpr int overhead_in_ballots = 100;        ///< Of storing one set of items.

  /// Removes one of the lowest items at random, or all of them if `rng` is null.
  void eliminate_once(BallotView& ballots, Rng* rng) {
    int remaining_count = ballots.get_item_count();
    is_remaining_.assign(remaining_count, true);
    finishing_positions_.assign(remaining_count, 0);
    while (remaining_count > 1) {
      const bool has_choice = find_lowest_items(ballots);
      if (has_choice && rng != nullptr)
        lowest_items_ = {lowest_items_[rng->uniform_int(static_cast<int>(lowest_items_.size()))]};
      remaining_count -= static_cast<int>(lowest_items_.size());
      for (const int item : lowest_items_) {
        is_remaining_[item] = false;
        finishing_positions_[item] = remaining_count;
      }
    }
  }

  /// Visits each reachable set of remaining items. Returns false if there are too many.
  bool explore_tie_breaks(BallotView& ballots) {
    const int item_count = ballots.get_item_count();
    const std::int64_t work_per_set =
        std::int64_t{item_count} * (ballots.get_ballot_count() + overhead_in_ballots);
    const std::int64_t max_set_count = 2 * std::int64_t{item_count} + max_work / work_per_set;
    finishing_positions_.assign(item_count, item_count);
    std::set<ItemFlags> visited{ItemFlags(item_count, true)};
    std::vector pending{visited.begin()};
    const auto remove_items = [&](std::span<const int> items) {
      ItemFlags is_remaining = is_remaining_;
      for (const int item : items) is_remaining[item] = false;
      const auto position = static_cast<int>(std::ranges::count(is_remaining, true));
      for (const int item : items)
        finishing_positions_[item] = std::min(finishing_positions_[item], position);
      if (position == 0) return;
      const auto [entry, is_new] = visited.insert(std::move(is_remaining));
      if (is_new) pending.push_back(entry);
    };
    while (!pending.empty()) {
      if (std::ssize(visited) > max_set_count) return false;
      is_remaining_ = *pending.back();
      pending.pop_back();
      if (find_lowest_items(ballots)) {
        for (const int& item : lowest_items_) remove_items({&item, 1});
      } else {
        remove_items(lowest_items_);
      }
    }
    return true;
  }

  /// Sets `lowest_items_`, and returns whether the order of their removal can matter.
  bool find_lowest_items(BallotView& ballots) {
    const std::vector<double>& scores = tally_.compute_scores(ballots, is_remaining_);
    const int item_count = ballots.get_item_count();
    double min_score = std::numeric_limits<double>::infinity();
    for (int item = 0; item < item_count; ++item)
      if (is_remaining_[item]) min_score = std::min(min_score, scores[item]);
    lowest_items_.clear();
    for (int item = 0; item < item_count; ++item)
      if (is_remaining_[item] && are_tied(min_score, scores[item])) lowest_items_.push_back(item);
    return lowest_items_.size() > 1 && !(Tally::is_zero_score_inert && min_score == 0);
  }

  TiePolicy policy_;
  Tally tally_;
  ItemFlags is_remaining_;
  std::vector<int> lowest_items_;
  Positions finishing_positions_;
};

}  // namespace pyrank::rules
