// Black: the Condorcet winner, if there is one, and then the other items in Borda's order.
#pragma once

#include <pyrank/rules/borda.hpp>

namespace pyrank::rules {

class Black {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const int winner = ballots.get_condorcet_winner();
    ranking.refine_descending([&](int item) { return item == winner; });
    borda_(ballots, ranking);
  }

 private:
  Borda borda_;
};

}  // namespace pyrank::rules
