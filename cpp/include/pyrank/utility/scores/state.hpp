#pragma once

#include <pyrank/utility/scores/judge_effects.hpp>
#include <pyrank/utility/scores/random_effects.hpp>

namespace pyrank::utility {

/// The latent variables of one entry.
struct LatentScore {
  double response;  ///< The latent score less its context effect, bias and covariates' term.
  double weight;    ///< The precision of its component of the `NoiseMixture`.
};

/// The state of one chain for scores.
struct ScoreState {
  /// `dispersion`, from −1 to 1, moves variance from the noise to the utilities.
  ScoreState(const ScoreModel& score_model, double dispersion, const Rng& chain_rng)
      : model(&score_model),
        rng(chain_rng),
        utilities(model->get_item_count(), initial_spread * std::exp(dispersion)),
        community_means(model->community_count, initial_spread),
        contexts(model->data.get_context_count(), initial_spread),
        biases(model->data.entries.bias_unit_count, model->prior.bias.spread_scale),
        judge_effects(score_model, compute_initial_spreads(model->prior, dispersion)),
        gamma(model->prior.bias.get_midpoint()),
        slopes(Vector::Zero(model->data.entries.get_slope_count())) {
    biases.values.setConstant(gamma);
    const Vector& values = model->data.entries.values;
    for (int entry = 0; entry < values.size(); ++entry)
      latent_scores.push_back({values[entry] - compute_adjustment(entry), 1});
  }

  [[nodiscard]] double get_bias(int bias_unit) const {
    return biases.values.size() == 0 ? gamma : biases.values[bias_unit];
  }

  [[nodiscard]] double get_prior_mean(int item) const {
    const int community = model->item_communities[item];
    return community == no_index ? 0 : community_means.values[community];
  }

  /// The sum of an entry's context effect, bias and covariates' term.
  [[nodiscard]] double compute_adjustment(int entry) const {
    const ScoreData& data = model->data;
    double adjustment = 0;
    if (const int unit = data.entries.bias_units[entry]; unit != no_index)
      adjustment += get_bias(unit);
    if (data.contexts.size() > 0 && data.contexts[entry] != no_index)
      adjustment += contexts.values[data.contexts[entry]];
    if (const int row = data.entries.get_covariate_row(entry); row != no_index)
      adjustment += data.entries.covariates.row(row).dot(slopes);
    return adjustment;
  }

  /// The response at which a censored entry reaches its threshold.
  [[nodiscard]] double compute_threshold(int entry) const {
    return model->data.entries.values[entry] - compute_adjustment(entry);
  }

  double sample_normal() { return model->normal.sample(rng); }

  const ScoreModel* model;
  Rng rng;
  RandomEffects utilities;
  RandomEffects community_means;
  RandomEffects contexts;
  RandomEffects biases;  ///< γ + δ.
  JudgeEffects judge_effects;
  double gamma;
  Vector slopes;
  std::vector<LatentScore> latent_scores;
  BucketSorter sorter;

 private:
  static constexpr double initial_spread = 0.5;

  static JudgeSpreads compute_initial_spreads(const ScorePrior& prior, double dispersion) {
    const double factor = std::exp(-dispersion / 2);
    const double noise_spread =
        prior.scale_spread_scale > 0 ? prior.noise_spread_scale * factor / 2 : 0;
    return {
        prior.min_noise + initial_spread * factor, initial_spread * factor,
        prior.scale_spread_scale * factor / 2,
        std::clamp(noise_spread, JudgeEffects::min_noise_spread, JudgeEffects::max_noise_spread)};
  }
};

}  // namespace pyrank::utility
