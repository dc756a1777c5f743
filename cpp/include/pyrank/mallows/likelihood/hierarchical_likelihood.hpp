// The `Likelihood` of judges whose parameters differ. The concept documents the public methods.
// Judge j votes under
//
//   θ_j = (λ_j α, λ_j β, γ + b_group(j)),
//
// where the reliabilities λ and the biases b are `RandomEffects`, if the prior lets them vary.
#pragma once

#include <deque>
#include <pyrank/mallows/likelihood/judge_state.hpp>
#include <pyrank/mallows/likelihood/random_effects.hpp>

namespace pyrank::mallows {

class HierarchicalLikelihood {
 public:
  HierarchicalLikelihood(const SamplerContext& context, Control& control)
      : prior_(context.prior),
        judge_bounds_(prior_.get_judge_bounds()),
        judges_by_item_(context.data.item_count) {
    const int judge_count = static_cast<int>(context.bias_groups.size());
    std::vector<std::vector<Ballot>> ballots_by_judge(judge_count);
    for (const Ballot& ballot : context.data.ballots)
      ballots_by_judge.at(ballot.judge).push_back(ballot);
    for (int judge = 0; judge < judge_count; ++judge) {
      const JudgeData& data =
          judge_data_->emplace_back(std::move(ballots_by_judge[judge]), context.data.item_count,
                                    prior_.is_beta_zero(), control);
      for (const int item : data.items) judges_by_item_[item].push_back(judge);
      const SamplerContext judge_context{data.statistics, context.prior, context.cache,
                                         context.max_tabulated_size};
      judges_.push_back({&data, SharedLikelihood(judge_context, control)});
      if (judges_.back().likelihood.has_order_dependent_terms()) has_order_dependent_terms_ = true;
    }
    if (const double scale = prior_.effect_scales[Reliability]; scale != 0)
      blocks_.emplace_back(Reliability, scale, make_identity_order(judge_count));
    if (const double scale = prior_.effect_scales[Bias]; scale != 0)
      blocks_.emplace_back(
          Bias, scale, std::vector<int>(context.bias_groups.begin(), context.bias_groups.end()));
  }

  void initialize(const Permutation& latent_order, const Params& shared_params, Rng& rng,
                  Control& control) {
    for (RandomEffectBlock& block : blocks_) {
      const double sigma_fraction = min_initial_sigma + initial_sigma_range * rng.uniform();
      block.effects.sigma = block.effects.prior_scale * sigma_fraction;
      block.effects.values.setZero();
    }
    for (JudgeState& state : judges_) {
      state.local_order = state.data->restrict_order(latent_order);
      state.likelihood.initialize(state.local_order, shared_params, rng, control);
    }
    for (RandomEffectBlock& block : blocks_)
      update_effects(block, shared_params, /*adapt=*/false, rng, control);
  }

  /// For each effect type that varies, its σ and then its effects.
  [[nodiscard]] Vector get_judge_effects() const {
    Vector values;
    for (const RandomEffectBlock& block : blocks_) {
      const int size = 1 + block.effects.size();
      values.conservativeResize(values.size() + size);
      values.tail(size) << block.effects.sigma, block.effects.values.matrix();
    }
    return values;
  }

  /// At the current random effects.
  [[nodiscard]] Matrix compute_swap_energies(const Params& shared_params) const {
    Matrix energies = Matrix::Zero(std::ssize(judges_by_item_), std::ssize(judges_by_item_));
    for (int judge = 0; judge < std::ssize(judges_); ++judge) {
      const JudgeState& state = judges_[judge];
      energies(state.data->items, state.data->items) +=
          state.likelihood.compute_swap_energies(apply_effects(shared_params, judge));
    }
    return energies;
  }

  auto make_swap_energy_function(int item, int direction, bool ignore_bias) {
    energy_functions_.clear();
    for (const int judge : judges_by_item_[item]) {
      JudgeState& state = judges_[judge];
      const std::vector<int>& local_indices = state.data->local_indices;
      energy_functions_.push_back(
          {local_indices.data(), state.likelihood.make_swap_energy_function(
                                     local_indices[item], direction, ignore_bias)});
    }
    return [this](int other_item) {
      double energy = 0;
      for (const auto& [local_indices, swap_energy] : energy_functions_)
        if (local_indices[other_item] >= 0) energy += swap_energy(local_indices[other_item]);
      return energy;
    };
  }

