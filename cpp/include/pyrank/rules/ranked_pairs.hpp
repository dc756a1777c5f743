// Ranked pairs: lock majorities by decreasing margin, except those that would close a cycle.
// Majorities with equal margins are processed together, and all those that jointly close a cycle
// are skipped. The rule therefore needs no tie-breaking order, and does not depend on item labels.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/transitive_closure.hpp>
#include <pyrank/rules/weak_order_builder.hpp>
#include <span>

namespace pyrank::rules {

class RankedPairs {
 public:
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    collect_majorities(ballots.get_wins());
    locked_.reset(ballots.get_item_count());
    tentative_.reset(ballots.get_item_count());
    auto end = majorities_.begin();
    for (auto begin = end; begin != majorities_.end(); begin = end) {
      while (end != majorities_.end() && end->margin == begin->margin) ++end;
      lock_majorities({begin, end}, ballots);
    }
    ranking.rank_by_dominance([&](int item, int other_item) {
      return item != other_item && locked_.has_path(item, other_item);
    });
  }

 private:
  struct Majority {
    double margin;
    int winner;
    int loser;
  };

  void collect_majorities(const Matrix& wins) {
    majorities_.clear();
    for (int winner = 0; winner < wins.rows(); ++winner)
      for (int loser = 0; loser < wins.rows(); ++loser)
        if (wins(winner, loser) > wins(loser, winner))
          majorities_.push_back({wins(winner, loser) - wins(loser, winner), winner, loser});
    std::ranges::sort(majorities_, std::greater(), &Majority::margin);
  }

  /// `majorities` have equal margins. `tentative_` equals `locked_` before and after the call.
  void lock_majorities(std::span<Majority> majorities, BallotView& ballots) {
    const auto is_contradicted = [&](const Majority& majority) {
      return locked_.has_path(majority.loser, majority.winner);
    };
    const auto removed = std::ranges::remove_if(majorities, is_contradicted);
    majorities = majorities.first(majorities.size() - removed.size());
    for (const Majority& majority : majorities) {
      tentative_.add_arc(majority.winner, majority.loser);
      ballots.record_work(ballots.get_item_count());
    }
    bool has_cycle = false;
    for (const Majority& majority : majorities) {
      if (tentative_.has_path(majority.loser, majority.winner)) {
        has_cycle = true;
      } else {
        locked_.add_arc(majority.winner, majority.loser);
        ballots.record_work(ballots.get_item_count());
      }
    }
    if (has_cycle) tentative_ = locked_;
  }

  std::vector<Majority> majorities_;
  TransitiveClosure locked_;
  TransitiveClosure tentative_;
};

}  // namespace pyrank::rules
