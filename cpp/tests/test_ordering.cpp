#include <doctest/doctest.h>

#include <map>
#include <pyrank/ordering/drawer.hpp>
#include <pyrank/ordering/listing.hpp>
#include <set>

using namespace pyrank;
using namespace pyrank::ordering;

namespace {

/// The pairwise win counts of `judge_count` uniformly random orders.
Table<int> sample_win_counts(int item_count, int judge_count, Rng& rng) {
  Table<int> counts = Table<int>::Zero(item_count, item_count);
  Order order = make_identity_order(item_count);
  for (int judge = 0; judge < judge_count; ++judge) {
    rng.shuffle(order);
    for (int position = 0; position < item_count; ++position)
      for (int later = position + 1; later < item_count; ++later)
        ++counts(order[position], order[later]);
  }
  return counts;
}

/// Scales the margins of up to 16 judges to [−1, 1], without rounding.
Matrix compute_margins(const Table<int>& counts) {
  return (counts - counts.transpose()).cast<double>() / 16;
}

std::set<Order> find_optima_by_brute_force(const Problem& problem) {
  std::map<double, std::set<Order>> orders_by_cost;
  Order order = make_identity_order(problem.size());
  do {
    orders_by_cost[problem.compute_cost(order)].insert(order);
  } while (std::ranges::next_permutation(order).found);
  return orders_by_cost.begin()->second;
}

std::set<Order> list_optima(const Matrix& margins) {
  Control control;
  Listing listing(margins, control);
  std::set<Order> orders;
  while (const auto order = listing.next(control)) {
    const bool is_new = orders.insert(*order).second;
    REQUIRE(is_new);
  }
  return orders;
}

/// Pearson's statistic for the uniformity of `sample_order()` over `optima`, as a z-score.
template <class SampleOrder>
double compute_chi_square_z_score(const std::set<Order>& optima, int expected_count,
                                  SampleOrder sample_order) {
  const auto optimum_count = static_cast<double>(optima.size());
  std::map<Order, int> counts;
  for (int i = 0; i < expected_count * optimum_count; ++i) ++counts[sample_order()];
  double statistic = 0;
  for (const Order& order : optima)
    statistic += std::pow(counts[order] - expected_count, 2) / expected_count;
  REQUIRE(counts.size() == optima.size());
  return (statistic - (optimum_count - 1)) / std::sqrt(2 * optimum_count);
}

}  // namespace

TEST_CASE("Listing matches brute force, and OptimumDrawer is uniform over the same orders") {
  Rng rng(1);
  Control control;
  OptimumDrawer sampler;
  for (int trial = 0; trial < 60; ++trial) {
    const Table<int> counts = sample_win_counts(1 + trial % 6, trial % 7, rng);
    const auto optima = find_optima_by_brute_force(Problem(compute_margins(counts)));
    const auto sample_order = [&] { return sampler.draw(counts, rng, control); };
    CHECK(list_optima(compute_margins(counts)) == optima);
    CHECK(compute_chi_square_z_score(optima, 40, sample_order) < 5);
  }
}

TEST_CASE("OptimumDrawer is uniform when solving with shuffled labels is not") {
  constexpr int item_count = 5;
  Rng rng(2);
  Control control;
  OptimumDrawer sampler;
  Table<int> counts = Table<int>::Zero(item_count, item_count);
  for (int item = 0; item < 3; ++item) counts(item, item + 1) = 1;  // Item 4 is unconstrained.
  const Matrix margins = compute_margins(counts);
  const auto optima = list_optima(margins);
  const auto sample_order = [&] { return sampler.draw(counts, rng, control); };
  const auto solve_with_shuffled_labels = [&] {
    Order labels = make_identity_order(item_count);
    rng.shuffle(labels);
    const Problem problem(margins, labels);
    return map_to_items(solve(problem.get_margins(), false, control).order, labels);
  };
  CHECK(optima.size() == 5);
  CHECK(compute_chi_square_z_score(optima, 400, sample_order) < 4);
  CHECK(compute_chi_square_z_score(optima, 400, solve_with_shuffled_labels) > 10);
}

TEST_CASE("OptimumDrawer is uniform when a block requires the relaxation") {
  Rng rng(3);
  Control control;
  OptimumDrawer sampler;
  int tested_count = 0;
  while (tested_count < 3) {
    const Table<int> counts = sample_win_counts(27, 9, rng);
    const auto optima = list_optima(compute_margins(counts));
    if (optima.size() < 4 || optima.size() > 20) continue;
    const auto sample_order = [&] { return sampler.draw(counts, rng, control); };
    CHECK(compute_chi_square_z_score(optima, 25, sample_order) < 4);
    ++tested_count;
  }
}

TEST_CASE("OptimumDrawer returns an optimum when a block is too large to count its optima") {
  Rng rng(4);
  Control control;
  for (const int item_count : {40, 70}) {
    Table<int> counts = Table<int>::Zero(item_count, item_count);
    counts.topLeftCorner(12, 12) = sample_win_counts(12, 5, rng);
    const Problem problem(compute_margins(counts));
    const Order order = OptimumDrawer().draw(counts, rng, control);
    const Order optimum = solve(problem.get_margins(), false, control).order;
    CHECK(std::ranges::is_permutation(order, make_identity_order(item_count)));
    CHECK(problem.compute_cost(order) == problem.compute_cost(optimum));
  }
}

TEST_CASE("Relaxation bounds are valid, and BranchAndBound is optimal without local search") {
  constexpr int item_count = 6;
  const Order reference = make_identity_order(item_count);
  Rng rng(5);
  Control control;
  for (int trial = 0; trial < 40; ++trial) {
    const Matrix counts =
        Matrix::NullaryExpr(item_count, item_count, [&] { return std::exp(3 * rng.normal()); });
    const Problem problem(counts - counts.transpose());
    const double optimal_cost = problem.compute_cost(*find_optima_by_brute_force(problem).begin());

    Relaxation relaxation(problem, reference, control);
    for (int round = 0; round < 30; ++round)
      CHECK(relaxation.tighten_bound(optimal_cost, control) <= optimal_cost);

    double best_cost = problem.compute_cost(reference);
    BranchAndBound tree(problem, reference, control);
    while (!tree.is_exhausted()) {
      const auto& candidate = tree.run_step(best_cost * (1 - 1e-9), control);
      if (candidate) best_cost = std::min(best_cost, problem.compute_cost(*candidate));
    }
    CHECK(best_cost == doctest::Approx(optimal_cost).epsilon(1e-9));
  }
}

TEST_CASE("Problem finds a common unit only when the margins are commensurable") {
  const auto make_cycle = [](double a, double b, double c) {
    return Problem(Matrix{{0, a, -c}, {-a, 0, b}, {c, -b, 0}});
  };
  const Problem tenths = make_cycle(0.3, 0.1 + 0.7, 1.1);
  const Problem large_integers = make_cycle(1e12, 1e12, 1e12 + 1);
  const Problem irrationals = make_cycle(1, std::sqrt(2), std::sqrt(3));
  CHECK(tenths.get_improvement_threshold(1) == doctest::Approx(0.9).epsilon(1e-3));
  CHECK(large_integers.get_improvement_threshold(10) == doctest::Approx(9).epsilon(1e-2));
  CHECK(irrationals.get_improvement_threshold(1) == doctest::Approx(1).epsilon(1e-9));
}
