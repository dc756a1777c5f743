// A fraction of the judges move the same item, which is selected uniformly at random, to rank 1.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

inline BallotGenerator make_colluding_generator(const BallotGenerator& base_generator,
                                                double fraction) {
  return modify_sampled_ballots(
      base_generator, [=](const ProfileRequest& request, Rng& rng, Matrix& ranks) {
        const int promoted_item = request.true_order[rng.uniform_int(request.get_item_count())];
        for_each_sampled_judge(request.judge_count, fraction, rng, [&](int judge) {
          const double previous_rank = ranks(judge, promoted_item);
          // If `previous_rank` is NaN, every ranked item moves down.
          for (double& rank : ranks.row(judge)) rank += rank > previous_rank ? 0 : 1;
          ranks(judge, promoted_item) = 1;
        });
      });
}

}  // namespace pyrank::study
