// Schulze: s beats t if the strongest path of majorities from s to t is stronger than every path
// from t to s. The strength of a path is its smallest margin.
#pragma once

#include <pyrank/rules/ballot_view.hpp>
#include <pyrank/rules/weak_order_builder.hpp>

namespace pyrank::rules {

class Schulze {
 public:
  /// The Floyd–Warshall algorithm for widest paths.
  void operator()(BallotView& ballots, WeakOrderBuilder& ranking) {
    const int item_count = ballots.get_item_count();
    const Matrix& wins = ballots.get_wins();
    strengths_ = (wins - wins.transpose()).cwiseMax(0);
    for (int pivot = 0; pivot < item_count; ++pivot) {
      for (int source = 0; source < item_count; ++source)
        if (source != pivot && strengths_(source, pivot) > 0)
          relax_paths(strengths_.row(source).data(), strengths_(source, pivot),
                      strengths_.row(pivot).data(), item_count);
      ballots.record_work(strengths_.size());
    }
    ranking.rank_by_dominance([&](int item, int other_item) {
      return strengths_(item, other_item) > strengths_(other_item, item);
    });
  }

 private:
  /// Updates the paths from one source with those through a pivot.
  PYRANK_TARGET_CLONES static void relax_paths(double* source_strengths, double strength_to_pivot,
                                               const double* pivot_strengths, int item_count) {
    for (int target = 0; target < item_count; ++target)
      source_strengths[target] =
          std::max(source_strengths[target], std::min(strength_to_pivot, pivot_strengths[target]));
  }

  Matrix strengths_;
};

}  // namespace pyrank::rules