  int dispatch_swap_energy(int item, bool ignore_bias, auto scan) {
    return scan(
        [&](int direction) { return make_swap_energy_function(item, direction, ignore_bias); });
  }

  [[nodiscard]] bool has_order_dependent_terms() const { return has_order_dependent_terms_; }

  [[nodiscard]] double estimate_max_log_ratio(int item, int other_item) const {
    double total = 0;
    for (const int judge : judges_by_item_[item]) {
      const JudgeState& state = judges_[judge];
      const std::vector<int>& local_indices = state.data->local_indices;
      if (local_indices[other_item] >= 0)
        total +=
            state.likelihood.estimate_max_log_ratio(local_indices[item], local_indices[other_item]);
    }
    return total;
  }

  double propose_move(const Permutation& latent_order, int item, int /*old_position*/,
                      bool ignore_bias, Rng& rng, Control& control) {
    double log_ratio = 0;
    pending_moves_.clear();
    for (const int judge : judges_by_item_[item]) {
      JudgeState& state = judges_[judge];
      const int local_item = state.data->local_indices[item];
      const int old_position = state.local_order.positions[local_item];
      const int new_position = state.find_local_position(latent_order, item);
      if (new_position == old_position) continue;
      pending_moves_.push_back({judge, old_position});
      state.local_order.move_item(local_item, new_position);
      log_ratio += state.likelihood.propose_move(state.local_order, local_item, old_position,
                                                 ignore_bias, rng, control);
    }
    return log_ratio;
  }

  void accept_move(const Permutation& /*latent_order*/, int item, int /*old_position*/) {
    for (const auto [judge, old_position] : pending_moves_) {
      JudgeState& state = judges_[judge];
      state.likelihood.accept_move(state.local_order, state.data->local_indices[item],
                                   old_position);
    }
  }

  void reject_move(int item) {
    for (const auto [judge, old_position] : pending_moves_) {
      JudgeState& state = judges_[judge];
      state.local_order.move_item(state.data->local_indices[item], old_position);
    }
  }

  void update_ties(const Permutation& /*latent_order*/, Rng& rng) {
    for (JudgeState& state : judges_) state.likelihood.update_ties(state.local_order, rng);
  }

  double propose_state(const Permutation* latent_order, const Params& shared_params, Rng& rng,
                       Control& control) {
    double log_ratio = 0;
    for (int judge = 0; judge < std::ssize(judges_); ++judge) {
      const Permutation* local_order = nullptr;
      if (latent_order != nullptr) {
        JudgeState& state = judges_[judge];
        state.proposed_local_order = state.data->restrict_order(*latent_order);
        local_order = &state.proposed_local_order;
      }
      log_ratio += propose_judge_state(judge, local_order, shared_params, rng, control);
    }
    return log_ratio;
  }

  void accept_state(const Permutation* latent_order) {
    for (JudgeState& state : judges_) {
      if (latent_order != nullptr) state.local_order = state.proposed_local_order;
      state.likelihood.accept_state(latent_order != nullptr ? &state.local_order : nullptr);
    }
  }

  /// σ and the shared θ each move both with the judges' θ fixed (centered) and with the
  /// standardized effects fixed (non-centered). The former mixes where the ballots are informative
  /// about each judge, and the latter where they are not.
  void update_judge_effects(Params& shared_params, bool adapt, Rng& rng, Control& control) {
    for (RandomEffectBlock& block : blocks_) {
      update_effects(block, shared_params, adapt, rng, control);
      update_scale(block, shared_params, adapt, rng, control);
      for (int step = 0; step < centered_step_count; ++step) {
        block.effects.update_sigma(rng);
        block.effects.update_center(shared_params, prior_, rng);
      }
    }
  }

  double measure_table_error(Control& control) {
    double total = 0;
    for (JudgeState& state : judges_) total += state.likelihood.measure_table_error(control);
    return total;
  }

