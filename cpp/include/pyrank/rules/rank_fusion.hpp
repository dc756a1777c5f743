// Reciprocal rank fusion: an item scores 1 / (rank_offset + rank) on each ballot that ranks it.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

class RankFusion {
 public:
  static constexpr double default_rank_offset = 60;

  explicit RankFusion(double rank_offset = default_rank_offset) : rank_offset_(rank_offset) {
    if (!(rank_offset >= 0))
      throw std::invalid_argument("rank_offset must be non-negative; got " +
                                  std::to_string(rank_offset));
  }

  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    scores_.assign(ballots.get_item_count(), 0);
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      for (int item = 0; item < ballots.get_item_count(); ++item) {
        const double rank = ballots.get_ranks()(ballot, item);
        if (!std::isnan(rank)) scores_[item] += ballots.get_weight(ballot) / (rank_offset_ + rank);
      }
    }
    ranking.refine_descending([&](int item) { return scores_[item]; });
  }

 private:
  double rank_offset_;
  std::vector<double> scores_;
};

}  // namespace pyrank::rules
