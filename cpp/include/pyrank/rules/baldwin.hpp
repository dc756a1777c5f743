// Baldwin: eliminate the item with the lowest Borda score among those that remain.
#pragma once

#include <pyrank/rules/elimination.hpp>

namespace pyrank::rules {

/// Each item's summed margin over the remaining items. It is twice the amount by which its Borda
/// score among them exceeds the mean.
class MarginTally {
 public:
  static constexpr bool is_zero_score_inert = false;

  void reset(const BallotView& ballots) {
    was_remaining_.assign(ballots.get_item_count(), false);
    margin_sums_.assign(ballots.get_item_count(), 0);
  }

  const std::vector<double>& compute_scores(BallotView& ballots, const ItemFlags& is_remaining) {
    const Matrix& wins = ballots.get_wins();
    const int item_count = ballots.get_item_count();
    for (int opponent = 0; opponent < item_count; ++opponent) {
      const int change = is_remaining[opponent] - was_remaining_[opponent];
      if (change == 0) continue;
      for (int item = 0; item < item_count; ++item)
        margin_sums_[item] += change * (wins(item, opponent) - wins(opponent, item));
      ballots.record_work(item_count);
    }
    was_remaining_ = is_remaining;
    return margin_sums_;
  }

 private:
  std::vector<double> margin_sums_;
  ItemFlags was_remaining_;
};

using Baldwin = Elimination<MarginTally>;

}  // namespace pyrank::rules
