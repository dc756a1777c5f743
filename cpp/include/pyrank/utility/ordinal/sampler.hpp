// Draws from the posterior for orders and pairs.
#pragma once

#include <pyrank/utility/ordinal/pilot.hpp>

namespace pyrank::utility {

/// The parameter columns are the centered utilities, γ + δ for each bias unit, the reliabilities,
/// the slopes, then σ, ω, the standard deviation of δ, and γ.
class OrdinalSampler {
 public:
  using Chain = OrdinalChain;

  /// `model` must outlive the sampler.
  OrdinalSampler(const OrdinalModel& model, const SamplerConfig& config, Control& control)
      : model_(&model),
        config_(config),
        moments_(estimate_moments(model, config, control)),
        coordinates_(make_reparameterization(model, moments_, config.thread_count, control)),
        runner_(config.thread_count) {
    for (int index = 0; index < config.chain_count; ++index)
      runner_.get_chains().emplace_back(coordinates_, compute_initial_position(index),
                                        Rng(config.seed, index + 1));
  }

  OrdinalSampler(const OrdinalSampler&) = delete;  // its chains point into it
  OrdinalSampler& operator=(const OrdinalSampler&) = delete;

  Draws run(mcmc::RunLength length, Control& control) {
    return runner_.run<float>(*this, length, control);
  }

  [[nodiscard]] double get_progress() const { return runner_.get_progress(); }
  [[nodiscard]] const SamplerConfig& get_config() const { return config_; }
  [[nodiscard]] const PosteriorMoments& get_moments() const { return moments_; }
  [[nodiscard]] const Reparameterization& get_coordinates() const { return coordinates_; }

  [[nodiscard]] int get_item_count() const { return model_->item_count; }
  [[nodiscard]] int get_parameter_count() const { return coordinates_.get_dimension(); }

  static double count_sweeps(mcmc::RunLength length) {
    return warm_up_sweeps + length.draw_count * count_trajectories(length.thinning);
  }

  static void warm_up(Chain& chain, mcmc::RunLength length, mcmc::SweepCounter& counter) {
    const double duration = length.thinning / count_trajectories(length.thinning);
    for (int sweep = 0; sweep < warm_up_sweeps; ++sweep) {
      chain.sweep_and_adapt(duration, counter.get_control());
      counter.count_sweep();
    }
  }

  /// Advances by `thinning` quarter periods.
  static void advance(Chain& chain, int thinning, mcmc::SweepCounter& counter) {
    const double trajectory_count = count_trajectories(thinning);
    for (int sweep = 0; sweep < trajectory_count; ++sweep) {
      chain.sweep(thinning / trajectory_count, counter.get_control());
      counter.count_sweep();
    }
  }

  void record_draw(Chain& chain, Eigen::Index row, Draws& draws, Control& /*control*/) const {
    const State& state = chain.get_state();
    const Vector coefficients = model_->convert_to_items(state.coefficients);
    Vector utilities = coefficients.head(model_->item_count);
    utilities.array() -= utilities.mean();
    write_ranks(utilities, chain.sorter, draws.ranks.row(row));
    const double gamma = state.hyperparameters[SharedBias];
    Vector values(get_parameter_count());
    values << utilities,
        coefficients.segment(utilities.size(), model_->bias_unit_count).array() + gamma,
        model_->compute_reliabilities(coefficients).matrix(),
        coefficients.tail(model_->get_slope_count()),
        state.hyperparameters.head<scale_count>().exp(), gamma;
    draws.parameters.row(row) = values.cast<float>();
  }

 private:
  static constexpr int warm_up_sweeps = 100;

  /// Slow directions gain more from longer trajectories than from more of them.
  static double count_trajectories(int thinning) { return std::ceil(std::sqrt(thinning) - 0.5); }

  /// The chains start apart in the scales, so that R̂ reveals separate modes of σ.
  [[nodiscard]] Vector compute_initial_position(int chain_index) const {
    constexpr double max_log_factor = 1.5;
    constexpr double max_standard_deviations = 6;
    const Hyperparameters reach =
        (max_standard_deviations * moments_.standard_deviations).min(max_log_factor);
    const Hyperparameters shift =
        config_.get_dispersion(chain_index) * reach * Hyperparameters(1, 1, 1, 0);
    // The effects of a pilot draw, shrunk with a smaller σ: a standard normal position could be
    // far in a tail if some items are unbeaten.
    Vector coefficients = moments_.sample[chain_index % moments_.sample.size()];
    const Array shrinkage = model_->compute_precisions(moments_.means) /
                            model_->compute_precisions(moments_.means + shift);
    coefficients.head(shrinkage.size()).array() *= shrinkage.sqrt().min(1.0);
    return coordinates_.compute_position(coefficients, moments_.means + shift);
  }

  const OrdinalModel* model_;
  SamplerConfig config_;
  PosteriorMoments moments_;
  Reparameterization coordinates_;
  mcmc::ChainRunner<Chain> runner_;
};

static_assert(mcmc::ModelFamily<OrdinalSampler, float> && mcmc::Sampler<OrdinalSampler, float>);

}  // namespace pyrank::utility
