#include <pybind11/functional.h>

#include <pyrank/utility/cluster_sums.hpp>
#include <pyrank/utility/ordinal/sampler.hpp>
#include <pyrank/utility/scores/sampler.hpp>
#include <pyrank/utility/thurstone.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::utility;

namespace {

template <class Sampler>
auto run_sampler(Sampler& sampler, int draw_count, int thinning,
                 const std::function<void(double)>& progress) {
  Control control(no_timeout, [&] {
    check_signals();
    progress(sampler.get_progress());
  });
  Draws draws = sampler.run({draw_count, thinning}, control);
  return std::pair(std::move(draws.ranks), std::move(draws.parameters));
}

void bind_shared_types(py::module_& module) {
  py::class_<Entries>(module, "Entries")
      .def(py::init<int, int, Indices, Indices, Indices, Vector, Matrix, Indices>(), "item_count"_a,
           "bias_unit_count"_a, "offsets"_a, "items"_a, "bias_units"_a, "values"_a, "covariates"_a,
           "covariate_rows"_a);
  py::class_<BiasPrior>(module, "BiasPrior")
      .def(py::init<double, double, double, double>(), "standard_deviation"_a, "minimum"_a,
           "maximum"_a, "spread_scale"_a);
  py::class_<SamplerConfig>(module, "SamplerConfig")
      .def(py::init<int, std::uint64_t, int>(), "chain_count"_a, "seed"_a, "thread_count"_a);
}

void bind_pair_expansion(py::module_& module) {
  py::class_<LikelihoodExpansion>(module, "LikelihoodExpansion")
      .def_readonly("gradient", &LikelihoodExpansion::gradient)
      .def_readonly("information", &LikelihoodExpansion::information);
  module.def(
      "expand_pair_likelihood",
      [](const TableView<std::int16_t>& items, const TableView<float>& differences,
         const Eigen::Ref<const Vector>& shares, const Eigen::Ref<const Vector>& weights,
         const Vector& center, int thread_count) {
        Control control = make_interruptible_control();
        return expand_pair_likelihood({items, differences, shares, weights}, center, thread_count,
                                      control);
      },
      "items"_a, "differences"_a, "shares"_a, "weights"_a, "center"_a, "thread_count"_a,
      WithoutGil());
}

void bind_cluster_sums(py::module_& module) {
  using IndexView = Eigen::Ref<const Indices>;
  using VectorView = Eigen::Ref<const Vector>;
  py::class_<DerivativeBlock>(module, "DerivativeBlock")
      .def(py::init<IndexView, IndexView, VectorView, VectorView>(), "offsets"_a.noconvert(),
           "columns"_a.noconvert(), "gradients"_a.noconvert(), "informations"_a.noconvert(),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>(),
           py::keep_alive<1, 5>());
  module.def(
      "sum_by_cluster",
      [](const std::vector<DerivativeBlock>& blocks, const IndexView& clusters, int cluster_count,
         int column_count) {
        ClusterSums sums = sum_by_cluster(blocks, clusters, cluster_count, column_count);
        return std::tuple(std::move(sums.offsets), std::move(sums.columns),
                          std::move(sums.gradients), std::move(sums.informations));
      },
      "blocks"_a, "clusters"_a, "cluster_count"_a, "column_count"_a, WithoutGil());
  module.def(
      "compute_gram_matrix",
      [](const IndexView& offsets, const IndexView& columns, const VectorView& values,
         int column_count) {
        Control control = make_interruptible_control();
        return compute_gram_matrix(offsets, columns, values, column_count, control);
      },
      "offsets"_a, "columns"_a, "values"_a, "column_count"_a, WithoutGil());
}

void bind_ordinal(py::module_& module) {
  py::class_<OrdinalData>(module, "OrdinalData")
      .def(py::init<Entries, Vector, bool, bool, Indices>(), "entries"_a, "counts"_a,
           "is_pairwise"_a, "is_top_list"_a, "reliability_units"_a);
  py::class_<GraphCriteria>(module, "GraphCriteria")
      .def(py::init<double, double>(), "max_eigenvalue"_a, "max_explained_fraction"_a);
  py::class_<OrdinalPrior>(module, "OrdinalPrior")
      .def(py::init<double, double, BiasPrior, GraphCriteria>(), "sigma_mean"_a,
           "graph_scale_median"_a, "bias"_a, "graph_criteria"_a);
  py::class_<OrdinalModel>(module, "OrdinalModel")
      .def(py::init([](const OrdinalData& data, const OrdinalPrior& prior) {
             const py::gil_scoped_release released;
             Control control = make_interruptible_control();
             return std::make_unique<OrdinalModel>(data, prior, control);
           }),
           "data"_a, "prior"_a)
      .def("set_expansion", &OrdinalModel::set_expansion, "expansion"_a)
      .def_property_readonly("has_slow_modes",
                             [](const OrdinalModel& model) { return model.get_mode_count() > 1; })
      .def(
          "compute_log_likelihood",
          [](const OrdinalModel& model, const TableView<double>& draws) {
            Control control = make_interruptible_control();
            return model.compute_pointwise_log_likelihood(draws, control);
          },
          "draws"_a, WithoutGil());
  py::class_<OrdinalSampler>(module, "OrdinalSampler")
      .def(py::init([](const OrdinalModel& model, const SamplerConfig& config) {
             const py::gil_scoped_release released;
             Control control = make_interruptible_control();
             return std::make_unique<OrdinalSampler>(model, config, control);
           }),
           "model"_a, "config"_a, py::keep_alive<1, 2>())
      .def("run", &run_sampler<OrdinalSampler>, "draw_count"_a, "thinning"_a, "progress"_a,
           WithoutGil());
}

void bind_scores(py::module_& module) {
  module.attr("NOISE_PROBABILITIES") = NoiseMixture::probabilities;
  module.attr("NOISE_STANDARD_DEVIATIONS") = NoiseMixture::standard_deviations;
  py::class_<ScoreData>(module, "ScoreData")
      .def(py::init<Entries, Indices, Indices>(), "entries"_a, "censoring"_a, "contexts"_a);
  py::class_<ScorePrior>(module, "ScorePrior")
      .def(py::init<double, double, double, double, double, double, double, BiasPrior>(),
           "intercept_scale"_a, "sigma_scale"_a, "offset_spread_scale"_a, "scale_spread_scale"_a,
           "noise_scale"_a, "noise_spread_scale"_a, "min_noise"_a, "bias"_a);
  py::class_<ScoreModel>(module, "ScoreModel")
      .def(py::init<ScoreData, ScorePrior>(), "data"_a, "prior"_a);
  py::class_<ScoreSampler>(module, "ScoreSampler")
      .def(py::init<const ScoreModel&, SamplerConfig, bool>(), "model"_a, "config"_a,
           "records_judges"_a, py::keep_alive<1, 2>())
      .def("run", &run_sampler<ScoreSampler>, "draw_count"_a, "thinning"_a, "progress"_a,
           WithoutGil());
}

void bind_thurstone(py::module_& module) {
  py::class_<ThurstoneData>(module, "ThurstoneData")
      .def(py::init<int, int, Indices, Indices, Indices, Vector, Vector>(), "item_count"_a,
           "bias_unit_count"_a, "offsets"_a, "items"_a, "bias_units"_a, "initial_scores"_a,
           "scales"_a);
  module.def(
      "sample_thurstone",
      [](const ThurstoneData& data, const SamplerConfig& config, int draw_count, int thinning) {
        Control control = make_interruptible_control();
        ThurstoneDraws draws = sample_thurstone(data, config, {draw_count, thinning}, control);
        return std::pair(std::move(draws.coefficients), std::move(draws.mean_residuals));
      },
      "data"_a, "config"_a, "draw_count"_a, "thinning"_a, WithoutGil());
}

}  // namespace

void bind_utility(py::module_& module) {
  bind_shared_types(module);
  bind_pair_expansion(module);
  bind_cluster_sums(module);
  bind_ordinal(module);
  bind_scores(module);
  bind_thurstone(module);
}
