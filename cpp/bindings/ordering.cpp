#include <pyrank/ordering/listing.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::ordering;

void bind_ordering(py::module_& module) {
  py::class_<Solution>(module, "Solution")
      .def_readonly("order", &Solution::order)
      .def_readonly("gap", &Solution::gap)
      .def_readonly("optimal", &Solution::optimal)
      .def_readonly("unique", &Solution::unique);

  module.def(
      "solve_linear_ordering",
      [](const Matrix& margins, bool decide_uniqueness, double timeout_seconds) {
        Control control = make_interruptible_control(timeout_seconds);
        return solve(margins, decide_uniqueness, control);
      },
      "margins"_a, "decide_uniqueness"_a, "timeout_seconds"_a, WithoutGil());

  module.def(
      "break_tie",
      [](const Matrix& margins, const Order& optimum, const Matrix& secondary_margins,
         double timeout_seconds) {
        Control control = make_interruptible_control(timeout_seconds);
        return break_tie(margins, optimum, secondary_margins, control);
      },
      "margins"_a, "optimum"_a, "secondary_margins"_a, "timeout_seconds"_a, WithoutGil());

  py::class_<Listing>(module, "OptimalOrderEnumerator")
      .def(py::init([](const Matrix& margins) {
             const py::gil_scoped_release gil_release;
             Control control = make_interruptible_control();
             return std::make_unique<Listing>(margins, control);
           }),
           "margins"_a)
      .def(
          "next",
          [](Listing& enumerator) {
            Control control = make_interruptible_control();
            return enumerator.next(control);
          },
          WithoutGil());
}
