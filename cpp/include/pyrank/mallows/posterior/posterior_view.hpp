#pragma once

#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

/// Ballots, with posterior draws of the latent order and of the parameters.
struct PosteriorView {
  Matrix ranks;                    ///< Ballots × items, with NaN for missing.
  Table<bool> in_group;            ///< Ballots × items.
  Eigen::VectorXi judge_indices;   ///< For each ballot.
  Table<std::int16_t> rank_draws;  ///< Draws × items: the 1-based latent ranks.
  Matrix shared_params;            ///< Draws × 3: θ.
  Matrix reliabilities;            ///< Draws × judges, or empty if it does not vary by judge.
  Matrix biases;                   ///< Draws × judges, or empty if it does not vary by judge.

  [[nodiscard]] int get_ballot_count() const { return static_cast<int>(ranks.rows()); }
  [[nodiscard]] int get_draw_count() const { return static_cast<int>(rank_draws.rows()); }

  [[nodiscard]] Order compute_latent_order(int draw) const {
    return argsort_by_key(static_cast<int>(rank_draws.cols()),
                          [&](int item) { return rank_draws(draw, item); });
  }

  /// The θ of the ballot's judge.
  [[nodiscard]] Params get_params(int draw, int ballot) const {
    Params params = shared_params.row(draw);
    if (reliabilities.size() > 0) params.head<2>() *= reliabilities(draw, judge_indices[ballot]);
    if (biases.size() > 0) params[Gamma] = biases(draw, judge_indices[ballot]);
    return params;
  }
};

}  // namespace pyrank::mallows
