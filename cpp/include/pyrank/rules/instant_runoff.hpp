// Instant runoff (Hare): each ballot votes for its best remaining item, and the item with the
// fewest votes is eliminated.
#pragma once

#include <pyrank/rules/elimination.hpp>
#include <pyrank/rules/scoring_rule.hpp>

namespace pyrank::rules {

class FirstChoiceTally {
 public:
  static constexpr bool is_zero_score_inert = true;

  void reset(const BallotView& ballots) { was_remaining_.assign(ballots.get_item_count(), false); }

  const std::vector<double>& compute_scores(BallotView& ballots, const ItemFlags& is_remaining) {
    votes_.assign(ballots.get_item_count(), 0);
    if (ballots.has_permutations())
      count_whole_votes(ballots, is_remaining);
    else
      count_split_votes(ballots, is_remaining);
    ballots.record_work(ballots.get_ranks().size());
    return votes_;
  }

 private:
  /// If items were only removed since the last call, it rereads only the ballots that chose them.
  void count_whole_votes(const BallotView& ballots, const ItemFlags& is_remaining) {
    const bool is_subset = std::ranges::equal(is_remaining, was_remaining_, std::less_equal());
    was_remaining_ = is_remaining;
    first_choices_.resize(ballots.get_ballot_count());
    const int item_count = ballots.get_item_count();
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      int& first_choice = first_choices_[ballot];
      if (!is_subset || !is_remaining[first_choice]) {
        // The minimum of a key with the rank in its high half finds the item without a branch.
        std::int64_t min_key = std::numeric_limits<std::int64_t>::max();
        for (int item = 0; item < item_count; ++item) {
          const auto rank = static_cast<std::int64_t>(ballots.get_ranks()(ballot, item));
          const std::int64_t penalty = is_remaining[item] ? 0 : item_count;
          min_key = std::min(min_key, (rank + penalty) * key_scale + item);
        }
        first_choice = static_cast<int>(min_key % key_scale);
      }
      votes_[first_choice] += ballots.get_weight(ballot);
    }
  }

  /// A ballot splits its vote among tied items. One that orders no two remaining items abstains.
  void count_split_votes(const BallotView& ballots, const ItemFlags& is_remaining) {
    const int item_count = ballots.get_item_count();
    chance_votes_.assign(item_count, 0);
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      const auto ranks = ballots.get_ranks().row(ballot);
      observed_items_.clear();
      for (int item = 0; item < item_count; ++item)
        if (is_remaining[item] && !std::isnan(ranks[item])) observed_items_.push_back(item);
      double best_rank = item_count;
      for (const int item : observed_items_) best_rank = std::min(best_rank, ranks[item]);
      const auto is_best = [&](int item) { return ranks[item] == best_rank; };
      const auto best_count = std::ranges::count_if(observed_items_, is_best);
      if (best_count == std::ssize(observed_items_)) continue;
      const double weight = ballots.get_weight(ballot);
      for (const int item : observed_items_) {
        if (is_best(item)) votes_[item] += weight / static_cast<double>(best_count);
        chance_votes_[item] += weight / static_cast<double>(observed_items_.size());
      }
    }
    if (ballots.is_complete()) return;
    // An item that no ballot compares keeps 0 votes in the first round, and is eliminated.
    const bool is_first_round = std::ranges::count(is_remaining, true) == item_count;
    for (int item = 0; item < item_count; ++item)
      if (!is_first_round || chance_votes_[item] > 0)
        votes_[item] = compute_relative_points(votes_[item], chance_votes_[item]);
  }

  static constexpr std::int64_t key_scale = std::int64_t{1} << 32U;

  std::vector<double> votes_;
  std::vector<double> chance_votes_;
  std::vector<int> first_choices_;  ///< By ballot, among `was_remaining_`.
  std::vector<int> observed_items_;
  ItemFlags was_remaining_;
};

using InstantRunoff = Elimination<FirstChoiceTally>;

}  // namespace pyrank::rules
