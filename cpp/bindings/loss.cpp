#include <pyrank/loss/loss.hpp>

#include "common.hpp"

using namespace pyrank;

namespace {

using RankTable = TableView<DrawValue>;
using Parameters = std::vector<double>;

int get_item_count(const RankTable& ranks) { return static_cast<int>(ranks.cols()); }

}  // namespace

void bind_loss(py::module_& module) {
  py::class_<LossSolution>(module, "LossSolution")
      .def_readonly("order", &LossSolution::order)
      .def_readonly("gap", &LossSolution::gap)
      .def_readonly("unique", &LossSolution::unique);
  module.def(
      "validate_rank_draws", [](const RankTable& ranks) { convert_rank_draws(ranks); }, "ranks"_a,
      WithoutGil());
  module.def(
      "count_ranks",
      [](const RankTable& ranks) { return count_positions(convert_rank_draws(ranks)); }, "ranks"_a,
      WithoutGil());
  module.def(
      "count_duplicate_draws",
      [](const RankTable& ranks) { return count_duplicate_draws(convert_rank_draws(ranks)); },
      "ranks"_a, WithoutGil());
  module.def(
      "compute_pair_costs",
      [](const RankTable& ranks, double theta) {
        Control control = make_interruptible_control();
        const OvertakingLoss loss(get_item_count(ranks), {1, theta});
        return loss.compute_pair_costs(convert_rank_draws(ranks), control);
      },
      "ranks"_a, "theta"_a, WithoutGil());
  module.def(
      "search_in_windows",
      [](const RankTable& ranks, double theta, const Order& items, double timeout_seconds) {
        Control control = make_interruptible_control(timeout_seconds);
        const OvertakingLoss loss(get_item_count(ranks), {1, theta});
        return loss.search_in_windows(convert_rank_draws(ranks), items, control);
      },
      "ranks"_a, "theta"_a, "items"_a, "timeout_seconds"_a, WithoutGil());
  module.def(
      "compute_losses",
      [](const RankTable& ranks, const std::string& name, const Parameters& parameters,
         const Order& order) {
        const Loss loss(name, parameters, get_item_count(ranks));
        return loss.compute_losses(convert_rank_draws(ranks), order);
      },
      "ranks"_a, "name"_a, "parameters"_a, "order"_a, WithoutGil());
  module.def(
      "minimize_expected_loss",
      [](const RankTable& ranks, const std::string& name, const Parameters& parameters,
         const std::vector<int>& precedence_groups, double timeout_seconds) {
        Control control = make_interruptible_control(timeout_seconds);
        const Loss loss(name, parameters, get_item_count(ranks));
        return loss.minimize_expected_loss(convert_rank_draws(ranks), precedence_groups, control);
      },
      "ranks"_a, "name"_a, "parameters"_a, "precedence_groups"_a, "timeout_seconds"_a,
      WithoutGil());
}
