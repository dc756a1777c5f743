// Each judge ranks the items by utility plus noise. The utilities are evenly spaced.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

/// Ranks the items by increasing `utility_gap` × true position + `sample_noise(rng)`.
template <class SampleNoise>
BallotGenerator make_random_utility_generator(double utility_gap, SampleNoise sample_noise) {
  struct KeyedItem {
    double key;
    int item;

    bool operator<(const KeyedItem& other) const {
      return key < other.key || (key == other.key && item < other.item);
    }
  };
  if (!std::isfinite(utility_gap))
    throw std::invalid_argument("utility_gap must be finite; got " + std::to_string(utility_gap));
  return {[=, keyed_items = std::vector<KeyedItem>()](const ProfileRequest& request, Rng& rng,
                                                      SimulatedProfile& profile) mutable {
    const Order& true_order = request.true_order;
    const int item_count = request.get_item_count();
    keyed_items.resize(item_count);
    profile.allocate_ballots(request.judge_count, item_count);
    if (request.needs_utilities) {
      profile.utilities.resize(item_count);
      for (int position = 0; position < item_count; ++position)
        profile.utilities[true_order[position]] = -utility_gap * position;
    }
    for (auto ballot : profile.ranks.rowwise()) {
      for (int position = 0; position < item_count; ++position)
        keyed_items[position] = {.key = utility_gap * position + sample_noise(rng),
                                 .item = true_order[position]};
      std::sort(keyed_items.begin(), keyed_items.end());
      for (int position = 0; position < item_count; ++position)
        ballot[keyed_items[position].item] = position + 1;
    }
  }};
}

/// Gumbel noise, so that the log-odds of a pair are `utility_gap` times the distance between them.
inline BallotGenerator make_plackett_luce_generator(double utility_gap) {
  return make_random_utility_generator(utility_gap,
                                       [](Rng& rng) { return std::log(rng.exponential()); });
}

/// Standard normal noise.
inline BallotGenerator make_thurstone_generator(double utility_gap) {
  return make_random_utility_generator(utility_gap, [](Rng& rng) { return rng.normal(); });
}

}  // namespace pyrank::study
