// Copeland: an item's number of majority wins minus its number of majority losses.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

struct Copeland {
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) const {
    const Matrix& wins = ballots.get_wins();
    ranking.refine_descending([&](int item) {
      const auto margins = wins.row(item).array() - wins.col(item).transpose().array();
      return (margins > 0).count() - (margins < 0).count();
    });
  }
};

}  // namespace pyrank::rules
