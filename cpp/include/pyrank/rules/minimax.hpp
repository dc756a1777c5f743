// Minimax (Simpson and Kramer): an item's largest margin of defeat, or 0 if it is unbeaten.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

struct Minimax {
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) const {
    const Matrix& wins = ballots.get_wins();
    ranking.refine_ascending(
        [&](int item) { return (wins.col(item).transpose() - wins.row(item)).maxCoeff(); });
  }
};

}  // namespace pyrank::rules
