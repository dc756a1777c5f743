// Ballots drawn with replacement from a real profile.
#pragma once

#include <memory>
#include <pyrank/study/generators/ballot_types.hpp>

namespace pyrank::study {

/// If a request has fewer items than `ranks`, each profile has a random subset of them.
inline BallotGenerator make_resampled_generator(const Matrix& ranks, const Vector& counts) {
  const auto types = std::make_shared<const BallotTypes>(ranks, counts);
  const auto generate_ballots = [types](const ProfileRequest& request, Rng& rng,
                                        SimulatedProfile& profile) {
    if (request.get_item_count() > types->get_item_count())
      throw std::invalid_argument("the profile has only " +
                                  std::to_string(types->get_item_count()) + " items");
    types->sample_ballots(request.judge_count, rng, profile);
    if (request.get_item_count() == types->get_item_count()) return;
    Order items = make_identity_order(types->get_item_count());
    rng.shuffle(items);
    items.resize(request.get_item_count());
    profile.ranks = profile.ranks(Eigen::indexing::all, items).eval();
    renumber_ranks(profile.ranks);
  };
  // Ties lower a ballot's sum, and a missing or omitted item makes it NaN or infinite.
  const double permutation_sum = static_cast<double>(ranks.cols() * (ranks.cols() + 1)) / 2;
  return {.generate_ballots = generate_ballots,
          .yields_permutations = (ranks.rowwise().sum().array() == permutation_sum).all()};
}

}  // namespace pyrank::study
