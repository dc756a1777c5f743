// The order that minimizes the expected loss over posterior draws, for ballots that are
// permutations. α and β are fixed or estimated. Its tables and buffers serve all replicates.
#pragma once

#include <pyrank/mallows/approximation/log_normalizer_cache.hpp>
#include <pyrank/mallows/sampler/parameter_proposal.hpp>
#include <pyrank/mcmc/diagnostics.hpp>
#include <pyrank/study/loss_adapter.hpp>
#include <pyrank/study/order_chain.hpp>
#include <pyrank/study/rule_adapter.hpp>

namespace pyrank::study {

/// A study averages over many fits, so these are weaker than the thresholds for a single result.
inline constexpr double max_study_rhat = 1.05;
inline constexpr double min_study_ess = 100;

class SampledBayesRule {
 public:
  static constexpr int chain_count = 2;

  /// `prior` must fix γ. `bias_costs` is as in `ExactBayesRule`, and must be 0 unless `prior` also
  /// fixes α and β.
  SampledBayesRule(const mallows::Prior& prior, const Matrix& bias_costs, int judge_count,
                   int draw_count, const std::vector<LossSpec>& losses)
      : prior_(prior),
        item_count_(static_cast<int>(bias_costs.rows())),
        judge_count_(judge_count),
        chain_length_((draw_count + chain_count - 1) / chain_count),
        has_free_params_(prior.bounds.get_free_mask().any()),
        chain_(bias_costs.isZero(0) ? Matrix() : bias_costs),
        normalizers_(std::make_shared<mallows::LogNormalizerCache>(
            prior.bounds,
            mallows::select_tolerances(judge_count, 1.0 * judge_count * item_count_, 0))),
        normalizer_table_(&normalizers_->get_table(mallows::make_rank_pattern(item_count_))),
        losses_(losses) {
    if (draw_count < 1 || bias_costs.cols() != item_count_)
      throw std::invalid_argument("draw_count must be positive, and bias_costs must be square");
  }

  void operator()(ReplicateContext& context, Selection& selection) {
    rules::BallotView& ballots = context.ballots;
    if (!ballots.has_permutations() || ballots.get_item_count() != item_count_ ||
        selection.orders.size() != losses_.size())
      throw std::invalid_argument("the sampled Bayes rule requires permutations of " +
                                  std::to_string(item_count_) + " items, and " +
                                  std::to_string(losses_.size()) + " losses");
    inversion_costs_ = ballots.get_wins();
    rules::compute_likelihood_costs(ballots, 0, 1, gap_costs_);
    inversion_margins_ = inversion_costs_ - inversion_costs_.transpose();
    gap_margins_ = gap_costs_ - gap_costs_.transpose();
    draws_.resize(chain_count * chain_length_, item_count_);
    parameter_draws_.resize(draws_.rows(), Gamma);
    const bool can_converge = draws_.rows() >= min_draws_for_retry;
    for (int thinning = 1;; thinning *= thinning_growth) {
      for (int chain_index = 0; chain_index < chain_count; ++chain_index)
        run_chain(chain_index, thinning, context);
      selection.is_converged = has_converged();
      if (*selection.is_converged || !can_converge || thinning >= max_thinning) break;
    }
    for (std::size_t index = 0; index < losses_.size(); ++index)
      selection.orders[index] = minimize_expected_loss(losses_[index], context);
  }

 private:
  static constexpr int swap_sweeps_per_step = 1;
  static constexpr int items_per_insertion = 24;  ///< A step reinserts one in this many items.
  static constexpr int steps_per_parameter_update = 4;
  static constexpr int proposals_per_parameter_update = 3;
  static constexpr int warmup_insertion_sweeps = 8;
  static constexpr int warmup_parameter_updates = 60;
  static constexpr int thinning_growth = 3;
  static constexpr int max_thinning = 27;
  static constexpr int min_draws_for_retry = 200;
  static constexpr int max_diagnosed_draws = 250;  ///< For each chain. More are thinned.
  static constexpr int max_items_without_timeout = 64;
  static constexpr double search_timeout_seconds = 60;

  Order minimize_expected_loss(const LossSpec& spec, ReplicateContext& context) {
    const auto& [name, parameters] = spec;
    // At η = 1 this is a linear ordering problem, whose solver needs no further pass over the
    // draws.
    if (name == OvertakingLoss::name && parameters.at(0) == 1 &&
        item_count_ <= max_items_without_timeout) {
      const Matrix costs =
          OvertakingLoss(item_count_, parameters).compute_pair_costs(draws_, context.control);
      return optimum_sampler_.draw(costs, context.rng, context.control);
    }
    Control control(search_timeout_seconds, [&] { context.control.check_cancelled(); });
    const std::vector<int> precedence_groups(item_count_);
    return Loss(name, parameters, item_count_)
        .minimize_expected_loss(draws_, precedence_groups, control)
        .order;
  }

