// Each judge lists only their first items.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

/// A tie that includes rank `length` is listed whole.
inline BallotGenerator make_truncated_generator(const BallotGenerator& base_generator, int length) {
  const auto generate_ballots = [=](const ProfileRequest& request, Rng& rng,
                                    SimulatedProfile& profile) {
    base_generator.generate_ballots(request, rng, profile);
    profile.ranks = (profile.ranks.array() > length).select(omitted_rank, profile.ranks);
    profile.scores.resize(0, 0);
  };
  return {.generate_ballots = generate_ballots, .yields_permutations = false};
}

}  // namespace pyrank::study
