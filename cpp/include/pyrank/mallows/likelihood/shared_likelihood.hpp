// The `Likelihood` of judges who share one θ. The concept documents the common methods.
#pragma once

#include <pyrank/mallows/likelihood/normalizer_terms.hpp>
#include <pyrank/mallows/likelihood/tie_imputation.hpp>

namespace pyrank::mallows {

class SharedLikelihood {
 public:
  SharedLikelihood(const SamplerContext& context, Control& /*control*/)
      : data_(&context.data),
        cache_(&context.cache),
        normalizer_terms_(context),
        ties_(context.data) {}

  void initialize(const Permutation& latent_order, const Params& params, Rng& rng,
                  Control& control) {
    ties_.set_order(latent_order);
    current_ = {.params = params,
                .pair_statistics = data_->compute_statistics(latent_order.positions),
                .tie_statistics = ties_.compute_statistics(latent_order)};
    normalizer_terms_.initialize(latent_order, params, rng, control);
  }

  [[nodiscard]] static Vector get_judge_effects() { return {}; }

  [[nodiscard]] Matrix compute_swap_energies(const Params& params) const {
    return data_->compute_swap_energies(params);
  }

  /// `make_swap_energy_function` without the imputed ties.
  [[nodiscard]] auto make_pair_energy_function(int item, int direction, bool ignore_bias) const {
    const Params& params = current_.params;
    return [alpha = direction * params[Alpha], beta = direction * params[Beta],
            gamma = ignore_bias ? 0 : direction * params[Gamma],
            deltas = data_->get_swap_deltas(item)](int other_item) {
      const Eigen::Vector3f& delta = deltas[other_item];
      return alpha * delta[Alpha] + beta * delta[Beta] + gamma * delta[Gamma];
    };
  }

  auto make_swap_energy_function(int item, int direction, bool ignore_bias) {
    return [pair_energy = make_pair_energy_function(item, direction, ignore_bias),
            tie_energy = ties_.make_swap_energy_function(item, direction, current_.params),
            has_ties = !ties_.empty()](int other_item) {
      return has_ties ? pair_energy(other_item) + tie_energy(other_item) : pair_energy(other_item);
    };
  }

  int dispatch_swap_energy(int item, bool ignore_bias, auto scan) {
    if (ties_.empty())
      return scan(
          [&](int direction) { return make_pair_energy_function(item, direction, ignore_bias); });
    return scan(
        [&](int direction) { return make_swap_energy_function(item, direction, ignore_bias); });
  }

  [[nodiscard]] bool has_order_dependent_terms() const {
    return normalizer_terms_.depends_on_order();
  }

  [[nodiscard]] double estimate_max_log_ratio(int item, int other_item) const {
    return normalizer_terms_.estimate_max_log_ratio(item, other_item, current_.params);
  }

  double propose_move(const Permutation& latent_order, int item, int old_position, bool ignore_bias,
                      Rng& rng, Control& control) {
    proposed_.pair_statistics = current_.pair_statistics;
    data_->for_each_crossed_item(
        latent_order, item, old_position, [&](int other_item, int direction) {
          proposed_.pair_statistics += direction * data_->get_swap_delta(item, other_item);
        });
    if (!has_order_dependent_terms()) return 0;
    const double log_ratio = normalizer_terms_.propose_move(latent_order, item, old_position,
                                                            current_.params, rng, control);
    if (!ignore_bias) return log_ratio;
    const double in_group_delta = (proposed_.pair_statistics - current_.pair_statistics)[Gamma];
    return log_ratio - current_.params[Gamma] * in_group_delta;
  }

  void accept_move(const Permutation& latent_order, int item, int old_position) {
    if (has_order_dependent_terms()) normalizer_terms_.accept_proposal();
    current_.pair_statistics = proposed_.pair_statistics;
    if (ties_.empty()) return;
    data_->for_each_crossed_item(
        latent_order, item, old_position,
        [&](int other_item, int direction) { ties_.apply_swap(item, other_item, direction); });
  }

  void reject_move(int /*item*/) {}

  void update_ties(const Permutation& latent_order, Rng& rng) {
    if (!ties_.empty())
      current_.tie_statistics = ties_.update_votes(latent_order, current_.params, rng);
  }

  double propose_state(const Permutation* latent_order, const Params& params, Rng& rng,
                       Control& control) {
    proposed_ = current_;
    proposed_.params = params;
    if (latent_order != nullptr) {
      proposed_.pair_statistics = data_->compute_statistics(latent_order->positions);
      proposed_.tie_statistics = ties_.compute_statistics(*latent_order);
    }
    return compute_log_ratio(latent_order, rng, control);
  }

  void accept_state(const Permutation* latent_order) {
    current_ = proposed_;
    normalizer_terms_.accept_proposal();
    if (latent_order != nullptr) ties_.set_order(*latent_order);
  }

  /// Proposes `params` together with new imputed votes, immediately after `update_ties`. Where most
  /// of the data are imputed, the old votes would pin θ.
  double propose_with_resampled_ties(const Params& params, Rng& rng, Control& control) {
    proposed_ties_ = ties_;
    proposed_ = {.params = params,
                 .pair_statistics = current_.pair_statistics,
                 .tie_statistics = proposed_ties_.propose_independent_votes(params, rng)};
    return compute_log_ratio(nullptr, rng, control) +
           ties_.compute_log_proposal_probability(current_.params, *cache_, control) -
           proposed_ties_.compute_log_proposal_probability(params, *cache_, control);
  }

  void accept_with_resampled_ties() {
    accept_state(nullptr);
    std::swap(ties_, proposed_ties_);
  }

  void update_judge_effects(Params& /*params*/, bool /*adapt*/, Rng& /*rng*/,
                            Control& /*control*/) {}

  double measure_table_error(Control& control) {
    return normalizer_terms_.measure_table_error(current_.params, control);
  }

  void measure_mixing(double resample_count, NormalizerErrorEstimator& error_estimator, Rng& rng,
                      Control& control) {
    normalizer_terms_.measure_mixing(current_.params, resample_count, error_estimator, rng,
                                     control);
  }

 private:
  struct State {
    Params params;
    Statistics pair_statistics;  ///< With tied items at their midrank.
    Statistics tie_statistics;   ///< What the imputed votes add.

    [[nodiscard]] double compute_energy() const {
      return params.dot(pair_statistics + tie_statistics);
    }
  };

  double compute_log_ratio(const Permutation* latent_order, Rng& rng, Control& control) {
    return current_.compute_energy() - proposed_.compute_energy() +
           normalizer_terms_.propose_state(latent_order, current_.params, proposed_.params, rng,
                                           control);
  }

  const SufficientStatistics* data_;
  LogNormalizerCache* cache_;
  State current_;
  State proposed_;
  NormalizerTerms normalizer_terms_;
  TieImputation ties_;
  TieImputation proposed_ties_;
};

static_assert(Likelihood<SharedLikelihood>);

}  // namespace pyrank::mallows
