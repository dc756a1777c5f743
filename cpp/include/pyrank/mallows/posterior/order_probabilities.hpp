// The relative posterior probabilities of a few candidate orders.
#pragma once

#include <pyrank/mallows/sampler/sampler.hpp>

namespace pyrank::mallows {

/// The probabilities sum to 1, with θ and the ties integrated out. The chains start at `orders[0]`
/// and are restricted to `orders`, so it works even where each is too rare to be drawn twice.
template <Likelihood LikelihoodType>
Vector estimate_order_probabilities(Sampler<LikelihoodType>& sampler,
                                    const std::vector<Order>& orders, int sweep_count,
                                    Control& control) {
  constexpr int warmup_sweeps = 200;
  constexpr int warmup_parameter_steps = 10;
  Matrix visit_counts = Matrix::Zero(sampler.get_chain_count(), std::ssize(orders));
  const auto count_visits = [&](int chain_index, Chain<LikelihoodType>& chain,
                                mcmc::SweepCounter& counter) {
    const auto update_parameters = [&](bool adapt, int step_count) {
      chain.update_ties();
      chain.update_judge_effects(adapt, control);
      for (int step = 0; step < step_count; ++step) chain.update_params(adapt, control);
      counter.count_sweep();
    };
    int current_index = 0;
    chain.initialize(orders[current_index], control);
    for (int sweep = 0; sweep < warmup_sweeps; ++sweep)
      update_parameters(/*adapt=*/true, warmup_parameter_steps);
    for (int sweep = 0; sweep < sweep_count; ++sweep) {
      update_parameters(/*adapt=*/false, 1);
      const int proposed_index = chain.get_rng().uniform_int(static_cast<int>(orders.size()));
      if (proposed_index != current_index &&
          chain.try_full_state(orders[proposed_index], chain.get_params(), 0, control))
        current_index = proposed_index;
      visit_counts(chain_index, current_index) += 1;
    }
  };
  sampler.run_chain_copies(warmup_sweeps + sweep_count, control, count_visits);
  return visit_counts.colwise().sum() / visit_counts.sum();
}

}  // namespace pyrank::mallows
