#include <pyrank/mcmc/diagnostics.hpp>

#include "common.hpp"

using namespace pyrank;

namespace {

template <class Scalar>
void bind_rhat_and_ess(py::module_& module) {
  module.def(
      "compute_rhat_and_ess",
      [](const py::EigenDRef<const Table<Scalar>>& draws, int chain_count, int thread_count) {
        Control control = make_interruptible_control();
        return mcmc::compute_rhat_and_ess(draws, chain_count, thread_count, control);
      },
      "draws"_a, "chain_count"_a, "thread_count"_a, WithoutGil());
}

}  // namespace

void bind_diagnostics(py::module_& module) {
  module.attr("MIN_DRAWS") = mcmc::min_diagnosed_draws;
  bind_rhat_and_ess<double>(module);
  bind_rhat_and_ess<float>(module);
  bind_rhat_and_ess<std::int16_t>(module);
  module.def("compute_mean_ess", &mcmc::compute_mean_ess, "chains"_a, WithoutGil());
}
