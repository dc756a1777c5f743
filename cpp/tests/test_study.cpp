#include <doctest/doctest.h>

#include <pyrank/study/exact_bayes_rule.hpp>
#include <pyrank/study/generators/careless.hpp>
#include <pyrank/study/generators/colluding.hpp>
#include <pyrank/study/generators/mallows.hpp>
#include <pyrank/study/generators/mixture.hpp>
#include <pyrank/study/generators/single_peaked.hpp>
#include <pyrank/study/generators/sparse_assignment.hpp>
#include <pyrank/study/generators/truncated.hpp>
#include <pyrank/study/generators/urn.hpp>
#include <pyrank/study/simulation.hpp>

using namespace pyrank;
using namespace pyrank::study;

TEST_CASE("Rule results are invariant to the reuse of buffers between profiles") {
  Control control;
  Rng rng(0);
  for (const auto& entry : rules::make_registry()) {
    // Not a structured binding, which CAPTURE's lambda cannot refer to on every compiler.
    const std::string& name = entry.first;
    const rules::Rule& reused_rule = entry.second;
    CAPTURE(name);
    rules::BallotView reused_view(control);
    rules::WeakOrderBuilder reused_ranking;
    for (int trial = 0; trial < 40; ++trial) {
      const int item_count = 1 + rng.uniform_int(trial % 10 == 0 ? 70 : 6);
      const int ballot_count = 1 + rng.uniform_int(5);
      const bool has_missing_items = trial % 2 == 1;
      const Matrix ranks = Matrix::NullaryExpr(ballot_count, item_count, [&] {
        const bool is_missing = rng.uniform_int(4) == 0 && has_missing_items;
        return is_missing ? std::nan("") : 1.0 + rng.uniform_int(item_count);
      });
      const Vector counts =
          Vector::NullaryExpr(ballot_count, [&] { return 1.0 + rng.uniform_int(3); });
      reused_view.set_ballots(ranks, counts);
      reused_ranking.reset(item_count);
      reused_rule(reused_view, reused_ranking);

      const rules::Rule new_rule = rules::make_registry().at(name);
      rules::BallotView new_view(control);
      new_view.set_ballots(ranks, counts);
      const rules::WeakOrderBuilder expected = rules::apply_rule(new_rule, new_view);
      CHECK(reused_ranking.get_positions() == expected.get_positions());
    }
  }
}

TEST_CASE("SubsetLattice samples the optimal orders uniformly") {
  constexpr int item_count = 4;
  constexpr int optimum_count = 4;
  constexpr int expected_count = 2000;
  Matrix costs = Matrix::Zero(item_count, item_count);  // Item 3 is unconstrained.
  costs(0, 1) = 1;
  costs(1, 2) = 1;
  SubsetLattice lattice(item_count);
  lattice.set_pair_costs(costs);
  Rng rng(0);
  Order order;
  std::map<Order, int> counts;
  for (int i = 0; i < optimum_count * expected_count; ++i) {
    lattice.sample_optimal_order(rng, order);
    ++counts[order];
  }
  CHECK(counts.size() == optimum_count);
  for (const auto& [optimum, count] : counts) CHECK(std::abs(count - expected_count) < 160);
}

TEST_CASE("Simulation sums are invariant to the partition of the replicates") {
  constexpr int judge_count = 4;
  constexpr std::uint64_t seed = 1;
  const Params params(0.5, 0.1, 0.4);
  const std::vector<LossSpec> loss_specs{
      {"overtaking", {1, 1}}, {"overtaking", {2, 0}}, {"top", {2}}, {"all_or_nothing", {}}};
  Control control;
  for (const int item_count : {1, 2, 5}) {
    const BallotGenerator mallows{MallowsGenerator(item_count, params, control)};
    const BallotGenerator generator =
        make_colluding_generator(make_careless_generator(mallows, 0.3), 0.3);
    const Matrix bias_costs = compute_bias_costs(item_count, judge_count, params, control);
    const RuleAdapter bayes_rule{
        .select_orders = ExactBayesRule(params[Alpha], params[Beta], bias_costs, loss_specs),
        .is_loss_specific = true};
    const std::vector rule_adapters{bayes_rule, make_kemeny_rule(),
                                    make_maximum_likelihood_rule(params[Alpha], params[Beta]),
                                    adapt_rule(rules::Borda())};
    std::vector<LossAdapter> losses;
    for (const LossSpec& spec : loss_specs) losses.push_back(make_native_loss(spec, item_count));

    Simulation simulation(item_count, judge_count, generator, rule_adapters, losses);
    const Matrix second_chunk = simulation.run_replicates(seed, 30, 70, control);
    const Matrix first_chunk = simulation.run_replicates(seed, 0, 30, control);
    CHECK(simulation.run_replicates(seed, 0, 100, control) == first_chunk + second_chunk);
  }
}

TEST_CASE("The tabulated Mallows generator draws the same ballots as repeated insertion") {
  Control control;
  for (const int item_count : {3, 4, 5, 6}) {
    for (const double alpha : {1e-6, 0.5, 100.0}) {
      const Params params(alpha, 0, 0);
      const auto sample_ranks = [&](const BallotGenerator& generator) {
        return sample_profile(generator, make_identity_order(item_count), 300, Rng(0)).ranks;
      };
      CHECK(sample_ranks(make_mallows_generator(item_count, params, control)) ==
            sample_ranks({MallowsGenerator(item_count, params, control)}));
    }
  }
}

TEST_CASE("Every rule accepts the ballots of nested generators") {
  std::vector<RuleAdapter> rule_adapters;
  for (const auto& entry : make_native_rules()) rule_adapters.push_back(entry.second);
  const std::vector metrics{make_native_metrics().at("ties"), make_agreement_metric(0)};
  Control control;
  for (const int item_count : {1, 2, 4}) {
    for (const int judge_count : {1, 3, 600}) {
      const BallotGenerator urn{UrnGenerator(item_count, 0.1)};
      const BallotGenerator single_peaked{SinglePeakedGenerator(item_count, true)};
      const BallotGenerator mixture = make_mixture_generator(
          {urn, make_truncated_generator(urn, 1), make_sparse_generator(single_peaked, 2)},
          Vector::Ones(3), false);
      for (const BallotGenerator& generator : {urn, mixture}) {
        Simulation simulation(item_count, judge_count, generator, rule_adapters, {}, metrics,
                              false);
        const Matrix sums = simulation.run_replicates(0, 0, 3, control);
        const auto agreement_column = sums.cols() - Simulation::MetricColumnCount;
        CHECK(sums(0, agreement_column) == 3);
      }
    }
  }
}
