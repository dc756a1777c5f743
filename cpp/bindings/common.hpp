// Shared by all binding files. `module.cpp` assigns each file to a submodule of `pyrank._core`.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <pyrank/core/control.hpp>
#include <pyrank/core/types.hpp>

namespace py = pybind11;
using namespace py::literals;

namespace pyrank {

using WithoutGil = py::call_guard<py::gil_scoped_release>;

/// Throws if Ctrl-C was pressed.
inline void check_signals() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// A control that Ctrl-C cancels, for work that runs without the GIL.
inline Control make_interruptible_control(double timeout_seconds = no_timeout) {
  return Control(timeout_seconds, check_signals);
}

}  // namespace pyrank
