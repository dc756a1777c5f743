// Draws from the posterior for scores.
#pragma once

#include <pyrank/utility/scores/joint_moves.hpp>

namespace pyrank::utility {

inline void sweep_scores(ScoreState& state, Phase phase) {
  const bool adapt = phase != Phase::Sampling;
  const ScoreModel& model = *state.model;
  update_contexts(state, adapt);
  update_biases(state, adapt);
  update_slopes(state);
  update_utilities(state, adapt);
  for (int index = 0; index < model.community_count; ++index) translate_community(state, index);
  for (int item = 0; item < model.get_item_count(); ++item)
    if (is_discordant(state, item)) update_discordant_item(state, item);
  for (const int item : model.censored_items) update_censored_item(state, item);

  update_community_means(state, adapt);
  const std::span means(state.community_means.values.data(), state.community_means.values.size());
  const MoveScope whole{model.whole.items, model.whole.judges, means, true};
  translate_utilities(state, whole);
  rescale_utilities(state, whole);
  translate_contexts(state);
  if (model.components.size() > 1)
    for (const auto& [items, judges, first_community, community_count] : model.components) {
      const MoveScope scope{items, judges, means.subspan(first_community, community_count), false};
      translate_utilities(state, {items, judges, {}, false});
      translate_utilities(state, scope);
      rescale_utilities(state, scope);
    }

  update_latent_scores(state);
  state.judge_effects.update(phase, state.rng);
}

/// A draw is expressed relative to the average judge, which the scores identify. Its columns are:
/// each item's expected score from that judge; each judge's offset at the average item, each
/// judge's scale, and each judge's noise; γ + δ for each bias unit; the context effects; the
/// slopes; and the `scalar_count` values σ, the four `JudgeSpreads`, the standard deviation of δ,
/// and γ.
class ScoreSampler {
 public:
  using Chain = ScoreState;
  static constexpr int scalar_count = 7;

  /// `model` must outlive the sampler. Without `records_judges`, draws have no judges' columns.
  ScoreSampler(const ScoreModel& model, const SamplerConfig& config, bool records_judges)
      : model_(&model), records_judges_(records_judges), runner_(config.thread_count) {
    for (int index = 0; index < config.chain_count; ++index)
      runner_.get_chains().emplace_back(model, config.get_dispersion(index),
                                        Rng(config.seed, index));
  }

  Draws run(mcmc::RunLength length, Control& control) {
    Draws draws = runner_.run<float>(*this, length, control);
    is_warm_ = true;
    return draws;
  }

  [[nodiscard]] double get_progress() const { return runner_.get_progress(); }
  [[nodiscard]] int get_item_count() const { return model_->get_item_count(); }

  [[nodiscard]] int get_parameter_count() const {
    const int judge_columns = records_judges_ ? 3 * model_->get_judge_count() : 0;
    return get_item_count() + judge_columns + model_->data.entries.bias_unit_count +
           model_->data.get_context_count() + model_->data.entries.get_slope_count() + scalar_count;
  }

  [[nodiscard]] double count_sweeps(mcmc::RunLength length) const {
    return count_warm_up_sweeps(length) + static_cast<double>(length.draw_count) * length.thinning;
  }

  void warm_up(Chain& chain, mcmc::RunLength length, mcmc::SweepCounter& counter) const {
    for (int sweep = 0; sweep < count_warm_up_sweeps(length); ++sweep) {
      const bool is_transient = !is_warm_ && sweep < transient_sweeps;
      sweep_scores(chain, is_transient ? Phase::Transient : Phase::Adaptation);
      counter.count_sweep();
    }
  }

  static void advance(Chain& chain, int thinning, mcmc::SweepCounter& counter) {
    for (int sweep = 0; sweep < thinning; ++sweep) {
      sweep_scores(chain, Phase::Sampling);
      counter.count_sweep();
    }
  }

  void record_draw(Chain& chain, Eigen::Index row, Draws& draws, Control& /*control*/) const {
    const std::vector<Judge> judges = describe_judges(chain);
    const auto judge_count = static_cast<double>(judges.size());
    const double mean_utility = chain.utilities.values.mean();
    const double mean_context = chain.contexts.values.size() > 0 ? chain.contexts.values.mean() : 0;
    double mean_scale = 0;
    double mean_offset = 0;
    for (const Judge& judge : judges) {
      mean_scale += judge.scale / judge_count;
      mean_offset += judge.offset / judge_count;
    }
    const Vector scores = mean_context + mean_offset + mean_scale * chain.utilities.values;
    write_ranks(scores, chain.sorter, draws.ranks.row(row));

    float* cell = draws.parameters.row(row).data();
    const auto write = [&](double value) { *cell++ = static_cast<float>(value); };
    for (const double score : scores) write(score);
    if (records_judges_) {
      for (const Judge& judge : judges)
        write(judge.offset - mean_offset + (judge.scale - mean_scale) * mean_utility);
      for (const Judge& judge : judges) write(judge.scale / mean_scale);
      for (const Judge& judge : judges) write(1 / std::sqrt(judge.precision));
    }
    for (const double bias : chain.biases.values) write(bias);
    for (const double effect : chain.contexts.values) write(effect - mean_context);
    for (const double slope : chain.slopes) write(slope);
    write(chain.utilities.standard_deviation * std::abs(mean_scale));
    for (const double spread : chain.judge_effects.spreads) write(spread);
    write(chain.biases.standard_deviation);
    write(chain.gamma);
  }

 private:
  static constexpr int transient_sweeps = 50;

  [[nodiscard]] int count_warm_up_sweeps(mcmc::RunLength length) const {
    constexpr int initial_sweeps = transient_sweeps + 80;
    constexpr int sweeps_per_thinning = 20;
    return (is_warm_ ? 0 : initial_sweeps) + sweeps_per_thinning * length.thinning;
  }

  /// Where the model gives all judges the same weight, their scale and noise are still described,
  /// by a weakly pooled regression on the utilities that does not feed back into the chain.
  std::vector<Judge> describe_judges(Chain& chain) const {
    constexpr double descriptive_spread = 0.5;
    if (model_->prior.scale_spread_scale > 0) return chain.judge_effects.judges;
    JudgeSpreads spreads = chain.judge_effects.spreads;
    spreads[ScaleSpread] = descriptive_spread;
    spreads[NoiseSpread] = JudgeEffects::max_noise_spread;
    return chain.judge_effects.sample_judges(spreads, chain.rng);
  }

  const ScoreModel* model_;
  bool records_judges_;
  mcmc::ChainRunner<Chain> runner_;
  bool is_warm_ = false;
};

static_assert(mcmc::ModelFamily<ScoreSampler, float> && mcmc::Sampler<ScoreSampler, float>);

}  // namespace pyrank::utility
