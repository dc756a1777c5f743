// Moves along the directions that the Gibbs blocks traverse slowly: those that change several
// blocks together and leave the fit to the scores as it is, and jumps between an item's modes.
#pragma once

#include <pyrank/utility/scores/gibbs_updates.hpp>

namespace pyrank::utility {

/// Jumps from one score's implied utility to another's, with the mixture components integrated out.
/// The components must be drawn again before anything else uses them.
inline void update_discordant_item(ScoreState& state, int item) {
  const auto& entries = state.model->item_entries[item];
  const auto& judges = state.judge_effects.judges;
  const auto compute_log_density = [&](double utility) {
    double log_density =
        -std::pow((utility - state.get_prior_mean(item)) / state.utilities.standard_deviation, 2) /
        2;
    for (const auto [entry, judge_index] : entries) {
      const Judge& judge = judges[judge_index];
      const double error =
          state.latent_scores[entry].response - judge.offset - judge.scale * utility;
      log_density += NoiseMixture::compute_log_density(error * error * judge.precision);
    }
    return log_density;
  };
  const auto compute_implied_utility = [&](int index) {
    const Judge& judge = judges[entries[index].judge];
    return (state.latent_scores[entries[index].entry].response - judge.offset) / judge.scale;
  };
  constexpr int step_count = 3;
  const int score_count = static_cast<int>(entries.size());
  double& utility = state.utilities.values[item];
  double current = compute_log_density(utility);
  for (int step = 0; step < step_count; ++step) {
    const int from = state.rng.uniform_int(score_count);
    const int to = (from + 1 + state.rng.uniform_int(score_count - 1)) % score_count;
    const double proposal = utility + compute_implied_utility(to) - compute_implied_utility(from);
    const double proposed = compute_log_density(proposal);
    if (state.rng.accept(proposed - current)) {
      utility = proposal;
      current = proposed;
    }
  }
}

/// Translates an item that has only censored scores together with those scores.
inline void update_censored_item(ScoreState& state, int item) {
  constexpr int step_count = 3;
  const auto& entries = state.model->item_entries[item];
  const double sigma = state.utilities.standard_deviation;
  double& utility = state.utilities.values[item];
  for (int step = 0; step < step_count; ++step) {
    const double shift = sigma * state.sample_normal();
    const auto get_response = [&](ScoreModel::ItemEntry entry) {
      return state.latent_scores[entry.entry].response +
             state.judge_effects.judges[entry.judge].scale * shift;
    };
    const auto is_beyond_threshold = [&](ScoreModel::ItemEntry entry) {
      const int direction = state.model->data.censoring[entry.entry];
      return direction * (get_response(entry) - state.compute_threshold(entry.entry)) > 0;
    };
    if (!state.rng.accept(-shift * (utility - state.get_prior_mean(item) + shift / 2) /
                          (sigma * sigma)) ||
        !std::ranges::all_of(entries, is_beyond_threshold))
      continue;
    for (const auto entry : entries)
      state.latent_scores[entry.entry].response = get_response(entry);
    utility += shift;
  }
}

/// The Gaussian conditional of a shift along a direction, from independent normal priors.
struct ShiftDistribution {
  /// A variable at `deviation` from its prior mean changes by `slope` × the shift.
  void add_prior(double deviation, double slope, double prior_precision) {
    precision += prior_precision * slope * slope;
    weighted_sum -= prior_precision * slope * deviation;
  }

  double sample(ScoreState& state) const {
    return weighted_sum / precision + state.sample_normal() / std::sqrt(precision);
  }

