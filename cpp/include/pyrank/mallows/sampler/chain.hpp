// The state of one Markov chain on the latent order and θ, and its elementary updates.
#pragma once

#include <pyrank/mallows/likelihood/likelihood.hpp>
#include <pyrank/mallows/sampler/insertion_slice.hpp>
#include <pyrank/mallows/sampler/parameter_proposal.hpp>

namespace pyrank::mallows {

template <Likelihood LikelihoodType>
class Chain {
 public:
  Chain(const SamplerContext& context, LikelihoodType likelihood, Rng rng)
      : data_(&context.data),
        prior_(context.prior),
        rng_(rng),
        likelihood_(std::move(likelihood)) {}

  [[nodiscard]] const Permutation& get_latent_order() const { return latent_order_; }
  [[nodiscard]] const Params& get_params() const { return params_; }
  [[nodiscard]] const LikelihoodType& get_likelihood() const { return likelihood_; }
  LikelihoodType& get_likelihood() { return likelihood_; }
  ParameterProposal& get_proposal() { return proposal_; }
  Rng& get_rng() { return rng_; }

  /// Sets the latent order, and sets θ to a jittered estimate from the inversion count there.
  void initialize(const Order& order, Control& control) {
    constexpr double max_jitter = 0.3;
    constexpr double jitter_standard_errors = 3;
    latent_order_ = Permutation(order);
    const double inversion_count = data_->compute_statistics(latent_order_.positions)[Alpha];
    const double alpha =
        std::log1p((data_->observation_count + 1) / (inversion_count + data_->judge_count + 1));
    const Params magnitudes(alpha, alpha * alpha / 8, alpha / 2);
    const double jitter =
        std::min(max_jitter, jitter_standard_errors / std::sqrt(data_->observation_count + 1));
    for (const Parameter parameter : {Alpha, Beta, Gamma}) {
      const double factor = std::exp(jitter * rng_.normal());
      params_[parameter] = magnitudes[parameter] * (parameter == Gamma ? factor - 1 : factor);
    }
    params_ = params_.cwiseMin(prior_.bounds.upper).cwiseMax(prior_.bounds.lower);
    proposal_ = ParameterProposal(prior_.bounds, params_, magnitudes * jitter);
    recompute_likelihood(control);
  }

  void recompute_likelihood(Control& control) {
    likelihood_.initialize(latent_order_, params_, rng_, control);
  }

  /// Proposes a new position for every item.
  void update_order(Control& control) {
    // `barrier` is the energy above the slice level at which the scan stops. Its distribution is
    // heavy-tailed: most sweeps scan few positions, and every finite barrier is crossed eventually.
    const double median_barrier =
        min_median_barrier + params_[Alpha] * data_->mean_judges_per_pair * barrier_per_pair_energy;
    const double barrier = median_barrier * (1 / rng_.uniform() - 1);
    // Z can cancel much of the effect of γ, so some sweeps propose as if γ were 0.
    const bool ignore_bias =
        !data_->biased_subsets.empty() && rng_.uniform_int(ignore_bias_period) == 0;
    for (int item = 0; item < data_->item_count; ++item) {
      const auto scan = [&](auto make_energy_function) {
        return slice_sampler_.sample_position(latent_order_, item,
                                              data_->get_co_observed_items(item), barrier, rng_,
                                              make_energy_function);
      };
      const int new_position = likelihood_.dispatch_swap_energy(item, ignore_bias, scan);
      if (new_position != latent_order_.positions[item])
        try_move(item, new_position, ignore_bias, 0, control);
    }
    if (likelihood_.has_order_dependent_terms()) update_adjacent_pairs(control);
  }

  void update_ties() { likelihood_.update_ties(latent_order_, rng_); }

  // The remaining updates require a call to `update_ties` since the last `update_order`.

  void update_judge_effects(bool adapt, Control& control) {
    likelihood_.update_judge_effects(params_, adapt, rng_, control);
  }

