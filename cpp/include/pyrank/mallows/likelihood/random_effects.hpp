// Partially pooled effects u, by which judges deviate from the shared θ. For reliability, e^u
// scales α and β, and is gamma distributed with mean 1 and standard deviation σ: a reliability near
// 0 is more plausible than a very large one. For bias, u is added to γ, and is normal with standard
// deviation σ. The prior on σ is half-normal.
#pragma once

#include <pyrank/core/random.hpp>
#include <pyrank/mallows/distribution/prior.hpp>

namespace pyrank::mallows {

/// The optimal step size of a one-dimensional random walk, in standard deviations of its target.
inline constexpr double optimal_step_scale = 2.4;

/// The step size of a random walk, tuned during the warm-up.
struct AdaptiveStepSize {
  double value = 0.3;

  void adapt(bool is_accepted) {
    constexpr double growth_factor = 1.12;
    constexpr double shrink_factor = 0.92;
    constexpr double min_value = 1e-6;
    constexpr double max_value = 5;
    value = std::clamp(value * (is_accepted ? growth_factor : shrink_factor), min_value, max_value);
  }
};

struct RandomEffects {
  EffectType type;
  double prior_scale;  ///< Of the prior on σ.
  double sigma;
  Eigen::ArrayXd values;

  [[nodiscard]] int size() const { return static_cast<int>(values.size()); }

  [[nodiscard]] Params apply_effect(Params params, double effect) const {
    if (type == Reliability) {
      params.head<2>() *= std::exp(effect);
    } else {
      params[Gamma] += effect;
    }
    return params;
  }

  /// The part of one effect's log density that depends on the effect.
  [[nodiscard]] double compute_log_kernel(double effect) const {
    return (type == Bias ? -effect * effect / 2 : effect - std::expm1(effect)) / (sigma * sigma);
  }

  /// Of all the effects and σ.
  [[nodiscard]] double compute_log_density() const {
    const double shape = 1 / (sigma * sigma);
    const double log_constant =
        type == Bias ? -std::log(sigma) : shape * (std::log(shape) - 1) - std::lgamma(shape);
    const double kernel_sum =
        values.unaryExpr([&](double effect) { return compute_log_kernel(effect); }).sum();
    return size() * log_constant + kernel_sum - sigma * sigma / (2 * prior_scale * prior_scale);
  }

  // Neither of these updates changes any judge's θ, so the likelihood cancels.

  void update_sigma(Rng& rng) {
    constexpr double log_sigma_step_scale = 1.7;
    const double old_log_density = compute_log_density();
    const double old_sigma = sigma;
    const double step = log_sigma_step_scale / std::sqrt(size()) * rng.normal();
    sigma *= std::exp(step);
    if (!rng.accept(compute_log_density() - old_log_density + step)) sigma = old_sigma;
  }

  /// Shifts `shared_params` and every effect in opposite directions.
  void update_center(Params& shared_params, const Prior& prior, Rng& rng) {
    const double step = optimal_step_scale * sigma / std::sqrt(size()) * rng.normal();
    const Params proposed_params = apply_effect(shared_params, step);
    if (!prior.bounds.contains(proposed_params)) return;
    const auto scaled_count =
        static_cast<double>(type == Bias ? 0 : prior.bounds.get_free_mask().head<2>().count());
    const auto compute_kernel_change = [&](double effect) {
      return compute_log_kernel(effect - step) - compute_log_kernel(effect);
    };
    const double log_ratio = values.unaryExpr(compute_kernel_change).sum() +
                             prior.compute_log_density(proposed_params) -
                             prior.compute_log_density(shared_params) + scaled_count * step;
    if (!rng.accept(log_ratio)) return;
    values -= step;
    shared_params = proposed_params;
  }
};

/// Random effects, their assignment to the judges, and the step sizes of their updates.
struct RandomEffectBlock {
  RandomEffects effects;
  std::vector<int> effect_indices;                 ///< For each judge.
  std::vector<std::vector<int>> judges_by_effect;  ///< The inverse of `effect_indices`.
  std::vector<AdaptiveStepSize> step_sizes;        ///< For each effect.
  AdaptiveStepSize scale_step_size;

  RandomEffectBlock(EffectType type, double prior_scale, std::vector<int> judge_effect_indices)
      : effects{.type = type,
                .prior_scale = prior_scale,
                .sigma = 0,
                .values = Eigen::ArrayXd::Zero(std::ranges::max(judge_effect_indices) + 1)},
        effect_indices(std::move(judge_effect_indices)),
        judges_by_effect(effects.size()),
        step_sizes(effects.size()) {
    for (int judge = 0; judge < std::ssize(effect_indices); ++judge)
      judges_by_effect[effect_indices[judge]].push_back(judge);
  }
};

}  // namespace pyrank::mallows