  /// The first chain starts from Borda's order, and the others from random orders.
  void run_chain(int chain_index, int thinning, ReplicateContext& context) {
    Rng& rng = context.rng;
    Order order =
        argsort_by_key(item_count_, [&](int item) { return inversion_costs_.col(item).sum(); });
    chain_.set_order(order);
    initialize_params();
    if (chain_index > 0) rng.shuffle(order);
    chain_.set_order(order);
    for (int sweep = 0; sweep < warmup_insertion_sweeps * thinning; ++sweep) {
      chain_.reinsert_items(item_count_, rng);
      context.control.check_cancelled();
    }
    for (int update = 0; has_free_params_ && update < warmup_parameter_updates * thinning;
         ++update) {
      update_params(/*adapt=*/true, context);
      update_order(context);
    }
    int step_count = 0;
    for (int draw = 0; draw < chain_length_; ++draw) {
      for (int step = 0; step < thinning; ++step) {
        update_order(context);
        if (has_free_params_ && ++step_count % steps_per_parameter_update == 0)
          update_params(/*adapt=*/false, context);
      }
      const int row = chain_index * chain_length_ + draw;
      std::ranges::copy(chain_.get_state().positions, draws_.row(row).data());
      parameter_draws_.row(row) = params_.head<Gamma>();
    }
  }

  void update_order(ReplicateContext& context) {
    chain_.swap_adjacent_items(swap_sweeps_per_step, context.rng);
    chain_.reinsert_items(1 + item_count_ / items_per_insertion, context.rng);
    context.ballots.record_work(item_count_);
  }

  /// A rough estimate from the inversion count at the chain's order.
  void initialize_params() {
    const double observation_count = 1.0 * judge_count_ * item_count_;
    const double alpha =
        std::log1p((observation_count + 1) / (compute_statistics()[Alpha] + judge_count_ + 1));
    const Params magnitudes(alpha, alpha * alpha / 8, 0);
    params_ = magnitudes.cwiseMin(prior_.bounds.upper).cwiseMax(prior_.bounds.lower);
    if (has_free_params_)
      proposal_ = mallows::ParameterProposal(prior_.bounds, params_,
                                             magnitudes * 2 / std::sqrt(observation_count + 1));
    update_swap_energies();
  }

  void update_params(bool adapt, ReplicateContext& context) {
    const mallows::Statistics statistics = compute_statistics();
    const auto compute_log_density = [&](const Params& params) {
      return prior_.compute_log_density(params) - params.dot(statistics) -
             judge_count_ * normalizer_table_->interpolate_log_normalizer(params, context.control);
    };
    double log_density = compute_log_density(params_);
    for (int index = 0; index < proposals_per_parameter_update; ++index) {
      const auto [params, log_hastings_ratio] =
          adapt || index == 0 ? proposal_.propose_random_walk(params_, context.rng)
                              : proposal_.propose_autoregressive(params_, context.rng);
      const double new_log_density =
          prior_.bounds.contains(params) ? compute_log_density(params) : -mallows::infinity;
      const bool is_accepted =
          context.rng.accept(new_log_density - log_density + log_hastings_ratio);
      if (is_accepted) {
        params_ = params;
        log_density = new_log_density;
      }
      if (adapt) proposal_.adapt(params_, is_accepted);
    }
    update_swap_energies();
  }

  void update_swap_energies() {
    chain_.set_swap_energies(params_[Alpha] * inversion_margins_ + params_[Beta] * gap_margins_);
  }

  /// The ballots' sufficient statistics at the chain's order.
  [[nodiscard]] mallows::Statistics compute_statistics() const {
    const Order& order = chain_.get_state().order;
    double inversion_count = 0;
    double gap_sum = 0;
    for (int later = 1; later < item_count_; ++later) {
      for (int earlier = 0; earlier < later; ++earlier) {
        inversion_count += inversion_costs_(order[later], order[earlier]);
        gap_sum += gap_costs_(order[later], order[earlier]);
      }
    }
    return {inversion_count, gap_sum, 0};
  }

  /// Split R̂ and the effective sample size of each item's position, α and β.
  [[nodiscard]] bool has_converged() const {
    if (chain_length_ < mcmc::min_diagnosed_draws) return false;
    const int stride = std::max(1, chain_length_ / max_diagnosed_draws);
    const int half_length = chain_length_ / 2;
    Matrix halves(2 * chain_count, half_length / stride);
    const auto is_converged = [&](const auto& values) {
      for (int half = 0; half < halves.rows(); ++half) {
        const int first_row = half / 2 * chain_length_ + half % 2 * half_length;
        for (int index = 0; index < halves.cols(); ++index)
          halves(half, index) = values[first_row + index * stride];
      }
      const mcmc::SequenceMoments moments(halves);
      return moments.compute_rhat() < max_study_rhat && moments.compute_ess() >= min_study_ess;
    };
    for (const auto positions : draws_.colwise())
      if (!is_converged(positions)) return false;
    return is_converged(parameter_draws_.col(Alpha)) && is_converged(parameter_draws_.col(Beta));
  }

  mallows::Prior prior_;
  int item_count_;
  int judge_count_;
  int chain_length_;
  bool has_free_params_;
  OrderChain chain_;
  std::shared_ptr<mallows::LogNormalizerCache> normalizers_;  ///< Copies of the rule share it.
  mallows::ChebyshevTable* normalizer_table_;
  std::vector<LossSpec> losses_;
  OptimumDrawer optimum_sampler_;
  Matrix inversion_costs_;  ///< The coefficient of α in the pair costs.
  Matrix gap_costs_;        ///< The coefficient of β.
  Matrix inversion_margins_;
  Matrix gap_margins_;
  Params params_ = Params::Zero();
  mallows::ParameterProposal proposal_{prior_.bounds, params_, Params::Ones()};
  PositionDraws draws_;
  Matrix parameter_draws_;
};

}  // namespace pyrank::study
