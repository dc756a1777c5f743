#include <pyrank/mallows/posterior/pointwise_likelihood.hpp>
#include <pyrank/mallows/posterior/predictive_sampler.hpp>

#include "common.hpp"

using namespace pyrank;
using namespace pyrank::mallows;

void bind_mallows_checks(py::module_& module) {
  py::class_<PosteriorView>(module, "PosteriorView")
      .def(py::init<Matrix, Table<bool>, Eigen::VectorXi, Table<std::int16_t>, Matrix, Matrix,
                    Matrix>(),
           "ranks"_a, "in_group"_a, "judge_indices"_a, "rank_draws"_a, "shared_params"_a,
           "reliabilities"_a, "biases"_a)
      .def(
          "sample_ballots",
          [](const PosteriorView& posterior, std::uint64_t seed) {
            Control control = make_interruptible_control();
            return PredictiveSampler(posterior, seed).sample_ballots(control);
          },
          "seed"_a, WithoutGil())
      .def(
          "compute_displacements",
          [](const PosteriorView& posterior, std::uint64_t seed) {
            Control control = make_interruptible_control();
            Displacements result =
                PredictiveSampler(posterior, seed).compute_displacements(control);
            return std::pair(std::move(result.observed), std::move(result.replicated));
          },
          "seed"_a, WithoutGil())
      .def(
          "compute_log_likelihood",
          [](const PosteriorView& posterior) {
            Control control = make_interruptible_control();
            return compute_pointwise_log_likelihood(posterior, control);
          },
          WithoutGil());
}
