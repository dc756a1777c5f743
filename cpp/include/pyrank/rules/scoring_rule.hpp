// A positional scoring rule: each ballot gives `points[0]` to its first item, `points[1]` to its
// second, and so on. Tied items share the mean of the points that they span. Plurality is {1}.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

/// An item's `points` relative to `chance_points`, which it would expect from random ballots on the
/// same items. It corrects for items that were seen by different numbers of judges.
inline double compute_relative_points(double points, double chance_points) {
  return chance_points > 0 ? points / chance_points : 1;
}

class ScoringRule {
 public:
  /// Ranks beyond the end of `points` score 0.
  explicit ScoringRule(std::vector<double> points) : points_(std::move(points)) {
    if (!std::ranges::all_of(points_, [](double value) { return std::isfinite(value); }))
      throw std::invalid_argument("every value of points must be finite");
  }

  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const int item_count = ballots.get_item_count();
    // The span of an unnormalized tie can approach twice the item count.
    if (std::ssize(points_) < 2 * item_count) points_.resize(2 * item_count);
    if (ballots.has_permutations()) {
      const RankMap& ranks = ballots.get_ranks();
      ranking.refine_descending([&](int item) {
        double score = 0;
        for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot)
          score += ballots.get_weight(ballot) * points_[static_cast<int>(ranks(ballot, item)) - 1];
        return score;
      });
      return;
    }
    const double min_points = *std::min_element(points_.begin(), points_.begin() + item_count);
    sum_excess_points(ballots, min_points);
    const double total_weight = ballots.get_total_weight();
    const double mean_excess = total_weight * compute_mean_excess(0, item_count);
    ranking.refine_descending([&](int item) {
      double excess = excess_points_[item];
      if (!ballots.is_complete() && is_observed_[item])
        excess = mean_excess * compute_relative_points(excess, chance_points_[item]);
      return total_weight * min_points + excess;
    });
  }

 private:
  /// Sums each item's points above `min_points`, over the ballots that rank at least two items.
  void sum_excess_points(BallotView& ballots, double min_points) {
    const int item_count = ballots.get_item_count();
    cumulative_excess_.assign(1, 0);
    for (const double points : points_)
      cumulative_excess_.push_back(cumulative_excess_.back() + (points - min_points));
    excess_points_.assign(item_count, 0);
    chance_points_.assign(item_count, 0);
    is_observed_.assign(item_count, false);
    const RankMap midranks = ballots.get_midranks();
    for (int ballot = 0; ballot < ballots.get_ballot_count(); ++ballot) {
      const int observed_count = ballots.get_observed_count(ballot);
      if (observed_count < 2) continue;
      const double weight = ballots.get_weight(ballot);
      const double chance_points = weight * compute_mean_excess(0, observed_count);
      for (int item = 0; item < item_count; ++item) {
        const double rank = ballots.get_ranks()(ballot, item);
        if (std::isnan(rank)) continue;
        const int tie_size = static_cast<int>(2 * (midranks(ballot, item) - rank)) + 1;
        excess_points_[item] += weight * compute_mean_excess(static_cast<int>(rank) - 1, tie_size);
        chance_points_[item] += chance_points;
        is_observed_[item] = true;
      }
    }
  }

  [[nodiscard]] double compute_mean_excess(int first_position, int count) const {
    return (cumulative_excess_[first_position + count] - cumulative_excess_[first_position]) /
           count;
  }

  std::vector<double> points_;
  std::vector<double> cumulative_excess_;  ///< By number of positions.
  std::vector<double> excess_points_;
  std::vector<double> chance_points_;
  std::vector<char> is_observed_;
};

}  // namespace pyrank::rules