  void measure_mixing(double resample_count, NormalizerErrorEstimator& error_estimator, Rng& rng,
                      Control& control) {
    for (JudgeState& state : judges_)
      state.likelihood.measure_mixing(resample_count, error_estimator, rng, control);
  }

 private:
  // The initial σ is uniform. Both are fractions of its prior scale.
  static constexpr double min_initial_sigma = 0.1;
  static constexpr double initial_sigma_range = 0.5;
  static constexpr int centered_step_count = 2;

  struct JudgeEnergyFunction {
    const int* local_indices;
    decltype(std::declval<SharedLikelihood>().make_swap_energy_function(0, 0, false)) swap_energy;
  };

  struct PendingMove {
    int judge;
    int old_position;
  };

  [[nodiscard]] Params apply_effects(Params params, int judge) const {
    for (const RandomEffectBlock& block : blocks_)
      params =
          block.effects.apply_effect(params, block.effects.values[block.effect_indices[judge]]);
    return params;
  }

  double propose_judge_state(int judge, const Permutation* local_order, const Params& shared_params,
                             Rng& rng, Control& control) {
    const Params params = apply_effects(shared_params, judge);
    if (!judge_bounds_.contains(params)) return -infinity;
    return judges_[judge].likelihood.propose_state(local_order, params, rng, control);
  }

  /// A random-walk Metropolis step for each effect.
  void update_effects(RandomEffectBlock& block, const Params& shared_params, bool adapt, Rng& rng,
                      Control& control) {
    RandomEffects& effects = block.effects;
    const double max_step_size = optimal_step_scale * effects.sigma;
    for (int index = 0; index < effects.size(); ++index) {
      double& value = effects.values[index];
      const double old_value = value;
      const double step_size = block.step_sizes[index].value;
      value += max_step_size * step_size / std::hypot(max_step_size, step_size) * rng.normal();
      double log_ratio = effects.compute_log_kernel(value) - effects.compute_log_kernel(old_value);
      for (const int judge : block.judges_by_effect[index])
        log_ratio += propose_judge_state(judge, nullptr, shared_params, rng, control);
      const bool is_accepted = rng.accept(log_ratio);
      if (adapt) block.step_sizes[index].adapt(is_accepted);
      if (is_accepted) {
        for (const int judge : block.judges_by_effect[index])
          judges_[judge].likelihood.accept_state(nullptr);
      } else {
        value = old_value;
      }
    }
  }

  /// Multiplies σ and every effect by one factor.
  void update_scale(RandomEffectBlock& block, const Params& shared_params, bool adapt, Rng& rng,
                    Control& control) {
    RandomEffects& effects = block.effects;
    const RandomEffects old_effects = effects;
    effects.sigma = std::abs(old_effects.sigma + block.scale_step_size.value * rng.normal());
    const double factor = effects.sigma / old_effects.sigma;
    effects.values *= factor;
    const double log_prior_ratio = effects.compute_log_density() -
                                   old_effects.compute_log_density() +
                                   effects.size() * std::log(factor);
    const bool is_accepted =
        rng.accept(log_prior_ratio + propose_state(nullptr, shared_params, rng, control));
    if (adapt) block.scale_step_size.adapt(is_accepted);
    if (is_accepted) {
      accept_state(nullptr);
    } else {
      effects = old_effects;
    }
  }

  Prior prior_;
  ParameterBounds judge_bounds_;
  /// Constant, and shared by the copies of this likelihood.
  std::shared_ptr<std::deque<JudgeData>> judge_data_ = std::make_shared<std::deque<JudgeData>>();
  std::vector<JudgeState> judges_;
  std::vector<std::vector<int>> judges_by_item_;  ///< The judges who observed each item.
  bool has_order_dependent_terms_ = false;
  std::vector<RandomEffectBlock> blocks_;
  std::vector<JudgeEnergyFunction> energy_functions_;
  std::vector<PendingMove> pending_moves_;
};

static_assert(Likelihood<HierarchicalLikelihood>);

}  // namespace pyrank::mallows