  void update_params(bool adapt, Control& control) {
    if (!prior_.bounds.get_free_mask().any()) return;
    const bool is_random_walk = adapt || rng_.uniform_int(random_walk_period) == 0;
    const auto [params, log_hastings_ratio] = is_random_walk
                                                  ? proposal_.propose_random_walk(params_, rng_)
                                                  : proposal_.propose_autoregressive(params_, rng_);
    const bool is_accepted = try_state(nullptr, params, log_hastings_ratio, control);
    if (adapt) proposal_.adapt(params_, is_accepted);
  }

  /// Has no effect unless the likelihood supports this joint proposal.
  void update_params_with_resampled_ties(Control& control) {
    if constexpr (requires { likelihood_.accept_with_resampled_ties(); }) {
      const auto [params, log_hastings_ratio] = proposal_.propose_independent(params_, rng_);
      if (!prior_.bounds.contains(params)) return;
      const double log_ratio = add_log_prior_ratio(log_hastings_ratio, params) +
                               likelihood_.propose_with_resampled_ties(params, rng_, control);
      if (!rng_.accept(log_ratio)) return;
      params_ = params;
      likelihood_.accept_with_resampled_ties();
    }
  }

  /// A Metropolis–Hastings step to any order and θ. Returns whether it was accepted.
  bool try_full_state(const Order& order, const Params& params, double log_hastings_ratio,
                      Control& control) {
    const Permutation latent_order(order);
    return try_state(&latent_order, params, log_hastings_ratio, control);
  }

 private:
  static constexpr double min_median_barrier = 0.1;
  static constexpr double barrier_per_pair_energy = 1.0 / 32;
  static constexpr int ignore_bias_period = 4;  ///< In sweeps, on average.
  static constexpr int random_walk_period = 8;  ///< In steps after the warm-up, on average.

  [[nodiscard]] double add_log_prior_ratio(double log_ratio, const Params& params) const {
    return log_ratio + prior_.compute_log_density(params) - prior_.compute_log_density(params_);
  }

  bool try_state(const Permutation* latent_order, const Params& params, double log_hastings_ratio,
                 Control& control) {
    if (!prior_.bounds.contains(params)) return false;
    const double log_ratio = add_log_prior_ratio(log_hastings_ratio, params) +
                             likelihood_.propose_state(latent_order, params, rng_, control);
    if (!rng_.accept(log_ratio)) return false;
    params_ = params;
    if (latent_order != nullptr) latent_order_ = *latent_order;
    likelihood_.accept_state(latent_order);
    return true;
  }

  /// Accepts or rejects the move by the terms that its proposal omitted, and `extra_energy`.
  void try_move(int item, int new_position, bool ignore_bias, double extra_energy,
                Control& control) {
    const int old_position = latent_order_.positions[item];
    latent_order_.move_item(item, new_position);
    const double log_ratio =
        likelihood_.propose_move(latent_order_, item, old_position, ignore_bias, rng_, control);
    if (rng_.accept(log_ratio - extra_energy)) {
      likelihood_.accept_move(latent_order_, item, old_position);
    } else {
      latent_order_.move_item(item, old_position);
      likelihood_.reject_move(item);
    }
  }

  /// With many judges the normalizer terms can outweigh the pair terms, and favor a swap that the
  /// slice sampler would never propose. A swap whose energy exceeds their bound is usually skipped,
  /// with the same probability in both directions.
  void update_adjacent_pairs(Control& control) {
    for (int position = rng_.uniform_int(2); position + 1 < data_->item_count; position += 2) {
      const int item = latent_order_.order[position];
      const int next_item = latent_order_.order[position + 1];
      const double max_log_ratio = likelihood_.estimate_max_log_ratio(item, next_item);
      if (max_log_ratio == 0) continue;
      const auto swap_energy =
          likelihood_.make_swap_energy_function(item, 1, /*ignore_bias=*/false);
      const double energy = swap_energy(next_item);
      if (rng_.accept(max_log_ratio - std::abs(energy)))
        try_move(item, position + 1, /*ignore_bias=*/false, energy, control);
    }
  }

  const SufficientStatistics* data_;
  Prior prior_;
  Rng rng_;
  Permutation latent_order_;
  Params params_;
  LikelihoodType likelihood_;
  ParameterProposal proposal_;
  InsertionSliceSampler slice_sampler_;
};

}  // namespace pyrank::mallows