  double precision = 0;
  double weighted_sum = 0;
};

/// Raises a community's utilities and their mean, and lowers its judges' offsets. Only the entries
/// that link it to others change their fit. It needs current mixture components.
inline void translate_community(ScoreState& state, int index) {
  const ScoreModel& model = *state.model;
  const auto& [items, judges, links] = model.communities[index];
  if (links.empty()) return;  // It is a component, which has its own moves.
  JudgeEffects& effects = state.judge_effects;
  ShiftDistribution distribution;
  distribution.add_prior(state.community_means.values[index], 1,
                         std::pow(state.community_means.standard_deviation, -2));
  for (const int judge : judges)
    distribution.add_prior(effects.judges[judge].offset - effects.intercept,
                           -effects.judges[judge].scale,
                           effects.compute_prior_precision(judge, OffsetSpread));
  for (const auto [entry, judge_index] : links) {
    const Judge& judge = effects.judges[judge_index];
    const LatentScore& score = state.latent_scores[entry];
    const int item = model.data.entries.items[entry];
    const double error = judge.offset + judge.scale * state.utilities.values[item] - score.response;
    const double slope = model.item_communities[item] == index ? judge.scale : -judge.scale;
    distribution.add_prior(error, slope, judge.precision * score.weight);
  }
  const double shift = distribution.sample(state);
  state.community_means.values[index] += shift;
  for (const int item : items) state.utilities.values[item] += shift;
  for (const int judge : judges)
    effects.judges[judge].offset -= effects.judges[judge].scale * shift;
}

/// The variables that one move changes: all of them, or those of one component.
struct MoveScope {
  std::span<const int> items;
  std::span<const int> judges;
  std::span<double> community_means;
  bool is_global;
};

/// Raises the utilities and their prior means, and lowers the offsets. A global move also lowers
/// the intercept.
inline void translate_utilities(ScoreState& state, const MoveScope& scope) {
  JudgeEffects& effects = state.judge_effects;
  const double intercept_slope = scope.is_global ? 1 : 0;
  ShiftDistribution distribution;
  distribution.add_prior(effects.intercept, -intercept_slope,
                         std::pow(state.model->prior.intercept_scale, -2));
  const double utility_precision = std::pow(state.utilities.standard_deviation, -2);
  for (const int item : scope.items)
    if (scope.community_means.empty() || state.model->item_communities[item] == no_index)
      distribution.add_prior(state.utilities.values[item] - state.get_prior_mean(item), 1,
                             utility_precision);
  for (const double mean : scope.community_means)
    distribution.add_prior(mean, 1, std::pow(state.community_means.standard_deviation, -2));
  for (const int index : scope.judges)
    distribution.add_prior(effects.judges[index].offset - effects.intercept,
                           intercept_slope - effects.judges[index].scale,
                           effects.compute_prior_precision(index, OffsetSpread));
  const double shift = distribution.sample(state);
  effects.intercept -= intercept_slope * shift;
  for (const int item : scope.items) state.utilities.values[item] += shift;
  for (double& mean : scope.community_means) mean += shift;
  for (const int index : scope.judges)
    effects.judges[index].offset -= effects.judges[index].scale * shift;
}

/// Multiplies the utilities and their prior means by a factor f, and divides the judges' scales by
/// it. A global move also multiplies the standard deviations of the utilities and of their means.
inline void rescale_utilities(ScoreState& state, const MoveScope& scope) {
  constexpr int step_count = 4;
  constexpr double step_in_standard_deviations = 2.4;
  JudgeEffects& effects = state.judge_effects;
  const ScorePrior& prior = state.model->prior;
  if (prior.scale_spread_scale == 0) return;
  double& sigma = state.utilities.standard_deviation;
  double& mean_spread = state.community_means.standard_deviation;
  // The log density is power × log f − (square × f² + inverse_square / f²) / 2 + inverse / f.
  double power = 0;
  double square = 0;
  const auto add_scaled_variable = [&](double standardized_value) {
    power += 1;
    square += standardized_value * standardized_value;
  };
  if (scope.is_global) {
    add_scaled_variable(sigma / prior.sigma_scale);
    if (!scope.community_means.empty())
      add_scaled_variable(mean_spread / prior.offset_spread_scale);
  } else {
    for (const int item : scope.items)
      add_scaled_variable((state.utilities.values[item] - state.get_prior_mean(item)) / sigma);
    for (const double mean : scope.community_means) add_scaled_variable(mean / mean_spread);
  }
  double precision = 2 * power;
  double inverse = 0;
  double inverse_square = 0;
  for (const int index : scope.judges) {
    const double prior_precision = effects.compute_prior_precision(index, ScaleSpread);
    const double scale = effects.judges[index].scale;
    precision += prior_precision;
    inverse += prior_precision * scale;
    inverse_square += prior_precision * scale * scale;
    power -= 1;
  }
  const auto compute_log_density = [&](double log_factor) {
    const double f = std::exp(log_factor);
    return power * log_factor - (square * f * f + inverse_square / (f * f)) / 2 + inverse / f;
  };
  double log_factor = 0;
  for (int step = 0; step < step_count; ++step) {
    const double proposal =
        log_factor + step_in_standard_deviations / std::sqrt(precision) * state.sample_normal();
    if (state.rng.accept(compute_log_density(proposal) - compute_log_density(log_factor)))
      log_factor = proposal;
  }
  const double factor = std::exp(log_factor);
  // Opposed camps of judges leave the sign of f uncertain too.
  const double signed_factor = state.rng.accept(-2 * inverse / factor) ? -factor : factor;
  if (scope.is_global) sigma *= factor;
  if (scope.is_global && !scope.community_means.empty()) mean_spread *= factor;
  for (const int item : scope.items) state.utilities.values[item] *= signed_factor;
  for (double& mean : scope.community_means) mean *= signed_factor;
  for (const int index : scope.judges) effects.judges[index].scale /= signed_factor;
}

/// Raises the context effects, and lowers the intercept and the offsets.
inline void translate_contexts(ScoreState& state) {
  const Indices& indices = state.model->data.contexts;
  if (indices.size() == 0 || indices.minCoeff() == no_index) return;
  JudgeEffects& effects = state.judge_effects;
  ShiftDistribution distribution;
  distribution.add_prior(effects.intercept, -1, std::pow(state.model->prior.intercept_scale, -2));
  const double precision = std::pow(state.contexts.standard_deviation, -2);
  for (const double value : state.contexts.values) distribution.add_prior(value, 1, precision);
  const double shift = distribution.sample(state);
  state.contexts.values += shift;
  effects.intercept -= shift;
  for (Judge& judge : effects.judges) judge.offset -= shift;
  for (LatentScore& score : state.latent_scores) score.response -= shift;
}

}  // namespace pyrank::utility
