// The interface between a Markov chain and the likelihood of the ballots.
#pragma once

#include <concepts>
#include <pyrank/mallows/approximation/error_estimator.hpp>
#include <pyrank/mallows/approximation/log_normalizer_cache.hpp>
#include <pyrank/mallows/data/sufficient_statistics.hpp>

namespace pyrank::mallows {

/// What all the chains of a fit share.
struct SamplerContext {
  const SufficientStatistics& data;
  const Prior& prior;
  LogNormalizerCache& cache;
  int max_tabulated_size;              ///< Longer biased patterns use the exchange algorithm.
  std::span<const int> bias_groups{};  ///< As in `BallotIndices`.
};

/// A likelihood that is updated incrementally as one chain moves. Each `propose_…` returns a log
/// likelihood ratio, and the matching `accept_…` commits the last proposal.
template <class T>
concept Likelihood =
    std::copy_constructible<T> && std::constructible_from<T, const SamplerContext&, Control&> &&
    requires(T& likelihood, const T& constant, const Permutation& latent_order, Params& params,
             int item, int position, int direction, bool ignore_bias, bool adapt,
             double resample_count, NormalizerErrorEstimator& error_estimator, Rng& rng,
             Control& control) {
      likelihood.initialize(latent_order, params, rng, control);
      // The parameters other than θ, as they are recorded in a draw.
      { constant.get_judge_effects() } -> std::same_as<Vector>;
      // [item, other_item] is the energy of item moving from just ahead of other_item to behind it.
      { constant.compute_swap_energies(params) } -> std::same_as<Matrix>;

      // A function that is called with each item that `item` crosses in turn, and returns the swap
      // energy without the normalizer terms. `ignore_bias` sets γ to 0 in the pair terms.
      {
        likelihood.make_swap_energy_function(item, direction, ignore_bias)(item)
      } -> std::same_as<double>;
      // Calls its last argument with the fastest applicable map from a direction to that function.
      {
        likelihood.dispatch_swap_energy(item, ignore_bias, [](auto) { return 0; })
      } -> std::same_as<int>;
      { constant.has_order_dependent_terms() } -> std::same_as<bool>;
      // An approximate bound on the normalizer terms' log ratio for swapping two adjacent items.
      { constant.estimate_max_log_ratio(item, item) } -> std::same_as<double>;

      // `item` has moved from `position`. The ratio covers only what the swap energies omitted.
      {
        likelihood.propose_move(latent_order, item, position, ignore_bias, rng, control)
      } -> std::same_as<double>;
      likelihood.accept_move(latent_order, item, position);
      likelihood.reject_move(item);

      // `update_ties` refreshes the tie statistics, so it must come between a move and the rest.
      likelihood.update_ties(latent_order, rng);
      // A new θ, and a new order unless the pointer is null.
      { likelihood.propose_state(&latent_order, params, rng, control) } -> std::same_as<double>;
      likelihood.accept_state(&latent_order);
      // It may also change the shared θ.
      likelihood.update_judge_effects(params, adapt, rng, control);

      { likelihood.measure_table_error(control) } -> std::same_as<double>;
      likelihood.measure_mixing(resample_count, error_estimator, rng, control);
    };

}  // namespace pyrank::mallows
