// A fraction of the judges submit a uniformly random order.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>
#include <span>

namespace pyrank::study {

inline BallotGenerator make_careless_generator(const BallotGenerator& base_generator,
                                               double fraction) {
  return modify_sampled_ballots(
      base_generator, [=](const ProfileRequest& request, Rng& rng, Matrix& ranks) {
        for_each_sampled_judge(request.judge_count, fraction, rng, [&](int judge) {
          const std::span ballot(ranks.row(judge).data(), request.true_order.size());
          std::iota(ballot.begin(), ballot.end(), 1.0);
          rng.shuffle(ballot);
        });
      });
}

}  // namespace pyrank::study
