#include <pyrank/study/callbacks.hpp>
#include <pyrank/study/exact_bayes_rule.hpp>
#include <pyrank/study/generators/careless.hpp>
#include <pyrank/study/generators/colluding.hpp>
#include <pyrank/study/generators/euclidean.hpp>
#include <pyrank/study/generators/mallows.hpp>
#include <pyrank/study/generators/mixture.hpp>
#include <pyrank/study/generators/random_utility.hpp>
#include <pyrank/study/generators/resampled.hpp>
#include <pyrank/study/generators/score_panel.hpp>
#include <pyrank/study/generators/single_peaked.hpp>
#include <pyrank/study/generators/sparse_assignment.hpp>
#include <pyrank/study/generators/truncated.hpp>
#include <pyrank/study/generators/urn.hpp>
#include <pyrank/study/sampled_bayes_rule.hpp>
#include <pyrank/study/simulation.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::study;

namespace {

/// Wraps a Python function that returns a `Result` in a functor that can be copied without the GIL.
template <class Result = Matrix>
auto wrap_callback(py::function callback) {
  return [shared = std::make_shared<py::function>(std::move(callback))](const auto&... arguments) {
    const py::gil_scoped_acquire gil;
    return (*shared)(arguments...).template cast<Result>();
  };
}

void bind_generators(py::module_& module) {
  py::class_<BallotGenerator>(module, "BallotGenerator")
      .def(
          "generate_ballots",
          [](const BallotGenerator& generator, const std::vector<int>& true_ranks, int judge_count,
             std::uint64_t seed) {
            SimulatedProfile profile =
                sample_profile(generator, true_ranks, judge_count, Rng(seed));
            return std::pair(std::move(profile.ranks), std::move(profile.scores));
          },
          "true_ranks"_a, "judge_count"_a, "seed"_a, WithoutGil());
  module.def(
      "make_mallows_generator",
      [](int item_count, const Params& params) {
        Control control = make_interruptible_control();
        return make_mallows_generator(item_count, params, control);
      },
      "item_count"_a, "params"_a, WithoutGil());
  module.def("make_plackett_luce_generator", make_plackett_luce_generator, "utility_gap"_a);
  module.def("make_thurstone_generator", make_thurstone_generator, "utility_gap"_a);
  module.def("make_careless_generator", make_careless_generator, "base_generator"_a, "fraction"_a);
  module.def("make_colluding_generator", make_colluding_generator, "base_generator"_a,
             "fraction"_a);
  module.def(
      "make_urn_generator",
      [](int item_count, double contagion) {
        return BallotGenerator{UrnGenerator(item_count, contagion)};
      },
      "item_count"_a, "contagion"_a);
  module.def(
      "make_single_peaked_generator",
      [](int item_count, bool has_uniform_peak) {
        return BallotGenerator{SinglePeakedGenerator(item_count, has_uniform_peak)};
      },
      "item_count"_a, "has_uniform_peak"_a);
  module.def("make_euclidean_generator", make_euclidean_generator, "dimension_count"_a,
             "is_normal"_a, "dispersion"_a);
  module.def("make_resampled_generator", make_resampled_generator, "ranks"_a, "counts"_a);
  module.def("make_mixture_generator", make_mixture_generator, "components"_a, "weights"_a,
             "shares_order"_a);
  module.def(
      "make_score_panel_generator",
      [](double median_noise, double offset_sd, double log_scale_sd, double log_noise_sd,
         double step) {
        return make_score_panel_generator(
            {median_noise, offset_sd, log_scale_sd, log_noise_sd, step});
      },
      "median_noise"_a, "offset_sd"_a, "log_scale_sd"_a, "log_noise_sd"_a, "step"_a);
  module.def("make_truncated_generator", make_truncated_generator, "base_generator"_a, "length"_a);
  module.def("make_sparse_generator", make_sparse_generator, "base_generator"_a, "review_count"_a);
  module.def(
      "sample_even_assignment",
      [](int judge_count, int item_count, int review_count, std::uint64_t seed) {
        Rng rng(seed);
        return sample_even_assignment(judge_count, item_count, review_count, rng);
      },
      "judge_count"_a, "item_count"_a, "review_count"_a, "seed"_a, WithoutGil());
  module.def(
      "make_callback_generator",
      [](py::function callback) {
        return make_callback_generator(wrap_callback(std::move(callback)));
      },
      "callback"_a);
}

void bind_rule_adapters(py::module_& module) {
  const py::class_<RuleAdapter> rule_adapter(module, "RuleAdapter");
  module.def("make_native_rules", make_native_rules);
  module.def("make_maximum_likelihood_rule", make_maximum_likelihood_rule, "alpha"_a, "beta"_a);
  module.def("get_exact_bayes_item_limit", get_exact_bayes_item_limit, "loss"_a);
  module.def(
      "make_exact_bayes_rule",
      [](int item_count, int judge_count, const Params& params,
         const std::vector<LossSpec>& losses) {
        Control control = make_interruptible_control();
        const Matrix bias_costs = compute_bias_costs(item_count, judge_count, params, control);
        return RuleAdapter{
            .select_orders = ExactBayesRule(params[Alpha], params[Beta], bias_costs, losses),
            .is_loss_specific = true};
      },
      "item_count"_a, "judge_count"_a, "params"_a, "losses"_a, WithoutGil());
  module.def(
      "make_sampled_bayes_rule",
      [](int item_count, int judge_count, const std::array<Params, 3>& prior, int draw_count,
         const std::vector<LossSpec>& losses) {
        const auto& [scale, lower, upper] = prior;
        Control control = make_interruptible_control();
        const Matrix bias_costs = compute_bias_costs(item_count, judge_count, lower, control);
        return RuleAdapter{
            .select_orders = SampledBayesRule({scale, {lower, upper}, Eigen::Vector2d::Zero()},
                                              bias_costs, judge_count, draw_count, losses),
            .is_loss_specific = true};
      },
      "item_count"_a, "judge_count"_a, "prior"_a, "draw_count"_a, "losses"_a, WithoutGil());
  module.attr("MAX_RHAT") = max_study_rhat;
  module.attr("MIN_ESS") = min_study_ess;
  module.def(
      "make_scoring_rule",
      [](const std::vector<double>& points) { return adapt_rule(rules::ScoringRule(points)); },
      "points"_a);
  module.def(
      "make_callback_rule",
      [](py::function callback) {
        return make_callback_rule(wrap_callback<RuleCallbackResult>(std::move(callback)));
      },
      "callback"_a);
}

void bind_metrics(py::module_& module) {
  const py::class_<Metric> metric(module, "Metric");
  module.def("make_native_metrics", make_native_metrics);
  module.def("make_agreement_metric", make_agreement_metric, "reference_index"_a);
  module.def("make_recall_metric", make_recall_metric, "cutoff"_a);
  module.def(
      "make_callback_metric",
      [](py::function callback) {
        return make_callback_metric(wrap_callback<double>(std::move(callback)));
      },
      "callback"_a);
}

void bind_loss_adapters(py::module_& module) {
  const py::class_<LossAdapter> loss_adapter(module, "LossAdapter");
  module.def("make_native_loss", make_native_loss, "loss"_a, "item_count"_a);
  module.def(
      "make_callback_loss",
      [](py::function callback) { return LossAdapter{wrap_callback<double>(std::move(callback))}; },
      "callback"_a);
}

}  // namespace

void bind_study(py::module_& module) {
  bind_generators(module);
  bind_rule_adapters(module);
  bind_loss_adapters(module);
  bind_metrics(module);
  py::class_<Simulation>(module, "Simulation")
      .def(py::init<int, int, BallotGenerator, std::vector<RuleAdapter>, std::vector<LossAdapter>,
                    std::vector<Metric>, bool>(),
           "item_count"_a, "judge_count"_a, "generator"_a, "rules"_a, "losses"_a, "metrics"_a,
           "has_true_order"_a)
      .def(
          "run",
          [](const Simulation& simulation, std::uint64_t seed, std::uint64_t first_replicate,
             int replicate_count) {
            Control control = make_interruptible_control();
            // The copy lets several threads run the same simulation.
            return Simulation(simulation)
                .run_replicates(seed, first_replicate, replicate_count, control);
          },
          "seed"_a, "first_replicate"_a, "replicate_count"_a, WithoutGil());
}
