// Each ballot's log-likelihood in each posterior draw.
#pragma once

#include <pyrank/mallows/approximation/importance_sampling.hpp>
#include <pyrank/mallows/distribution/observed_ballot.hpp>
#include <pyrank/mallows/posterior/posterior_view.hpp>

namespace pyrank::mallows {

/// Draws × ballots.
inline Matrix compute_pointwise_log_likelihood(const PosteriorView& posterior, Control& control) {
  Matrix log_likelihoods(posterior.get_draw_count(), posterior.get_ballot_count());
  LogNormalizerEstimator estimator(control);
  const auto get_log_normalizer = [&](const RankPattern& pattern, const Params& params) {
    return estimator.estimate_log_normalizer(pattern, params);
  };
  ObservedBallot observed;
  for (int draw = 0; draw < posterior.get_draw_count(); ++draw) {
    const Order latent_order = posterior.compute_latent_order(draw);
    for (int ballot = 0; ballot < posterior.get_ballot_count(); ++ballot) {
      control.check_cancelled();
      observed.assign(posterior.ranks.row(ballot), posterior.in_group.row(ballot), latent_order);
      log_likelihoods(draw, ballot) =
          observed.compute_log_likelihood(posterior.get_params(draw, ballot), get_log_normalizer);
    }
  }
  return log_likelihoods;
}

}  // namespace pyrank::mallows
