// Which updates make up one sweep of a chain, and how often each is applied.
#pragma once

#include <pyrank/mallows/sampler/interleave_move.hpp>
#include <pyrank/mallows/sampler/mode_jump.hpp>

namespace pyrank::mallows {

class SweepSchedule {
 public:
  /// `data` must outlive the schedule.
  SweepSchedule(const SufficientStatistics& data, const ParameterBounds& bounds,
                bool uses_exchange_algorithm, Control& control)
      : data_(data),
        weak_cuts_(find_weak_cuts(data, control)),
        is_mostly_imputed_(count_observations(data.imputed_ties, max_summed_tie_size) >
                           mostly_imputed_fraction * data.observation_count),
        parameter_step_count_(static_cast<int>(bounds.get_free_mask().count())) {
    if (!data.imputed_ties.empty()) ++parameter_step_count_;
    if (uses_exchange_algorithm) {
      parameter_step_count_ *= exchange_step_multiplier;
      warmup_parameter_step_count_ = parameter_step_count_;
    } else {
      // A tabulated step is nearly free, and with more judges θ starts further from its mode.
      warmup_parameter_step_count_ =
          min_warmup_parameter_steps + static_cast<int>(std::log2(data.judge_count + 1));
    }
  }

  void add_mode(Mode mode) { modes_.push_back(std::move(mode)); }

  template <Likelihood LikelihoodType>
  void run_sweep(Chain<LikelihoodType>& chain, bool adapt, Control& control) const {
    chain.update_order(control);
    update_parameters(chain, adapt, control);
    update_interleaving(chain, data_, weak_cuts_, adapt ? warmup_interleaving_count : 1, control);
    if (modes_.empty()) return;
    // A jump is up to quadratic in the item count, so jumps are rare after the warm-up.
    if (adapt && data_.item_count <= max_frequent_jump_items) {
      for (int jump = 0; jump < warmup_jump_count; ++jump) try_mode_jump(chain, modes_, control);
    } else if (chain.get_rng().uniform_int(min_jump_period + data_.item_count) == 0) {
      try_mode_jump(chain, modes_, control);
    }
  }

  /// Adapts θ, and also updates the order unless `is_order_fixed`.
  template <Likelihood LikelihoodType>
  void run_pilot_warmup(Chain<LikelihoodType>& chain, bool is_order_fixed, Control& control) const {
    chain.get_proposal().restart_adaptation();
    for (int sweep = 0; sweep < pilot_sweep_count; ++sweep) {
      if (!is_order_fixed) chain.update_order(control);
      update_parameters(chain, /*adapt=*/true, control);
      if (!is_order_fixed)
        update_interleaving(chain, data_, weak_cuts_, warmup_interleaving_count, control);
      control.check_cancelled();
    }
  }

 private:
  static constexpr double mostly_imputed_fraction = 0.7;
  static constexpr int exchange_step_multiplier = 3;  ///< Its acceptance rate is lower.
  static constexpr int min_warmup_parameter_steps = 2;
  static constexpr int warmup_interleaving_count = 8;
  static constexpr int warmup_jump_count = 4;
  static constexpr int max_frequent_jump_items = 100;
  static constexpr int min_jump_period = 4;
  static constexpr int pilot_sweep_count = 30;

  /// Updates everything but the order.
  template <Likelihood LikelihoodType>
  void update_parameters(Chain<LikelihoodType>& chain, bool adapt, Control& control) const {
    chain.update_ties();
    if (is_mostly_imputed_) chain.update_params_with_resampled_ties(control);
    chain.update_judge_effects(adapt, control);
    const int step_count = adapt ? warmup_parameter_step_count_ : parameter_step_count_;
    for (int step = 0; step < step_count; ++step) chain.update_params(adapt, control);
  }

  const SufficientStatistics& data_;
  std::vector<WeakCut> weak_cuts_;
  std::vector<Mode> modes_;
  bool is_mostly_imputed_;
  int parameter_step_count_;
  int warmup_parameter_step_count_ = 0;
};

}  // namespace pyrank::mallows
