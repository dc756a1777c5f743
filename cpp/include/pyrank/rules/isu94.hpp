// The International Skating Union's majority rule, in force at the 1994 Olympics. Counts and sums
// are divided by the number of judges who ranked the item, which has no effect on complete ballots.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/item_rank_histogram.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

class Isu94 {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    criteria_.resize(ballots.get_item_count());
    for (int item = 0; item < ballots.get_item_count(); ++item) {
      histogram_.load_item(ballots, ballots.get_ranks(), item);
      criteria_[item] = compute_criteria();
    }
    ranking.refine_ascending([&](int item) { return criteria_[item].majority_rank; });
    ranking.refine_descending([&](int item) { return criteria_[item].majority_fraction; });
    ranking.refine_ascending([&](int item) { return criteria_[item].majority_mean_rank; });
    ranking.refine_ascending([&](int item) { return criteria_[item].mean_rank; });
  }

 private:
  struct Criteria {
    double majority_rank;       ///< The best rank that a majority gives or exceeds.
    double majority_fraction;   ///< The fraction of judges in that majority.
    double majority_mean_rank;  ///< The mean of their ranks.
    double mean_rank;
  };

  [[nodiscard]] Criteria compute_criteria() const {
    const double majority_rank = histogram_.find_quantile_rank(histogram_.get_majority_weight());
    double majority_weight = 0;
    double majority_rank_sum = 0;
    double rank_sum = 0;
    for (const auto& [rank, weight] : histogram_.get_entries()) {
      rank_sum += weight * rank;
      if (rank <= majority_rank || are_tied(rank, majority_rank)) {
        majority_weight += weight;
        majority_rank_sum = rank_sum;
      }
    }
    const double total_weight = histogram_.get_total_weight();
    return {.majority_rank = majority_rank,
            .majority_fraction = majority_weight / total_weight,
            .majority_mean_rank = majority_rank_sum / majority_weight,
            .mean_rank = rank_sum / total_weight};
  }

  ItemRankHistogram histogram_;
  std::vector<Criteria> criteria_;
};

}  // namespace pyrank::rules
