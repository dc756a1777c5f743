// Nanson: eliminate every item whose Borda score is strictly below the mean of those that remain.
// Items that leave in the same round are ordered by their scores in it.
#pragma once

#include <pyrank/rules/baldwin.hpp>

namespace pyrank::rules {

class Nanson {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const int item_count = ballots.get_item_count();
    tally_.reset(ballots);
    is_remaining_.assign(item_count, true);
    survived_rounds_.assign(item_count, 0);
    final_scores_.resize(item_count);
    for (bool has_eliminated = true; has_eliminated;) {
      has_eliminated = false;
      const std::vector<double>& scores = tally_.compute_scores(ballots, is_remaining_);
      for (int item = 0; item < item_count; ++item) {
        if (!is_remaining_[item]) continue;
        final_scores_[item] = scores[item];
        is_remaining_[item] = scores[item] >= 0;
        if (is_remaining_[item])
          ++survived_rounds_[item];
        else
          has_eliminated = true;
      }
    }
    ranking.refine_descending([&](int item) { return survived_rounds_[item]; });
    ranking.refine_descending([&](int item) { return final_scores_[item]; });
  }

 private:
  MarginTally tally_;
  ItemFlags is_remaining_;
  std::vector<int> survived_rounds_;
  std::vector<double> final_scores_;
};

}  // namespace pyrank::rules
