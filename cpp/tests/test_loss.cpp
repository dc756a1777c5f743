#include <doctest/doctest.h>

#include <pyrank/core/random.hpp>
#include <pyrank/loss/loss.hpp>

using namespace pyrank;

namespace {

/// Each draw sorts the items by index plus normal noise.
PositionDraws sample_draws(int draw_count, int item_count, double noise_sd, Rng& rng) {
  PositionDraws draws(draw_count, item_count);
  for (int draw = 0; draw < draw_count; ++draw) {
    const Vector keys =
        Vector::NullaryExpr(item_count, [&](auto item) { return item + noise_sd * rng.normal(); });
    const Order order = argsort_by_key(item_count, [&](int item) { return keys[item]; });
    std::ranges::copy(invert_permutation(order), draws.row(draw).data());
  }
  return draws;
}

}  // namespace

TEST_CASE("Loss::minimize_expected_loss matches brute force under precedence groups") {
  struct LossCase {
    std::string_view name;
    std::vector<double> parameters;
  };
  const LossCase cases[] = {{"overtaking", {0, 1}}, {"overtaking", {0.5, 0}},
                            {"overtaking", {1, 1}}, {"overtaking", {3, 2}},
                            {"top", {2}},           {"all_or_nothing", {}}};
  Rng rng(1);
  Control control;
  for (int trial = 0; trial < 120; ++trial) {
    const LossCase& loss_case = cases[trial % std::size(cases)];
    const int item_count = 1 + rng.uniform_int(6);
    const double noise_sd = 0.5 + 4 * rng.uniform();
    const int draw_count = 1 + rng.uniform_int(40);
    const Loss loss(loss_case.name, loss_case.parameters, item_count);
    const PositionDraws draws = sample_draws(draw_count, item_count, noise_sd, rng);
    std::vector<int> precedence_groups(item_count);
    for (int& group : precedence_groups) group = rng.uniform_int(5) == 4 ? 1 : 0;
    const auto is_feasible = [&](const Order& order) {
      return std::ranges::is_sorted(order, {}, [&](int item) { return precedence_groups[item]; });
    };

    double expected_loss = std::numeric_limits<double>::infinity();
    Order order = make_identity_order(item_count);
    do {
      if (is_feasible(order))
        expected_loss = std::min(expected_loss, loss.compute_losses(draws, order).mean());
    } while (std::ranges::next_permutation(order).found);

    const LossSolution solution = loss.minimize_expected_loss(draws, precedence_groups, control);
    CHECK(solution.gap == 0);
    CHECK(is_feasible(solution.order));
    CHECK(loss.compute_losses(draws, solution.order).mean() == doctest::Approx(expected_loss));
  }
}

TEST_CASE("Relaxation yields a minorant of every item's cost for every predecessor set") {
  struct PenaltyCase {
    double eta;
    double noise_sd;
  };
  const PenaltyCase cases[] = {{0.3, 4}, {2.5, 4}, {0, 1}, {0.3, 1}, {2.5, 1}};
  constexpr int item_count = 7;
  const std::vector<double> weights{7, 6, 5, 4, 3, 2, 1};
  const Order block_items{0, 1, 2, 4, 5, 6};
  const Order earlier_items{3};
  Rng rng(2);
  Control control;
  for (const auto& [eta, noise_sd] : cases) {
    const Table<DrawValue> positions_by_item =
        sample_draws(30, item_count, noise_sd, rng).transpose();
    std::vector<double> penalties(item_count + 1);
    for (int count = 1; count <= item_count; ++count) penalties[count] = std::pow(count, eta);
    const overtaking::Block block(positions_by_item, block_items, earlier_items,
                                  {.penalties = penalties, .weights = weights}, control);
    overtaking::Relaxation relaxation(block, make_identity_order(block.size()));
    for (int step = 0; step < 20; ++step) relaxation.tighten_bound(control);

    const overtaking::Minorant& minorant = relaxation.get_best_minorant();
    CHECK(minorant.compute_lower_bound() > 0);
    for (int item = 0; item < block.size(); ++item) {
      for (unsigned predecessors = 0; predecessors < 1U << block.size(); ++predecessors) {
        overtaking::InversionCounter counter(block, item);
        double lower_bound = minorant.intercepts[item];
        for (int other_item = 0; other_item < block.size(); ++other_item) {
          if ((predecessors >> other_item & 1U) == 0) continue;
          counter.add_predecessor(other_item);
          lower_bound += minorant.slopes(item, other_item);
        }
        CHECK(lower_bound <= counter.get_cost() + 1e-9);
      }
    }
  }
}

TEST_CASE("Loss::minimize_expected_loss throws when cancelled") {
  constexpr int item_count = 60;
  Rng rng(5);
  Control control(no_timeout, [] { throw Cancelled(); });
  const Loss loss("overtaking", {0.5, 1}, item_count);
  const PositionDraws draws = sample_draws(200, item_count, 999, rng);
  CHECK_THROWS_AS(loss.minimize_expected_loss(draws, std::vector<int>(item_count), control),
                  Cancelled);
}
