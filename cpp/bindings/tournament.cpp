#include <pyrank/tournament/path_counter.hpp>
#include <pyrank/tournament/path_enumerator.hpp>
#include <pyrank/tournament/triads.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::tournament;

namespace {

Table<int> take_indices(PathEnumerator& enumerator, int max_count) {
  const py::gil_scoped_release gil_release;
  Control control = make_interruptible_control();
  return enumerator.take_paths(max_count, control);
}

/// Building the tuples takes longer than finding the paths, so it is done here and not in Python.
py::list take_labels(PathEnumerator& enumerator, int max_count, const py::tuple& labels) {
  const int item_count = enumerator.get_item_count();
  if (std::ssize(labels) != item_count)
    throw std::invalid_argument("labels has " + std::to_string(labels.size()) +
                                " values; the graph has " + std::to_string(item_count) + " items");
  const Table<int> paths = take_indices(enumerator, max_count);
  // A tuple of strings and numbers cannot be in a reference cycle, so it needs no GC tracking.
  const bool needs_tracking = std::any_of(
      labels.begin(), labels.end(), [](py::handle label) { return PyObject_IS_GC(label.ptr()); });
  py::list result(paths.rows());
  for (py::ssize_t row = 0; row < paths.rows(); ++row) {
    py::tuple path(item_count);
    for (int position = 0; position < item_count; ++position) {
      PyObject* label = PyTuple_GET_ITEM(labels.ptr(), paths(row, position));
      PyTuple_SET_ITEM(path.ptr(), position, Py_NewRef(label));
    }
    if (!needs_tracking) PyObject_GC_UnTrack(path.ptr());
    PyList_SET_ITEM(result.ptr(), row, path.release().ptr());
  }
  return result;
}

}  // namespace

void bind_tournament(py::module_& module) {
  module.attr("DIGIT_BITS") = digit_bits;
  module.attr("MARGIN_TOLERANCE") = margin_tolerance;
  py::class_<PathEnumerator>(module, "PathEnumerator")
      .def(py::init<const TableView<bool>&>(), "arcs"_a)
      .def("take_indices", &take_indices, "max_count"_a)
      .def("take_labels", &take_labels, "max_count"_a, "labels"_a);
  module.def("find_strong_components", &find_components, "arcs"_a, WithoutGil());
  module.def("find_intransitive_triads", &find_intransitive_triads, "margins"_a, "first_item"_a,
             "is_strong"_a, WithoutGil());
  module.def(
      "find_hamiltonian_path",
      [](const TableView<bool>& arcs) {
        Control control = make_interruptible_control();
        return find_hamiltonian_path(arcs, control);
      },
      "arcs"_a, WithoutGil());
  module.def(
      "count_hamiltonian_paths",
      [](const TableView<bool>& arcs) {
        Control control = make_interruptible_control();
        return count_hamiltonian_paths(arcs, control);
      },
      "arcs"_a, WithoutGil());
}
