// The distribution of one item's ranks, for the rules that are based on a median.
#pragma once

#include <pyrank/rules/ballot_view.hpp>

namespace pyrank::rules {

class ItemRankHistogram {
 public:
  struct WeightedRank {
    double rank;
    double weight;  ///< The number of judges.
  };

  /// Loads column `item` of `ranks` in increasing order, with each rank rescaled to all items. An
  /// item that no ballot ranks gets a single entry at the middle rank.
  void load_item(BallotView& ballots, const RankMap& ranks, int item) {
    entries_.clear();
    total_weight_ = 0;
    const std::int64_t ballot_count = ballots.get_ballot_count();
    const std::int64_t length_count = ballots.is_complete() ? 1 : ballots.get_item_count();
    if (length_count * ballots.get_item_count() <= max_bins_per_ballot * ballot_count)
      load_binned(ballots, ranks, item, length_count);
    else
      load_unbinned(ballots, ranks, item);
    if (!std::ranges::is_sorted(entries_, {}, &WeightedRank::rank))
      std::ranges::sort(entries_, {}, &WeightedRank::rank);
    if (total_weight_ == 0) add_entry((ballots.get_item_count() + 1) / 2.0, 1);
    ballots.record_work(work_per_ballot * ballot_count);
  }

  [[nodiscard]] const std::vector<WeightedRank>& get_entries() const { return entries_; }
  [[nodiscard]] double get_total_weight() const { return total_weight_; }
  /// The smallest number of judges that is a strict majority.
  [[nodiscard]] double get_majority_weight() const { return std::floor(total_weight_ / 2) + 1; }

  /// The smallest rank at which the cumulative weight is at least `required_weight`.
  [[nodiscard]] double find_quantile_rank(double required_weight) const {
    for (const auto& [rank, weight] : entries_) {
      required_weight -= weight;
      if (required_weight <= 0) return rank;
    }
    return entries_.back().rank;
  }

 private:
  static constexpr int max_bins_per_ballot = 4;
  static constexpr int work_per_ballot = 10;

  /// Ranks are multiples of ½, so many ballots of `length_count` distinct lengths fill few bins.
  void load_binned(const BallotView& ballots, const RankMap& ranks, int item,
                   std::int64_t length_count) {
    const int item_count = ballots.get_item_count();
    // The midrank of an unnormalized tie can approach 1.5 × item_count.
    bins_.setZero(length_count, 3 * item_count);
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      const double rank = ranks(ballot, item);
      if (std::isnan(rank)) continue;
      const int missing_count = item_count - ballots.get_observed_count(ballot);
      bins_(missing_count, static_cast<int>(2 * rank)) += ballots.get_weight(ballot);
    }
    for (int missing_count = 0; missing_count < length_count; ++missing_count) {
      const double scale = ballots.get_rank_scale(item_count - missing_count);
      for (int doubled_rank = 2; doubled_rank <= 2 * item_count; ++doubled_rank) {
        const double weight = bins_(missing_count, doubled_rank);
        if (weight > 0) add_entry(doubled_rank / 2.0 * scale, weight);
      }
    }
  }

  void load_unbinned(const BallotView& ballots, const RankMap& ranks, int item) {
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      const double rank = ranks(ballot, item);
      if (std::isnan(rank)) continue;
      add_entry(rank * ballots.get_rank_scale(ballots.get_observed_count(ballot)),
                ballots.get_weight(ballot));
    }
  }

  void add_entry(double rank, double weight) {
    entries_.push_back({.rank = rank, .weight = weight});
    total_weight_ += weight;
  }

  std::vector<WeightedRank> entries_;
  Matrix bins_;  ///< Weights by the ballot's number of missing items, and by twice the rank.
  double total_weight_ = 0;
};

}  // namespace pyrank::rules
