// The interface of a rule in a study: it returns one strict order, with ties broken at random.
#pragma once

#include <pyrank/ordering/drawer.hpp>
#include <pyrank/rules/likelihood_costs.hpp>
#include <pyrank/rules/registry.hpp>
#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

/// The input of a rule in one replicate. It does not include the true order.
struct ReplicateContext {
  rules::BallotView& ballots;
  const SimulatedProfile& profile;  ///< The source of `ballots`.
  Rng rng;  ///< The same state for every rule, so that equal weak orders get equal tie-breaks.
  Control& control;
  bool needs_ties = false;  ///< Whether `Selection::has_tied_winner` is read.
};

/// The output of a rule in one replicate.
struct Selection {
  std::vector<Order> orders;  ///< One order, or one for each loss if the rule `is_loss_specific`.
  std::optional<bool> has_tied_winner;  ///< Whether a tie-break chose the winner, if that is known.
  std::optional<bool> is_converged;     ///< Only for a rule that runs a Markov chain.

  [[nodiscard]] const Order& get_order(int loss_index) const {
    return orders[orders.size() > 1 ? loss_index : 0];
  }
};

struct RuleAdapter {
  /// It may keep buffers, so each thread needs its own copy.
  std::function<void(ReplicateContext& context, Selection& selection)> select_orders;
  bool is_loss_specific = false;
};

/// Writes `ranking` to `order`, with each group of tied items shuffled.
inline void break_ties_randomly(const rules::WeakOrderBuilder& ranking, Rng& rng, Order& order) {
  const Positions& positions = ranking.get_positions();
  const int item_count = static_cast<int>(positions.size());
  order.resize(item_count);
  // A tie lowers the sum below 0 + 1 + … + (item_count − 1).
  int position_sum = 0;
  for (int item = 0; item < item_count; ++item) {
    order[positions[item]] = item;
    position_sum += positions[item];
  }
  if (2 * position_sum == item_count * (item_count - 1)) return;
  std::ranges::fill(order, rules::no_item);
  for (int item = 0; item < item_count; ++item) {
    const int group_begin = positions[item];
    int position = group_begin;
    while (order[position] != rules::no_item) ++position;
    order[position] = item;
    if (position > group_begin)
      std::swap(order[position], order[group_begin + rng.uniform_int(position - group_begin + 1)]);
  }
}

inline bool has_tied_winner(const rules::WeakOrderBuilder& ranking) {
  return std::ranges::count(ranking.get_positions(), 0) > 1;
}

inline RuleAdapter adapt_rule(const rules::Rule& rule) {
  return {[rule, ranking = rules::WeakOrderBuilder()](ReplicateContext& context,
                                                      Selection& selection) mutable {
    const auto rank_items = [&](Rng* tie_breaker) {
      context.ballots.set_tie_breaker(tie_breaker);
      ranking.reset(context.ballots.get_item_count());
      rule(context.ballots, ranking);
    };
    if (context.needs_ties) {
      rank_items(nullptr);
      selection.has_tied_winner = has_tied_winner(ranking);
    }
    rank_items(&context.rng);
    break_ties_randomly(ranking, context.rng, selection.orders[0]);
  }};
}

/// Selects a uniformly sampled optimum of a linear ordering problem.
class OptimumSelector {
 public:
  void select_optimum(const Matrix& costs, ReplicateContext& context, Selection& selection) {
    selection.orders[0] = sampler_.draw(costs, context.rng, context.control);
    if (context.needs_ties)
      selection.has_tied_winner = has_other_winner(costs, selection.orders[0], context);
  }

 private:
  static constexpr double relative_tolerance = 1e-11;

  /// Whether the best order that starts with some other item costs no more than `optimum`.
  bool has_other_winner(const Matrix& costs, const Order& optimum, ReplicateContext& context) {
    const double tolerance = relative_tolerance * costs.cwiseAbs().sum();
    const double max_cost = compute_cost(costs, optimum) + tolerance;
    for (const int item : std::span(optimum).subspan(1)) {
      // Moving such an item from first to last would lower the cost.
      if (costs.row(item).sum() + tolerance < costs.col(item).sum()) continue;
      Matrix forcing_costs = costs;
      forcing_costs.row(item).setOnes();
      forcing_costs.col(item).setZero();
      const Order& order = sampler_.draw(forcing_costs, context.rng, context.control);
      if (compute_cost(costs, order) <= max_cost) return true;
    }
    return false;
  }

  static double compute_cost(const Matrix& costs, const Order& order) {
    double cost = 0;
    for (std::size_t later = 1; later < order.size(); ++later)
      for (std::size_t earlier = 0; earlier < later; ++earlier)
        cost += costs(order[later], order[earlier]);
    return cost;
  }

  OptimumDrawer sampler_;
};

inline RuleAdapter make_kemeny_rule() {
  return {[selector = OptimumSelector()](ReplicateContext& context, Selection& selection) mutable {
    selector.select_optimum(context.ballots.get_wins(), context, selection);
  }};
}

inline RuleAdapter make_maximum_likelihood_rule(double alpha, double beta) {
  return {[alpha, beta, selector = OptimumSelector(), costs = Matrix()](
              ReplicateContext& context, Selection& selection) mutable {
    rules::compute_likelihood_costs(context.ballots, alpha, beta, costs);
    selector.select_optimum(costs, context, selection);
  }};
}

/// Kemeny's rule and every rule of the registry, by name.
inline std::map<std::string, RuleAdapter> make_native_rules() {
  std::map<std::string, RuleAdapter> adapters{{"kemeny", make_kemeny_rule()}};
  for (const auto& [name, rule] : rules::make_registry()) adapters[name] = adapt_rule(rule);
  return adapters;
}

}  // namespace pyrank::study
