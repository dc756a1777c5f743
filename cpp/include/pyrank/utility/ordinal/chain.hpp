// Hamiltonian Monte Carlo, split so that motion under a standard normal is exact (Shahbaba and
// others, 2014). The better the reparameterization, the longer the steps: with much data, one step
// of a quarter period gives an independent draw.
#pragma once

#include <pyrank/core/normal_sampler.hpp>
#include <pyrank/utility/ordinal/reparameterization.hpp>

namespace pyrank::utility {

class OrdinalChain {
 public:
  OrdinalChain(const Reparameterization& coordinates, Vector position, const Rng& chain_rng)
      : rng(chain_rng),
        coordinates_(&coordinates),
        state_(coordinates.compute_state(std::move(position))),
        log_likelihood_(coordinates.get_model().compute_log_likelihood(state_.coefficients)) {}

  [[nodiscard]] const State& get_state() const { return state_; }

  /// One transition, whose trajectory lasts about `duration` quarter periods. Returns the
  /// trajectory's acceptance probability.
  double sweep(double duration, Control& control) {
    if (steps_per_quarter_ > max_steps_without_scale_move) update_scale();
    return simulate_trajectory(duration, control);
  }

  /// A warm-up sweep, which also adapts the step size.
  void sweep_and_adapt(double duration, Control& control) {
    const double error = target_acceptance_rate - sweep(duration, control);
    steps_per_quarter_ *= std::exp(2 * error / std::sqrt(++adaptation_count_));
    steps_per_quarter_ = std::clamp(steps_per_quarter_, 1.0, max_steps_per_quarter);
  }

  Rng rng;
  BucketSorter sorter;

 private:
  static constexpr double target_acceptance_rate = 0.85;
  static constexpr double max_steps_per_quarter = 100;
  static constexpr double max_steps_without_scale_move = 2.5;
  static constexpr double min_duration = 0.8;

  double simulate_trajectory(double mean_duration, Control& control) {
    const double duration = min_duration + 2 * (mean_duration - min_duration) * rng.uniform();
    // An occasional much smaller step frees a chain from a tail where the approximation is poor.
    const auto step_count = static_cast<int>(steps_per_quarter_ * std::max(duration, 1.0) *
                                             (1 + rng.exponential() / 2));
    Vector momentum(coordinates_->get_dimension());
    for (double& value : momentum) value = normal_.sample(rng);
    const double initial_log_density =
        log_likelihood_ + coordinates_->compute_log_prior(state_) - momentum.squaredNorm() / 2;
    State proposal = state_;
    for (int step = 0; step < step_count; ++step) {
      control.check_cancelled();
      apply_leapfrog_step(proposal, momentum, std::numbers::pi / 2 * duration / step_count);
      if (!momentum.allFinite()) return 0;
    }
    const double log_likelihood =
        coordinates_->get_model().compute_log_likelihood(proposal.coefficients);
    const double log_ratio = log_likelihood + coordinates_->compute_log_prior(proposal) -
                             momentum.squaredNorm() / 2 - initial_log_density;
    if (rng.accept(log_ratio)) {
      state_ = std::move(proposal);
      log_likelihood_ = log_likelihood;
    }
    return std::isnan(log_ratio) ? 0 : std::exp(std::min(log_ratio, 0.0));
  }

  /// The rotation accounts for the gradient −position, and the half-steps around it for the rest.
  void apply_leapfrog_step(State& state, Vector& momentum, double angle) const {
    momentum += angle / 2 * (state.gradient + state.position);
    Vector position = std::cos(angle) * state.position + std::sin(angle) * momentum;
    momentum = std::cos(angle) * momentum - std::sin(angle) * state.position;
    state = coordinates_->compute_state(std::move(position));
    momentum += angle / 2 * (state.gradient + state.position);
  }

  /// Scales σ, ω and the utilities together, which one-sided results barely constrain.
  void update_scale() {
    constexpr int step_count = 3;
    constexpr double step_decay = 3;
    const OrdinalModel& model = coordinates_->get_model();
    const Hyperparameters direction = Hyperparameters(1, 1, 0, 0) * model.get_free_mask();
    Hyperparameters hyperparameters = state_.hyperparameters;
    Vector coefficients = state_.coefficients;
    double step_size = 2 * coordinates_->standard_deviations[ItemScale];
    for (int step = 0; step < step_count; ++step, step_size /= step_decay) {
      const double log_factor = step_size * normal_.sample(rng);
      const Hyperparameters proposed_hyperparameters = hyperparameters + log_factor * direction;
      Vector proposal = coefficients;
      proposal.head(model.item_count) *= std::exp(log_factor);
      const double log_likelihood = model.compute_log_likelihood(proposal);
      const double log_prior_ratio =
          model.prior.compute_log_densities(proposed_hyperparameters).sum() -
          model.prior.compute_log_densities(hyperparameters).sum();
      if (!rng.accept(log_likelihood - log_likelihood_ + log_prior_ratio)) continue;
      hyperparameters = proposed_hyperparameters;
      coefficients = std::move(proposal);
      log_likelihood_ = log_likelihood;
    }
    if (hyperparameters[ItemScale] == state_.hyperparameters[ItemScale]) return;
    Vector position = coordinates_->compute_position(coefficients, hyperparameters);
    position.tail<4>() = (model.get_free_mask() > 0)
                             .select(position.tail<4>().array(), state_.position.tail<4>().array());
    state_ = coordinates_->compute_state(std::move(position));
  }

  const Reparameterization* coordinates_;
  NormalSampler normal_;
  State state_;
  double log_likelihood_;
  double steps_per_quarter_ = 3;
  int adaptation_count_ = 0;
};

}  // namespace pyrank::utility
