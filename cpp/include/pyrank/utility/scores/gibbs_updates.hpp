// The blocks of the Gibbs sampler for scores. Given the latent scores and their mixture components,
// each block is Gaussian.
#pragma once

#include <Eigen/Cholesky>
#include <pyrank/utility/scores/state.hpp>

namespace pyrank::utility {

/// Draws each entry's mixture component and censored score, and accumulates the judges' sums.
inline void update_latent_scores(ScoreState& state) {
  const ScoreModel& model = *state.model;
  const Entries& entries = model.data.entries;
  const double intercept = state.judge_effects.intercept;
  Rng rng = state.rng;  // a local copy stays in registers
  for (int index = 0; index < model.get_judge_count(); ++index) {
    const Judge judge = state.judge_effects.judges[index];
    const double root_precision = std::sqrt(judge.precision);
    JudgeSums sums;
    for (int entry = entries.offsets[index]; entry < entries.offsets[index + 1]; ++entry) {
      LatentScore& score = state.latent_scores[entry];
      const double utility = state.utilities.values[entries.items[entry]];
      const double mean = judge.offset + judge.scale * utility;
      const double error = score.response - mean;
      score.weight = NoiseMixture::sample_precision(error * error * judge.precision, rng);
      if (const int direction = model.data.censoring[entry]; direction != 0) {
        const double scale = direction * root_precision * std::sqrt(score.weight);
        const double minimum = (state.compute_threshold(entry) - mean) * scale;
        score.response = mean + model.normal.sample_above(minimum, rng) / scale;
      }
      sums.add(score.weight, utility, score.response - intercept - utility);
    }
    state.judge_effects.set_sums(index, sums);
  }
  state.rng = rng;
}

/// Adds each entry's likelihood of the effect `indices[entry]`, whose current value is
/// `get_value(index)`.
template <class GetValue>
void accumulate_likelihood(const ScoreState& state, const Indices& indices, GetValue get_value,
                           Array& precisions, Array& weighted_sums) {
  const Entries& entries = state.model->data.entries;
  for (int judge_index = 0; judge_index < entries.get_row_count(); ++judge_index) {
    const Judge& judge = state.judge_effects.judges[judge_index];
    for (int entry = entries.offsets[judge_index]; entry < entries.offsets[judge_index + 1];
         ++entry) {
      const int index = indices[entry];
      if (index == no_index) continue;
      const LatentScore& score = state.latent_scores[entry];
      const double mean = judge.offset + judge.scale * state.utilities.values[entries.items[entry]];
      const double precision = judge.precision * score.weight;
      precisions[index] += precision;
      weighted_sums[index] += precision * (score.response - mean + get_value(index));
    }
  }
}

/// Keeps the latent scores as they are, after the effects that `indices` select have changed.
inline void subtract_changes(ScoreState& state, const Indices& indices, const Array& changes) {
  for (int entry = 0; entry < indices.size(); ++entry)
    if (indices[entry] != no_index) state.latent_scores[entry].response -= changes[indices[entry]];
}

inline void update_contexts(ScoreState& state, bool adapt) {
  const ScoreModel& model = *state.model;
  RandomEffects& contexts = state.contexts;
  if (contexts.values.size() == 0) return;
  const Array previous = contexts.values;
  contexts.clear_likelihood();
  accumulate_likelihood(
      state, model.data.contexts, [&](int index) { return previous[index]; }, contexts.precisions,
      contexts.weighted_sums);
  contexts.update(0, model.prior.offset_spread_scale, adapt, model.normal, state.rng);
  subtract_changes(state, model.data.contexts, contexts.values - previous);
}

/// Draws γ given its likelihood. A draw outside its range is a rejected Metropolis proposal.
inline void update_gamma(ScoreState& state, double precision, double weighted_sum) {
  const BiasPrior& prior = state.model->prior.bias;
  precision += prior.get_precision();
  if (prior.is_fixed() || precision == 0) return;
  const double gamma = weighted_sum / precision + state.sample_normal() / std::sqrt(precision);
  if (prior.contains(gamma)) state.gamma = gamma;
}

inline void update_biases(ScoreState& state, bool adapt) {
  const ScoreModel& model = *state.model;
  const Indices& units = model.data.entries.bias_units;
  RandomEffects& biases = state.biases;
  const auto get_bias = [&](int unit) { return state.get_bias(unit); };
  if (biases.values.size() > 0) {
    const Array previous = biases.values;
    biases.clear_likelihood();
    accumulate_likelihood(state, units, get_bias, biases.precisions, biases.weighted_sums);
    const auto [precision, weighted_sum] = biases.compute_mean_likelihood();
    update_gamma(state, precision, weighted_sum);
    biases.update(state.gamma, model.prior.bias.spread_scale, adapt, model.normal, state.rng);
    subtract_changes(state, units, biases.values - previous);
  } else if (!model.prior.bias.is_fixed()) {
    const double previous = state.gamma;
    Array precision = Array::Zero(1);
    Array weighted_sum = Array::Zero(1);
    accumulate_likelihood(state, units, get_bias, precision, weighted_sum);
    update_gamma(state, precision[0], weighted_sum[0]);
    subtract_changes(state, units, Array::Constant(1, state.gamma - previous));
  }
}

/// Draws the slopes with the utilities integrated out, since a covariate such as length may be
/// nearly constant for each item. `update_utilities` must follow.
inline void update_slopes(ScoreState& state) {
  const Entries& entries = state.model->data.entries;
  const int slope_count = entries.get_slope_count();
  if (slope_count == 0) return;
  // The normal equations are those of the change in the slopes.
  Eigen::MatrixXd precision = Eigen::MatrixXd::Identity(slope_count, slope_count);
  Vector weighted_sums = -state.slopes;
  Vector couplings(slope_count);
  for (int item = 0; item < entries.item_count; ++item) {
    double item_precision = std::pow(state.utilities.standard_deviation, -2);
    double item_sum = 0;
    couplings.setZero();
    for (const auto [entry, judge_index] : state.model->item_entries[item]) {
      const Judge& judge = state.judge_effects.judges[judge_index];
      const LatentScore& score = state.latent_scores[entry];
      const double weight = judge.precision * score.weight;
      const double error = score.response - judge.offset - judge.scale * state.get_prior_mean(item);
      item_precision += weight * judge.scale * judge.scale;
      item_sum += weight * judge.scale * error;
      if (entries.covariate_rows[entry] == no_index) continue;
      const auto values = entries.covariates.row(entries.covariate_rows[entry]);
      for (int slope = 0; slope < slope_count; ++slope) {
        const double weighted_value = weight * values[slope];
        couplings[slope] += weighted_value * judge.scale;
        weighted_sums[slope] += weighted_value * error;
        for (int other = slope; other < slope_count; ++other)
          precision(other, slope) += weighted_value * values[other];
      }
    }
    precision.noalias() -= couplings * (couplings.transpose() / item_precision);
    weighted_sums -= couplings * (item_sum / item_precision);
  }
  const Eigen::LLT<Eigen::MatrixXd> factorization(precision);  // reads the lower triangle
  Vector noise(slope_count);
  for (double& value : noise) value = state.sample_normal();
  const Vector change = factorization.solve(weighted_sums + factorization.matrixL() * noise);
  state.slopes += change;
  subtract_changes(state, entries.covariate_rows, entries.covariates * change);
}

/// Whether the scores of an item disagree enough for its utility to have several modes, one for
/// each choice of outliers. It depends on neither the utility nor the mixture components.
inline bool is_discordant(const ScoreState& state, int item) {
  constexpr std::size_t max_score_count = 10;
  constexpr double min_excess_chi_square = 7;
  const auto& entries = state.model->item_entries[item];
  if (entries.size() < 2 || entries.size() > max_score_count) return false;
  double precision = 0;
  double weighted_sum = 0;
  double chi_square = 0;
  for (const auto [entry, judge_index] : entries) {
    const Judge& judge = state.judge_effects.judges[judge_index];
    const double residual = state.latent_scores[entry].response - judge.offset;
    precision += judge.precision * judge.scale * judge.scale;
    weighted_sum += judge.precision * judge.scale * residual;
    chi_square += judge.precision * residual * residual;
  }
  const double threshold = static_cast<double>(entries.size()) + min_excess_chi_square;
  return (chi_square - threshold) * precision > weighted_sum * weighted_sum;
}

inline void update_utilities(ScoreState& state, bool adapt) {
  const ScoreModel& model = *state.model;
  const Entries& entries = model.data.entries;
  RandomEffects& utilities = state.utilities;
  utilities.clear_likelihood();
  for (int index = 0; index < model.get_judge_count(); ++index) {
    const Judge judge = state.judge_effects.judges[index];
    const double gain = judge.precision * judge.scale;
    for (int entry = entries.offsets[index]; entry < entries.offsets[index + 1]; ++entry) {
      const LatentScore score = state.latent_scores[entry];
      const int item = entries.items[entry];
      utilities.precisions[item] += score.weight * gain * judge.scale;
      utilities.weighted_sums[item] += score.weight * gain * (score.response - judge.offset);
    }
  }
  const Array means = Array::NullaryExpr(
      model.get_item_count(), [&](Eigen::Index item) { return state.get_prior_mean(item); });
  utilities.weighted_sums -= means * utilities.precisions;
  utilities.update(0, model.prior.sigma_scale, adapt, model.normal, state.rng);
  utilities.values += means;
}

inline void update_community_means(ScoreState& state, bool adapt) {
  const ScoreModel& model = *state.model;
  RandomEffects& means = state.community_means;
  if (means.values.size() == 0) return;
  const double precision = std::pow(state.utilities.standard_deviation, -2);
  means.clear_likelihood();
  for (int item = 0; item < model.get_item_count(); ++item)
    if (const int community = model.item_communities[item]; community != no_index) {
      means.precisions[community] += precision;
      means.weighted_sums[community] += precision * state.utilities.values[item];
    }
  means.update(0, model.prior.offset_spread_scale, adapt, model.normal, state.rng);
}

}  // namespace pyrank::utility
