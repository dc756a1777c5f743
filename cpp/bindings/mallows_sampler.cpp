#include <pybind11/functional.h>
#include <pybind11/native_enum.h>

#include <pyrank/mallows/posterior/order_probabilities.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::mallows;

namespace {

using ProgressCallback = std::function<void(double)>;

Control make_progress_control(const mcmc::Sampler auto& sampler, const ProgressCallback& progress) {
  return Control(no_timeout, [&] {
    check_signals();
    if (progress) progress(sampler.get_progress());
  });
}

template <class SamplerType>
std::unique_ptr<SamplerType> create_sampler(
    const TableView<double>& ranks, const TableView<bool>& in_group, const Vector& counts,
    const std::array<std::vector<int>, 4>& indices, const std::array<Params, 3>& prior,
    const Eigen::Vector2d& effect_scales, int chain_count, std::uint64_t seed, int thread_count,
    NormalizerMethod normalizer_method, int precision_level) {
  const py::gil_scoped_release released;
  const auto& [contexts, judges, bias_groups, columns] = indices;
  const auto& [scale, lower, upper] = prior;
  Control control = make_interruptible_control();
  return std::make_unique<SamplerType>(
      ranks, in_group, counts, BallotIndices{contexts, judges, bias_groups, columns},
      Prior{scale, {lower, upper}, effect_scales},
      SamplerConfig{chain_count, seed, thread_count, normalizer_method, precision_level}, control);
}

template <class SamplerType>
void bind_sampler(py::module_& module, const char* name) {
  py::class_<SamplerType>(module, name)
      .def(py::init(&create_sampler<SamplerType>), "ranks"_a, "in_group"_a, "counts"_a, "indices"_a,
           "prior"_a, "effect_scales"_a, "chain_count"_a, "seed"_a, "thread_count"_a,
           "normalizer_method"_a, "precision_level"_a)
      .def_property_readonly("uses_exchange_algorithm", &SamplerType::uses_exchange_algorithm)
      .def_property_readonly("has_cheap_sweeps", &SamplerType::has_cheap_sweeps)
      .def(
          "run",
          [](SamplerType& sampler, int draw_count, int thinning, const ProgressCallback& progress) {
            Control control = make_progress_control(sampler, progress);
            Draws draws = sampler.run({draw_count, thinning}, control);
            return std::tuple(std::move(draws.ranks), std::move(draws.parameters),
                              draws.normalizer_error);
          },
          "draw_count"_a, "thinning"_a, "progress"_a, WithoutGil())
      .def(
          "estimate_order_probabilities",
          [](SamplerType& sampler, const std::vector<Order>& orders, int sweep_count) {
            Control control = make_interruptible_control();
            return estimate_order_probabilities(sampler, orders, sweep_count, control);
          },
          "orders"_a, "sweep_count"_a, WithoutGil())
      .def("compute_swap_energies", &SamplerType::compute_swap_energies, "params"_a, WithoutGil());
}

}  // namespace

void bind_mallows_sampler(py::module_& module) {
  py::native_enum<NormalizerMethod>(module, "NormalizerMethod", "enum.Enum")
      .value("automatic", NormalizerMethod::Automatic)
      .value("tabulated", NormalizerMethod::Tabulated)
      .value("simulated", NormalizerMethod::Simulated)
      .finalize();

  bind_sampler<Sampler<SharedLikelihood>>(module, "SharedSampler");
  bind_sampler<Sampler<HierarchicalLikelihood>>(module, "HierarchicalSampler");
}
