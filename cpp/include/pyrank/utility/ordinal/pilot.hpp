// Finds the reparameterization: first from the posterior mode, then from short pilot runs, which
// also reflect the posterior's skew.
#pragma once

#include <pyrank/utility/ordinal/chain.hpp>

namespace pyrank::utility {

/// A summary of the posterior, from which a `Reparameterization` is built.
struct PosteriorMoments {
  Vector coefficients;  ///< The mean.
  Vector gradient;      ///< The mean gradient of the log-likelihood.
  std::vector<Vector> sample;
  Hyperparameters means;
  Hyperparameters standard_deviations;
};

/// One Newton step, halved until the log posterior increases. Returns the increase.
inline double apply_newton_step(const OrdinalModel& model, const Information& information,
                                const QuadraticApproximation& quadratic, const Array& precisions,
                                PosteriorMoments& moments) {
  constexpr int max_halvings = 30;
  const int gamma_index = model.get_effect_count();
  const Vector prior_mean =
      Vector::Unit(model.get_coefficient_count(), gamma_index) * model.prior.bias.get_midpoint();
  const auto compute_log_posterior = [&](const Vector& point) {
    return model.compute_log_likelihood(point) -
           (precisions * (point - prior_mean).array().square()).sum() / 2;
  };
  Vector& point = moments.coefficients;
  Vector step =
      solve_newton_system(information, quadratic, precisions,
                          moments.gradient.array() - precisions * (point - prior_mean).array());
  const double initial_value = compute_log_posterior(point);
  for (int halving = 0; halving < max_halvings; ++halving, step /= 2) {
    const double increase = compute_log_posterior(point + step) - initial_value;
    if (increase > 0) {
      point += step;
      moments.gradient = model.compute_gradient(point);
      return increase;
    }
  }
  return 0;
}

/// MacKay's fixed-point update of the scales, and the standard deviations from Fisher information.
inline void update_hyperparameters(const OrdinalModel& model,
                                   const QuadraticApproximation& quadratic,
                                   PosteriorMoments& moments) {
  constexpr double max_range_fraction = 0.9;
  constexpr double min_prior_slope = 0.1;
  const Array precisions = model.compute_precisions(moments.means);
  const Array variances = (quadratic.curvatures + precisions).inverse();
  const Array squares = moments.coefficients.head(precisions.size()).array().square();
  const Hyperparameters prior_slopes =
      (1 - model.prior.compute_gradient(moments.means)).max(min_prior_slope);
  for (int scale = 0; scale < scale_count; ++scale) {
    const Array shares =
        std::exp(2 * moments.means[scale]) * model.loadings.col(scale).array() * precisions;
    const Array resolved = shares * quadratic.curvatures * variances;
    const double ratio =
        ((shares * precisions * squares).sum() + 1) / (resolved.sum() + prior_slopes[scale]);
    moments.means[scale] += std::log(ratio) / 2;
    moments.standard_deviations[scale] = 1 / std::sqrt(2 * resolved.square().sum() + 1);
  }
  const BiasPrior& bias = model.prior.bias;
  const double reach = max_range_fraction * (bias.maximum - bias.minimum) / 2;
  double& gamma = moments.coefficients[precisions.size()];
  gamma = std::clamp(gamma, bias.get_midpoint() - reach, bias.get_midpoint() + reach);
  moments.means[SharedBias] = gamma;
  moments.standard_deviations[SharedBias] =
      1 / std::sqrt(quadratic.gamma_curvature + compute_gamma_precision(bias));
  moments.standard_deviations *= model.get_free_mask();
}

/// Alternates Newton steps in the coefficients with updates of the hyperparameters.
inline PosteriorMoments find_posterior_mode(const OrdinalModel& model, Control& control) {
  constexpr int max_rounds = 40;
  constexpr int required_small_steps = 3;
  constexpr double small_increase = 0.5;
  const OrdinalPrior& prior = model.prior;
  const int gamma_index = model.get_effect_count();
  PosteriorMoments moments;
  moments.coefficients =
      Vector::Unit(model.get_coefficient_count(), gamma_index) * prior.bias.get_midpoint();
  moments.gradient = model.compute_gradient(moments.coefficients);
  moments.means << std::log(prior.sigma_mean), std::log(prior.sigma_mean),
      std::log(prior.bias.spread_scale), prior.bias.get_midpoint();
  for (int round = 0, small_steps = 0; round < max_rounds && small_steps < required_small_steps;
       ++round) {
    const Information information(model, {moments.coefficients});
    const QuadraticApproximation quadratic(model, information, moments.coefficients,
                                           moments.gradient, Axes::Effects, 1, control);
    const Array precisions = compute_coefficient_precisions(model, moments.means);
    if (apply_newton_step(model, information, quadratic, precisions, moments) < small_increase)
      ++small_steps;
    update_hyperparameters(model, quadratic, moments);
  }
  moments.sample = {moments.coefficients};
  return moments;
}

/// Rotating a vector costs the square of the item count, so larger sparse designs do without.
inline Axes select_axes(const OrdinalModel& model) {
  constexpr int max_cheap_item_count = 200;
  constexpr int max_item_count = 500;
  constexpr double max_cells_per_term = 20;
  const int item_count = model.item_count;
  const bool is_dense = std::pow(item_count, 2) <= max_cells_per_term * model.statistics.size();
  return item_count <= (is_dense ? max_item_count : max_cheap_item_count) ? Axes::Eigenvectors
                                                                          : Axes::Effects;
}

inline Reparameterization make_reparameterization(const OrdinalModel& model,
                                                  const PosteriorMoments& moments, int thread_count,
                                                  Control& control) {
  const Information information(model, moments.sample);
  QuadraticApproximation quadratic(model, information, moments.coefficients, moments.gradient,
                                   select_axes(model), thread_count, control);
  return {model, information, std::move(quadratic), moments.means, moments.standard_deviations};
}

/// The moments of a run of `draw_count` draws in the coordinates that `previous` gives.
inline PosteriorMoments run_pilot(const OrdinalModel& model, const PosteriorMoments& previous,
                                  int draw_count, const Rng& rng, int thread_count,
                                  Control& control) {
  // The information at each sampled point costs a product for each axis.
  constexpr int product_budget = 300;
  constexpr int max_sample_size = 24;
  const int axis_count =
      select_axes(model) == Axes::Eigenvectors ? model.item_count : model.get_mode_count();
  const int sample_size = std::clamp(product_budget / axis_count, 2, max_sample_size);

  const Reparameterization coordinates =
      make_reparameterization(model, previous, thread_count, control);
  OrdinalChain chain(coordinates,
                     coordinates.compute_position(previous.coefficients, previous.means), rng);
  for (int sweep = 0; sweep < draw_count / 2; ++sweep) chain.sweep_and_adapt(1, control);
  const Vector zero = Vector::Zero(previous.coefficients.size());
  PosteriorMoments moments{zero, zero, {}, previous.means, previous.standard_deviations};
  Eigen::Array4Xd deviations(4, draw_count);
  for (int draw = 0; draw < draw_count; ++draw) {
    chain.sweep_and_adapt(1, control);
    const State& state = chain.get_state();
    moments.coefficients += state.coefficients / draw_count;
    moments.gradient += state.likelihood_gradient / draw_count;
    if (draw * sample_size % draw_count < sample_size) moments.sample.push_back(state.coefficients);
    deviations.col(draw) = state.hyperparameters - previous.means;
  }
  const Hyperparameters shift = deviations.rowwise().mean();
  const Hyperparameters squares = (deviations.colwise() - shift).square().rowwise().sum();
  moments.means += shift;
  // The previous estimate keeps a free hyperparameter's standard deviation above 0.
  moments.standard_deviations =
      ((squares + previous.standard_deviations.square()) / draw_count).sqrt();
  return moments;
}

inline PosteriorMoments estimate_moments(const OrdinalModel& model, const SamplerConfig& config,
                                         Control& control) {
  Rng rng(config.seed);
  PosteriorMoments moments = find_posterior_mode(model, control);
  for (const int draw_count : {30, 60, 120})
    moments =
        run_pilot(model, moments, draw_count, Rng(rng.next_bits()), config.thread_count, control);
  return moments;
}

}  // namespace pyrank::utility
