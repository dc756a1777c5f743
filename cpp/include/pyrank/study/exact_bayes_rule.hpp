// The order that minimizes the expected loss when the model's parameters are known, computed
// without sampling. One pass over the subset lattice gives the posterior, and a second pass for
// each loss gives its optimal order.
#pragma once

#include <pyrank/study/loss_adapter.hpp>
#include <pyrank/study/rule_adapter.hpp>
#include <pyrank/study/subset_lattice.hpp>

namespace pyrank::study {

/// The largest item count at which `ExactBayesRule` accepts a loss. Above it, sampling is faster.
inline int get_exact_bayes_item_limit(const LossSpec& spec) {
  constexpr int max_item_count_for_nonlinear_loss = 10;
  const auto& [name, parameters] = spec;
  if (name == OvertakingLoss::name) {
    const double eta = parameters.at(0);
    return eta == 1 ? SubsetLattice::max_item_count : max_item_count_for_nonlinear_loss;
  }
  if (name == TopKLoss::name || name == AllOrNothingLoss::name)
    return SubsetLattice::max_item_count;
  return 0;
}

class ExactBayesRule {
 public:
  /// `bias_costs(item, position)` is the in-group bias term of the negative log-likelihood when the
  /// item has that true position.
  ExactBayesRule(double alpha, double beta, const Matrix& bias_costs,
                 const std::vector<LossSpec>& losses)
      : alpha_(alpha),
        beta_(beta),
        item_count_(static_cast<int>(bias_costs.rows())),
        bias_costs_(bias_costs),
        posterior_lattice_(item_count_),
        loss_lattice_(item_count_) {
    if (bias_costs.cols() != item_count_)
      throw std::invalid_argument("bias_costs must be square; got " + std::to_string(item_count_) +
                                  " rows and " + std::to_string(bias_costs.cols()) + " columns");
    for (const LossSpec& spec : losses) {
      const auto& [name, parameters] = spec;
      const int item_limit = get_exact_bayes_item_limit(spec);
      if (item_count_ > item_limit)
        throw std::invalid_argument("the exact Bayes rule for the loss '" + name +
                                    "' supports at most " + std::to_string(item_limit) +
                                    " items; got " + std::to_string(item_count_));
      objectives_.push_back(
          {.loss_name = name,
           .parameters = parameters,
           .item_losses = tabulate_item_losses(Loss(name, parameters, item_count_))});
    }
  }

  void operator()(ReplicateContext& context, Selection& selection) {
    std::vector<Order>& orders = selection.orders;
    if (context.ballots.get_item_count() != item_count_ || orders.size() != objectives_.size())
      throw std::invalid_argument("the exact Bayes rule has " + std::to_string(item_count_) +
                                  " items and " + std::to_string(objectives_.size()) +
                                  " losses; the study has " +
                                  std::to_string(context.ballots.get_item_count()) + " and " +
                                  std::to_string(orders.size()));
    compute_posterior(context.ballots);
    for (std::size_t index = 0; index < objectives_.size(); ++index) {
      Rng rng = context.rng;
      select_order(objectives_[index], rng, orders[index]);
    }
    context.ballots.record_work(std::int64_t{item_count_} * item_count_ *
                                posterior_lattice_.get_all_items());
  }

 private:
  struct Objective {
    std::string loss_name;
    std::vector<double> parameters;
    Matrix item_losses;  ///< From `tabulate_item_losses`.
  };

  /// The event that `successors` are exactly the items behind a given item in the true order.
  struct Event {
    ItemMask successors;
    int position;
    double probability;
  };

  /// [position, k] is the loss when the only error is that k items overtake the item at `position`.
  [[nodiscard]] Matrix tabulate_item_losses(const Loss& loss) const {
    const Positions true_positions = make_identity_order(item_count_);
    const auto compute_loss = [&](Eigen::Index position, Eigen::Index inversion_count) {
      Order order = true_positions;
      move_element(order, static_cast<int>(position),
                   std::min<int>(item_count_ - 1, position + inversion_count));
      return loss(true_positions, order);
    };
    return Matrix::NullaryExpr(item_count_, item_count_, compute_loss);
  }

  void compute_posterior(rules::BallotView& ballots) {
    SubsetLattice& lattice = posterior_lattice_;
    rules::compute_likelihood_costs(ballots, alpha_, beta_, pair_costs_);
    lattice.set_pair_costs(pair_costs_);
    lattice.set_step_costs([&](ItemMask remaining, int item) {
      return lattice.get_step_cost(remaining, item) +
             bias_costs_(item, lattice.get_next_position(remaining));
    });
    events_by_item_.resize(item_count_);
    for (auto& events : events_by_item_) events.clear();
    lattice.for_each_probable_step([&](ItemMask remaining, int item, double probability) {
      events_by_item_[item].push_back({.successors = remove_item(remaining, item),
                                       .position = lattice.get_next_position(remaining),
                                       .probability = probability});
    });
  }

  void select_order(const Objective& objective, Rng& rng, Order& order) {
    if (objective.loss_name == TopKLoss::name) {
      select_top_k_order(objective.parameters.at(0), rng, order);
    } else if (objective.loss_name == AllOrNothingLoss::name) {
      posterior_lattice_.sample_optimal_order(rng, order);
    } else {
      const double eta = objective.parameters.at(0);
      if (eta == 1)
        set_linear_loss_costs(objective.item_losses);
      else
        set_nonlinear_loss_costs(objective.item_losses);
      loss_lattice_.sample_optimal_order(rng, order);
    }
  }

  template <class GetValue>
  [[nodiscard]] double compute_expectation(int item, GetValue get_value) const {
    double sum = 0;
    for (const Event& event : events_by_item_[item]) sum += event.probability * get_value(event);
    return sum;
  }

  void select_top_k_order(double cutoff, Rng& rng, Order& order) {
    const auto is_outside_top = [&](const Event& event) { return event.position >= cutoff; };
    const auto get_position = [](const Event& event) { return event.position; };
    ranking_.reset(item_count_);
    ranking_.refine_ascending([&](int item) { return compute_expectation(item, is_outside_top); });
    ranking_.refine_ascending([&](int item) { return compute_expectation(item, get_position); });
    break_ties_randomly(ranking_, rng, order);
  }

  /// At η = 1, the cost of an inversion does not depend on the item's other inversions.
  void set_linear_loss_costs(const Matrix& item_losses) {
    pair_costs_.setZero();
    for (int item = 0; item < item_count_; ++item)
      for (const Event& event : events_by_item_[item])
        for_each_item(event.successors, [&](int successor) {
          pair_costs_(item, successor) += event.probability * item_losses(event.position, 1);
        });
    loss_lattice_.set_pair_costs(pair_costs_);
  }

  void set_nonlinear_loss_costs(const Matrix& item_losses) {
    loss_lattice_.set_step_costs([&](ItemMask remaining, int item) {
      return compute_expectation(item, [&](const Event& event) {
        return item_losses(event.position, std::popcount(event.successors & ~remaining));
      });
    });
  }

  double alpha_;
  double beta_;
  int item_count_;
  Matrix bias_costs_;
  Matrix pair_costs_;
  SubsetLattice posterior_lattice_;
  SubsetLattice loss_lattice_;
  std::vector<Objective> objectives_;
  std::vector<std::vector<Event>> events_by_item_;
  rules::WeakOrderBuilder ranking_;
};

}  // namespace pyrank::study
