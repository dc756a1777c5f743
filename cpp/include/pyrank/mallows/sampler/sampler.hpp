// The entry point of a fit: reduces the ballots, initializes the chains, and runs them to draw the
// latent order and θ from their posterior.
#pragma once

#include <pyrank/mallows/likelihood/hierarchical_likelihood.hpp>
#include <pyrank/mallows/likelihood/shared_likelihood.hpp>
#include <pyrank/mallows/sampler/config.hpp>
#include <pyrank/mallows/sampler/family.hpp>
#include <pyrank/mallows/sampler/initial_order.hpp>
#include <stdexcept>
#include <string>

namespace pyrank::mallows {

struct Draws : mcmc::Draws {
  double normalizer_error;  ///< As in `NormalizerErrorEstimator::estimate_error`.
};

template <Likelihood LikelihoodType>
class Sampler {
 public:
  using Chain = mallows::Chain<LikelihoodType>;

  /// The ballots are as `deduplicate_ballots` takes them. Throws `std::length_error` if the imputed
  /// and simulated votes would exceed `max_simulated_observations`.
  Sampler(const TableView<double>& ranks, const TableView<bool>& in_group, const Vector& counts,
          const BallotIndices& indices, const Prior& prior, const SamplerConfig& config,
          Control& control)
      : data_(deduplicate_ballots(ranks, in_group, counts, indices, control, config.thread_count),
              static_cast<int>(ranks.cols()), prior.is_beta_zero(), control, config.thread_count),
        cache_(
            prior.get_judge_bounds(),
            select_tolerances(data_.judge_count, data_.observation_count, config.precision_level)),
        max_tabulated_size_(select_max_tabulated_size(data_, config.normalizer_method)),
        simulated_judge_count_(count_simulated_judges(data_, max_tabulated_size_)),
        schedule_(data_, prior.bounds, uses_exchange_algorithm(), control),
        runner_(config.thread_count) {
    validate_simulation_size();
    initialize_chains({data_, prior, cache_, max_tabulated_size_, indices.bias_groups}, config,
                      control);
  }

  Sampler(const Sampler&) = delete;  // the chains point to its members
  Sampler& operator=(const Sampler&) = delete;

  [[nodiscard]] const SufficientStatistics& get_data() const { return data_; }
  [[nodiscard]] int get_chain_count() const {
    return static_cast<int>(runner_.get_chains().size());
  }
  [[nodiscard]] double get_progress() const { return runner_.get_progress(); }
  [[nodiscard]] bool uses_exchange_algorithm() const { return simulated_judge_count_ > 0; }

  /// Whether a sweep costs so little that running more sweeps than necessary is harmless.
  [[nodiscard]] bool has_cheap_sweeps() const {
    constexpr int max_item_count = 100;
    constexpr double max_imputed_observations = 200;
    return !uses_exchange_algorithm() && data_.item_count <= max_item_count &&
           count_observations(data_.imputed_ties) <= max_imputed_observations;
  }

  /// [item, other_item] is the energy of item moving from just ahead of other_item to behind it.
  [[nodiscard]] Matrix compute_swap_energies(const Params& params) const {
    return runner_.get_chains()[0].get_likelihood().compute_swap_energies(params);
  }

  /// Warms up, then records the draws. A later call continues from the final state of this one.
  Draws run(mcmc::RunLength length, Control& control) {
    Family<LikelihoodType> family(schedule_, runner_.get_chains(), length.draw_count,
                                  simulated_judge_count_);
    mcmc::Draws draws = runner_.run(family, length, control);
    return {std::move(draws), family.estimate_normalizer_error()};
  }

  /// As in `mcmc::ChainRunner`.
  template <std::invocable<int, Chain&, mcmc::SweepCounter&> Task>
  void run_chain_copies(double sweep_count, Control& control, Task task) {
    runner_.run_chain_copies(sweep_count, control, task);
  }

 private:
  /// Each chain stores every vote that it imputes or simulates.
  static constexpr std::int64_t max_simulated_observations = 20'000'000;
  static constexpr double multimodal_judges_per_pair = 30;
  static constexpr int unbiased_pilot_count = 8;
  static constexpr int biased_pilot_count = 16;
  static constexpr int coarse_round_count = 2;
  static constexpr int refined_round_count = 3;

  void validate_simulation_size() const {
    const auto observation_count =
        static_cast<std::int64_t>(count_observations(data_.imputed_ties) +
                                  count_observations(data_.biased_subsets, max_tabulated_size_));
    if (observation_count > max_simulated_observations)
      throw std::length_error("too many votes to simulate (" + std::to_string(observation_count) +
                              " entries)");
  }

  /// Starts the chains from dispersed orders. With many judges the posterior can have separate
  /// modes, so extra pilot chains search for them.
  void initialize_chains(const SamplerContext& context, const SamplerConfig& config,
                         Control& control) {
    const bool may_be_multimodal = data_.mean_judges_per_pair >= multimodal_judges_per_pair;
    const double in_group_shift = estimate_in_group_shift(data_);
    int pilot_count = config.chain_count;
    if (may_be_multimodal && !uses_exchange_algorithm())
      pilot_count =
          std::max(pilot_count, in_group_shift == 0 ? unbiased_pilot_count : biased_pilot_count);
    const LikelihoodType likelihood(context, control);
    std::vector<Chain>& chains = runner_.get_chains();
    for (int index = 0; index < pilot_count; ++index)
      chains.emplace_back(context, likelihood, Rng(config.seed, index));

    // θ first adapts to the fixed order, because a poor initial θ would randomize the order.
    cache_.set_skip_refinement(true);
    control.parallel_for(pilot_count, config.thread_count, [&](int index) {
      Chain& chain = chains[index];
      const Params params = select_annealing_params(index, in_group_shift, chain.get_rng());
      chain.initialize(anneal_order(data_, params, chain.get_rng(), control), control);
      for (int round = 0; round < coarse_round_count; ++round)
        schedule_.run_pilot_warmup(chain, /*is_order_fixed=*/true, control);
    });
    cache_.set_skip_refinement(false);
    control.parallel_for(pilot_count, config.thread_count, [&](int index) {
      chains[index].recompute_likelihood(control);
      if (!may_be_multimodal) return;
      for (int round = 0; round < refined_round_count; ++round)
        schedule_.run_pilot_warmup(chains[index], /*is_order_fixed=*/round == 0, control);
    });

    if (may_be_multimodal)
      for (Chain& chain : chains)
        schedule_.add_mode({chain.get_latent_order(), chain.get_proposal().get_mean()});
    chains.erase(chains.begin() + config.chain_count, chains.end());
  }

  SufficientStatistics data_;
  LogNormalizerCache cache_;
  int max_tabulated_size_;
  double simulated_judge_count_;
  SweepSchedule schedule_;
  mcmc::ChainRunner<Chain> runner_;
};

static_assert(mcmc::ModelFamily<Family<SharedLikelihood>>);
static_assert(mcmc::ModelFamily<Family<HierarchicalLikelihood>>);
static_assert(mcmc::Sampler<Sampler<SharedLikelihood>>);
static_assert(mcmc::Sampler<Sampler<HierarchicalLikelihood>>);

}  // namespace pyrank::mallows
