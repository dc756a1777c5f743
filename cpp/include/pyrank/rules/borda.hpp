// Borda: the fraction of an item's pairwise comparisons that it wins, over all ballots. A tie
// counts as half a win.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

class Borda {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const int item_count = ballots.get_item_count();
    if (ballots.has_permutations() && ballots.has_cheap_wins() && item_count > 1) {
      const Matrix& wins = ballots.get_wins();
      const double comparison_count = (wins(0, 1) + wins(1, 0)) * (item_count - 1);
      ranking.refine_descending([&](int item) {
        return comparison_count > 0 ? wins.row(item).sum() / comparison_count : 0.5;
      });
      return;
    }
    const RankMap midranks = ballots.get_midranks();
    win_counts_.assign(item_count, 0);
    comparison_counts_.assign(item_count, 0);
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      const double weight = ballots.get_weight(ballot);
      const double last_rank = ballots.get_observed_count(ballot);
      const double* ranks = midranks.row(ballot).data();
      for (int item = 0; item < item_count; ++item) {
        const bool is_observed = !std::isnan(ranks[item]);
        win_counts_[item] += is_observed ? weight * (last_rank - ranks[item]) : 0;
        comparison_counts_[item] += is_observed ? weight * (last_rank - 1) : 0;
      }
    }
    ranking.refine_descending([&](int item) {
      return comparison_counts_[item] > 0 ? win_counts_[item] / comparison_counts_[item] : 0.5;
    });
  }

 private:
  std::vector<double> win_counts_;
  std::vector<double> comparison_counts_;
};

}  // namespace pyrank::rules
