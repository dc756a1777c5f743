#include <pyrank/data/ballots.hpp>

#include "common.hpp"

using namespace pyrank;

void bind_ballots(py::module_& module) {
  module.def(
      "compute_competition_ranks",
      [](const TableView<double>& keys) {
        Control control = make_interruptible_control();
        return compute_competition_ranks(keys, control);
      },
      "keys"_a, WithoutGil());
  module.def(
      "count_pairwise_wins",
      [](const TableView<double>& ranks, const Vector& counts) {
        Control control = make_interruptible_control();
        return pair_counts(ranks, counts, control);
      },
      "ranks"_a, "counts"_a, WithoutGil());
}
