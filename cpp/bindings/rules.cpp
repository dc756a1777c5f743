#include <pyrank/rules/likelihood_costs.hpp>
#include <pyrank/rules/registry.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::rules;

namespace {

using RankTable = TableView<double>;

/// Returns each item's 1-based rank under `rule`, its score on the last criterion, and whether the
/// result is approximate.
auto compute_ranks_and_scores(const Rule& rule, const RankTable& ranks, const Vector& counts,
                              const std::optional<Matrix>& wins = {}) {
  Control control = make_interruptible_control();
  BallotView ballots(control);
  ballots.set_ballots(ranks, counts);
  if (wins) ballots.set_wins(*wins);
  const WeakOrderBuilder ranking = apply_rule(rule, ballots);
  std::vector<int> item_ranks = ranking.get_positions();
  for (int& rank : item_ranks) ++rank;
  return std::tuple(item_ranks, ranking.get_scores(), ranking.is_approximate());
}

}  // namespace

void bind_rules(py::module_& module) {
  module.def(
      "apply_rule",
      [](const std::string& name, const RankTable& ranks, const Vector& counts,
         const std::optional<Matrix>& wins) {
        const auto registry = make_registry();
        if (!registry.contains(name)) throw std::out_of_range("unknown rule name '" + name + "'");
        return compute_ranks_and_scores(registry.at(name), ranks, counts, wins);
      },
      "name"_a, "ranks"_a, "counts"_a, "wins"_a, WithoutGil());
  module.def(
      "apply_rank_fusion",
      [](double rank_offset, const RankTable& ranks, const Vector& counts) {
        return compute_ranks_and_scores(RankFusion(rank_offset), ranks, counts);
      },
      "rank_offset"_a, "ranks"_a, "counts"_a, WithoutGil());
  module.def(
      "apply_scoring_rule",
      [](const std::vector<double>& points, const RankTable& ranks, const Vector& counts) {
        return compute_ranks_and_scores(ScoringRule(points), ranks, counts);
      },
      "points"_a, "ranks"_a, "counts"_a, WithoutGil());
  module.def(
      "compute_likelihood_costs",
      [](const RankTable& ranks, const Vector& counts, double alpha, double beta) {
        Control control = make_interruptible_control();
        BallotView ballots(control);
        ballots.set_ballots(ranks, counts);
        Matrix costs;
        compute_likelihood_costs(ballots, alpha, beta, costs);
        return costs;
      },
      "ranks"_a, "counts"_a, "alpha"_a, "beta"_a, WithoutGil());
}
