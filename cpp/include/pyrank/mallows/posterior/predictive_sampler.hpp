// Posterior predictive simulation. A ballot's replicate is a vote from the model on the same items.
// Its positions take the ballot's sorted ranks, so it has the same tie structure.
#pragma once

#include <pyrank/core/control.hpp>
#include <pyrank/mallows/distribution/observed_ballot.hpp>
#include <pyrank/mallows/posterior/posterior_view.hpp>

namespace pyrank::mallows {

/// The total absolute difference between the items' ranks and those of an error-free judge. Row
/// `draw × ballot_count + ballot` has a column for each third of the latent order.
struct Displacements {
  Matrix observed;
  Matrix replicated;
};

class PredictiveSampler {
 public:
  /// `posterior` must outlive the sampler.
  PredictiveSampler(const PosteriorView& posterior, std::uint64_t seed)
      : posterior_(posterior), rng_(seed) {
    for (const auto& row : posterior.ranks.rowwise()) {
      std::vector<double>& ranks = sorted_ranks_.emplace_back();
      std::ranges::copy_if(row, std::back_inserter(ranks),
                           [](double rank) { return !std::isnan(rank); });
      std::ranges::sort(ranks);
    }
  }

  /// Row `draw × ballot_count + ballot` has a rank for each item.
  Matrix sample_ballots(Control& control) {
    Matrix ranks = posterior_.ranks.replicate(posterior_.get_draw_count(), 1);
    for_each_replicate(control, [&](Eigen::Index row, int /*draw*/, int ballot) {
      for (std::size_t position = 0; position < vote_.size(); ++position)
        ranks(row, observed_.items[vote_[position]]) = sorted_ranks_[ballot][position];
    });
    return ranks;
  }

  Displacements compute_displacements(Control& control) {
    constexpr int section_count = 3;
    const auto row_count =
        Eigen::Index{posterior_.get_draw_count()} * posterior_.get_ballot_count();
    const Eigen::Index item_count = posterior_.ranks.cols();
    Displacements result{.observed = Matrix::Zero(row_count, section_count),
                         .replicated = Matrix::Zero(row_count, section_count)};
    for_each_replicate(control, [&](Eigen::Index row, int draw, int ballot) {
      const std::vector<double>& ranks = sorted_ranks_[ballot];
      for (std::size_t position = 0; position < vote_.size(); ++position) {
        const int item = observed_.items[vote_[position]];
        const double error_free_rank = ranks[vote_[position]];
        // The section that contains the point latent rank − ½.
        const auto section =
            section_count * (2 * posterior_.rank_draws(draw, item) - 1) / (2 * item_count);
        result.observed(row, section) += std::abs(posterior_.ranks(ballot, item) - error_free_rank);
        result.replicated(row, section) += std::abs(ranks[position] - error_free_rank);
      }
    });
    return result;
  }

 private:
  /// Sets `observed_` and `vote_`, then calls `visit(row, draw, ballot)`.
  template <class Visitor>
  void for_each_replicate(Control& control, Visitor visit) {
    Eigen::Index row = 0;
    for (int draw = 0; draw < posterior_.get_draw_count(); ++draw) {
      const Order latent_order = posterior_.compute_latent_order(draw);
      for (int ballot = 0; ballot < posterior_.get_ballot_count(); ++ballot) {
        control.check_cancelled();
        const Params params = posterior_.get_params(draw, ballot);
        observed_.assign(posterior_.ranks.row(ballot), posterior_.in_group.row(ballot),
                         latent_order);
        vote_ = find_modal_vote(observed_.pattern, params);
        batch_.resample_vote(observed_.pattern, params, vote_, rng_, warmup_mixing);
        visit(row, draw, ballot);
        ++row;
      }
    }
  }

  const PosteriorView& posterior_;
  Rng rng_;
  std::vector<std::vector<double>> sorted_ranks_;  ///< For each ballot.
  ObservedBallot observed_;
  Order vote_;
  VoteBatch batch_;
};

}  // namespace pyrank::mallows
