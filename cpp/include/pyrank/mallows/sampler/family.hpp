// The `mcmc::ModelFamily` of the vote model: the warm-up, the sweeps and the draws of one run.
#pragma once

#include <pyrank/mallows/sampler/sweep_schedule.hpp>
#include <pyrank/mcmc/chain_runner.hpp>

namespace pyrank::mallows {

/// A draw's parameters are θ, and then `Likelihood::get_judge_effects`.
template <Likelihood LikelihoodType>
class Family {
 public:
  using Chain = mallows::Chain<LikelihoodType>;

  /// For one run of `chains`, with `draw_count` draws from each.
  Family(const SweepSchedule& schedule, const std::vector<Chain>& chains, int draw_count,
         double simulated_judge_count)
      : schedule_(schedule),
        item_count_(chains[0].get_latent_order().size()),
        effect_count_(static_cast<int>(chains[0].get_likelihood().get_judge_effects().size())),
        draw_count_(draw_count),
        table_check_period_(
            std::max(draw_count * static_cast<int>(chains.size()) / table_check_count, 1)),
        simulated_judge_count_(simulated_judge_count),
        error_estimators_(chains.size()) {}

  [[nodiscard]] int get_item_count() const { return item_count_; }
  [[nodiscard]] int get_parameter_count() const { return parameter_count + effect_count_; }

  [[nodiscard]] static double count_sweeps(mcmc::RunLength length) {
    return count_warmup_sweeps(length) + count_sampling_sweeps(length);
  }

  void warm_up(Chain& chain, mcmc::RunLength length, mcmc::SweepCounter& counter) const {
    const int sweep_count = count_warmup_sweeps(length);
    for (const int divisor : adaptation_window_divisors) {
      chain.get_proposal().restart_adaptation();
      run_sweeps(chain, sweep_count / divisor, /*adapt=*/true, counter);
    }
  }

  void advance(Chain& chain, int thinning, mcmc::SweepCounter& counter) const {
    run_sweeps(chain, thinning, /*adapt=*/false, counter);
  }

  /// Also measures the error of the normalizers.
  void record_draw(Chain& chain, Eigen::Index row, mcmc::Draws& draws, Control& control) {
    LikelihoodType& likelihood = chain.get_likelihood();
    const Positions& positions = chain.get_latent_order().positions;
    for (int item = 0; item < item_count_; ++item)
      draws.ranks(row, item) = static_cast<std::int16_t>(positions[item] + 1);
    draws.parameters.row(row).head(parameter_count) = chain.get_params();
    draws.parameters.row(row).tail(effect_count_) = likelihood.get_judge_effects();

    NormalizerErrorEstimator& error_estimator = error_estimators_[row / draw_count_];
    if (row % table_check_period_ == 0)
      error_estimator.add_table_error(likelihood.measure_table_error(control));
    const bool is_last_draw = (row + 1) % draw_count_ == 0;
    if (is_last_draw && simulated_judge_count_ > 0) {
      const auto chain_count = static_cast<double>(error_estimators_.size());
      const double resample_count = mixing_check_vote_count / simulated_judge_count_ / chain_count;
      likelihood.measure_mixing(resample_count, error_estimator, chain.get_rng(), control);
    }
  }

  /// `NormalizerErrorEstimator::estimate_error` over all chains.
  [[nodiscard]] double estimate_normalizer_error() const {
    NormalizerErrorEstimator merged;
    for (const NormalizerErrorEstimator& estimator : error_estimators_) merged.merge(estimator);
    return merged.estimate_error();
  }

 private:
  static constexpr double sampling_sweeps_per_warmup_sweep = 10;
  static constexpr double min_warmup_sweeps = 200;
  static constexpr double warmup_limit_base = 900;
  static constexpr double warmup_limit_per_thinning = 100;
  static constexpr std::array adaptation_window_divisors{8, 8, 4, 2};
  static constexpr int table_check_count = 12;
  static constexpr double mixing_check_vote_count = 40'000;  ///< Measures a correlation to 0.5%.

  static double count_sampling_sweeps(mcmc::RunLength length) {
    return static_cast<double>(length.draw_count) * length.thinning;
  }

  static int count_warmup_sweeps(mcmc::RunLength length) {
    const double max_warmup_sweeps =
        warmup_limit_per_thinning * length.thinning + warmup_limit_base;
    return static_cast<int>(
        std::clamp(count_sampling_sweeps(length) / sampling_sweeps_per_warmup_sweep,
                   min_warmup_sweeps, max_warmup_sweeps));
  }

  void run_sweeps(Chain& chain, int sweep_count, bool adapt, mcmc::SweepCounter& counter) const {
    for (int sweep = 0; sweep < sweep_count; ++sweep) {
      schedule_.run_sweep(chain, adapt, counter.get_control());
      counter.count_sweep();
    }
  }

  const SweepSchedule& schedule_;
  int item_count_;
  int effect_count_;
  int draw_count_;
  int table_check_period_;
  double simulated_judge_count_;
  std::vector<NormalizerErrorEstimator> error_estimators_;  ///< For each chain.
};

}  // namespace pyrank::mallows
