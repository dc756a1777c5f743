// Without bias, −log Pr(ballots | order) is a constant plus Σ costs(t, s) over s ahead of t, where
//
//     costs(s, t) = Σ α + β (x[t] − x[s] − 1)    over the ballots x that rank s ahead of t.
//
// The maximum likelihood order therefore solves a linear ordering problem. At β = 0 it is Kemeny's.
#pragma once

#include <pyrank/rules/ballot_view.hpp>

namespace pyrank::rules {

/// Tied items take their midrank, which averages the log-likelihood over their orders.
inline void compute_likelihood_costs(BallotView& ballots, double alpha, double beta,
                                     Matrix& costs) {
  ballots.sum_pair_terms(ballots.get_midranks(), costs, [](double rank, double other_rank) {
    return rank < other_rank ? other_rank - rank - 1 : 0.0;
  });
  costs = alpha * ballots.get_wins() + beta * costs;
}

}  // namespace pyrank::rules
