// The extension module `pyrank._core`, with one submodule for each area.
#include <pybind11/pybind11.h>

namespace py = pybind11;

void bind_ballots(py::module_& module);
void bind_diagnostics(py::module_& module);
void bind_loss(py::module_& module);
void bind_mallows_checks(py::module_& module);
void bind_mallows_distribution(py::module_& module);
void bind_mallows_sampler(py::module_& module);
void bind_ordering(py::module_& module);
void bind_rules(py::module_& module);
void bind_study(py::module_& module);
void bind_tournament(py::module_& module);
void bind_utility(py::module_& module);

PYBIND11_MODULE(_core, module) {
  const auto add_submodule = [&](const char* name, auto... binders) {
    py::module_ submodule = module.def_submodule(name);
    (binders(submodule), ...);
  };
  add_submodule("ballots", bind_ballots);
  add_submodule("diagnostics", bind_diagnostics);
  add_submodule("loss", bind_loss);
  add_submodule("mallows", bind_mallows_checks, bind_mallows_distribution, bind_mallows_sampler);
  add_submodule("ordering", bind_ordering);
  add_submodule("rules", bind_rules);
  add_submodule("study", bind_study);
  add_submodule("tournament", bind_tournament);
  add_submodule("utility", bind_utility);
}
