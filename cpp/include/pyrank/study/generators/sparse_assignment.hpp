// Each item is seen by only some of the judges.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

/// [judge, item] is whether the judge reviews the item. Each item has `review_count` judges, or all
/// if there are fewer, and the judges' loads differ by at most 1.
inline Table<bool> sample_even_assignment(int judge_count, int item_count, int review_count,
                                          Rng& rng) {
  validate_profile_size(item_count, judge_count);
  Table<bool> is_assigned = Table<bool>::Constant(judge_count, item_count, false);
  Order items = make_identity_order(item_count);
  rng.shuffle(items);
  std::vector<int> least_loaded_judges;
  for (const int item : items) {
    for (int review = 0; review < std::min(review_count, judge_count); ++review) {
      if (least_loaded_judges.empty()) least_loaded_judges = make_identity_order(judge_count);
      const auto candidate_count = static_cast<int>(least_loaded_judges.size());
      int index = rng.uniform_int(candidate_count);
      while (is_assigned(least_loaded_judges[index], item))
        index = rng.uniform_int(candidate_count);
      is_assigned(least_loaded_judges[index], item) = true;
      least_loaded_judges[index] = least_loaded_judges.back();
      least_loaded_judges.pop_back();
    }
  }
  return is_assigned;
}

inline BallotGenerator make_sparse_generator(const BallotGenerator& base_generator,
                                             int review_count) {
  const auto generate_ballots = [=](const ProfileRequest& request, Rng& rng,
                                    SimulatedProfile& profile) {
    constexpr double unseen = std::numeric_limits<double>::quiet_NaN();
    base_generator.generate_ballots(request, rng, profile);
    profile.expand_counts(rng);
    const Table<bool> is_assigned =
        sample_even_assignment(request.judge_count, request.get_item_count(), review_count, rng);
    profile.ranks = is_assigned.select(profile.ranks, unseen);
    renumber_ranks(profile.ranks);
    if (profile.scores.size() > 0) profile.scores = is_assigned.select(profile.scores, unseen);
  };
  return {.generate_ballots = generate_ballots, .yields_permutations = false};
}

}  // namespace pyrank::study
