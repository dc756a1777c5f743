// Median rank. With an even number of judges, it is the mean of the two middle ranks.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/item_rank_histogram.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

class MedianRank {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    ranking.refine_ascending([&](int item) {
      histogram_.load_item(ballots, ballots.get_midranks(), item);
      const double lower_median = histogram_.find_quantile_rank(histogram_.get_total_weight() / 2);
      const double upper_median = histogram_.find_quantile_rank(histogram_.get_majority_weight());
      return (lower_median + upper_median) / 2;
    });
  }

 private:
  ItemRankHistogram histogram_;
};

}  // namespace pyrank::rules
