#include <pyrank/mallows/distribution/observed_ballot.hpp>
#include <pyrank/mallows/distribution/simulation.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::mallows;

void bind_mallows_distribution(py::module_& module) {
  module.def(
      "compute_log_normalizer",
      [](const Params& params, int item_count, const std::vector<int>& in_group_ranks) {
        Control control = make_interruptible_control();
        return compute_log_normalizer(make_rank_pattern(item_count, in_group_ranks), params,
                                      control);
      },
      "params"_a, "item_count"_a, "in_group_ranks"_a, WithoutGil());
  module.def(
      "compute_pair_probabilities",
      [](const Params& params, int item_count, const std::vector<int>& in_group_ranks) {
        Control control = make_interruptible_control();
        const VoteSampler sampler(make_rank_pattern(item_count, in_group_ranks), params, control);
        return sampler.compute_pair_probabilities(control);
      },
      "params"_a, "item_count"_a, "in_group_ranks"_a, WithoutGil());
  module.def(
      "estimate_precedence_probabilities",
      [](const Params& params, int item_count, const std::vector<int>& gaps) {
        Control control = make_interruptible_control();
        return estimate_precedence_probabilities(item_count, params, gaps, control);
      },
      "params"_a, "item_count"_a, "gaps"_a, WithoutGil());
  module.def(
      "sample_ballots",
      [](const Params& params, const TableView<bool>& in_group, std::uint64_t seed) {
        Control control = make_interruptible_control();
        return sample_ballots(in_group, params, seed, control);
      },
      "params"_a, "in_group"_a, "seed"_a, WithoutGil());
  module.def(
      "compute_log_likelihood",
      [](const Params& params, const TableView<double>& ranks, const TableView<bool>& in_group) {
        Control control = make_interruptible_control();
        return compute_log_likelihood(ranks, in_group, params, control);
      },
      "params"_a, "ranks"_a, "in_group"_a, WithoutGil());
}
