// The International Skating Union's one-by-one rule, adopted in 1998. Counts are divided by the
// number of comparisons made, which has no effect on complete ballots.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

class Isu98 {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const Matrix& wins = ballots.get_wins();
    if (ballots.is_complete()) {
      wins_or_ties_ = ballots.get_total_weight() - wins.transpose().array();
    } else {
      ballots.sum_pair_terms(
          ballots.get_ranks(), wins_or_ties_,
          [](double rank, double other_rank) { return rank <= other_rank ? 1.0 : 0.0; });
    }
    wins_or_ties_.diagonal().setZero();
    const auto get_support = [&](int item) { return wins_or_ties_.row(item).array(); };
    const auto get_losses = [&](int item) { return wins.col(item).transpose().array(); };
    ranking.refine_descending([&](int item) {
      const auto is_compared = get_support(item) + get_losses(item) > 0;
      const auto is_unbeaten = wins.row(item).array() >= get_losses(item);
      return compute_fraction((is_compared && is_unbeaten).count(), is_compared.count());
    });
    ranking.refine_descending([&](int item) {
      return compute_fraction(get_support(item).sum(),
                              (get_support(item) + get_losses(item)).sum());
    });
  }

 private:
  template <class Number>
  static double compute_fraction(Number count, Number total) {
    return total > 0 ? static_cast<double>(count) / static_cast<double>(total) : 0.5;
  }

  Matrix wins_or_ties_;  ///< [s, t] is the number of judges who rank s ahead of t or tied with it.
};

}  // namespace pyrank::rules
