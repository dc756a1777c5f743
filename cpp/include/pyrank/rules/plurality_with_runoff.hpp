// Plurality with runoff: the two items with the most first ranks meet in a majority vote. The other
// items follow in the order of the first round.
#pragma once

#include <pyrank/rules/scoring_rule.hpp>
#include <span>

namespace pyrank::rules {

class PluralityWithRunoff {
 public:
  /// If the first round allows several pairs, one is drawn with the ballots' tie-breaker. Without
  /// one, each item takes its best outcome over those pairs.
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const int item_count = ballots.get_item_count();
    if (item_count < 2) return;
    first_round_.reset(item_count);
    plurality_(ballots, first_round_);
    const Positions& positions = first_round_.get_positions();
    contenders_.clear();
    for (int item = 0; item < item_count; ++item)
      if (positions[item] <= 1) contenders_.push_back(item);
    if (Rng* const rng = ballots.get_tie_breaker(); rng != nullptr && contenders_.size() > 2) {
      rng->shuffle(contenders_);
      const auto get_position = [&](int item) { return positions[item]; };
      std::iter_swap(contenders_.begin(), std::ranges::min_element(contenders_, {}, get_position));
      rng->shuffle(std::span(contenders_).subspan(1));
      contenders_.resize(2);
    }

    const Matrix& wins = ballots.get_wins();
    outcomes_.assign(item_count, Eliminated);
    for (const int item : contenders_) {
      outcomes_[item] = RunnerUp;
      for (const int opponent : contenders_) {
        const bool can_meet =
            opponent != item && std::min(positions[item], positions[opponent]) == 0;
        if (can_meet && wins(item, opponent) >= wins(opponent, item)) outcomes_[item] = Winner;
      }
    }
    ranking.refine_ascending([&](int item) {
      return outcomes_[item] + (outcomes_[item] == Eliminated ? positions[item] : 0);
    });
  }

 private:
  enum Outcome : std::uint8_t { Winner, RunnerUp, Eliminated };

  ScoringRule plurality_{std::vector{1.0}};
  WeakOrderBuilder first_round_;
  std::vector<int> contenders_;  ///< The items that can reach the runoff.
  std::vector<Outcome> outcomes_;
};

}  // namespace pyrank::rules
