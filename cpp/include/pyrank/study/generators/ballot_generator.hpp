// The interface of a ballot generator in a study.
#pragma once

#include <functional>
#include <pyrank/core/random.hpp>
#include <pyrank/data/ballots.hpp>
#include <stdexcept>
#include <string>

namespace pyrank::study {

/// The rank of an item that a top-k list omits. An unseen item has NaN.
inline constexpr double omitted_rank = std::numeric_limits<double>::infinity();

struct SimulatedProfile {
  Matrix ranks;      ///< Ballots × items, 1-based.
  Vector counts;     ///< The number of judges who cast each ballot, which may be 0.
  Matrix scores;     ///< Like `ranks`, or empty.
  Vector utilities;  ///< Each item's social utility, if it was requested.
  bool has_unit_counts = false;

  /// Allocates one ballot for each judge. The ranks are uninitialized.
  void allocate_ballots(int judge_count, int item_count) {
    if (has_unit_counts && ranks.rows() == judge_count && ranks.cols() == item_count) return;
    ranks.resize(judge_count, item_count);
    counts.setOnes(judge_count);
    has_unit_counts = true;
  }

  /// Gives each judge a ballot of their own, in a random sequence, unless each already has one.
  void expand_counts(Rng& rng) {
    if (has_unit_counts) return;
    std::vector<int> rows;
    for (int row = 0; row < ranks.rows(); ++row)
      rows.insert(rows.end(), static_cast<std::size_t>(counts[row]), row);
    rng.shuffle(rows);
    ranks = ranks(rows, Eigen::indexing::all).eval();
    counts.setOnes(std::ssize(rows));
    has_unit_counts = true;
  }
};

struct ProfileRequest {
  const Order& true_order;  ///< A generator without a true order reads only its size.
  int judge_count;
  bool needs_utilities = false;  ///< It must have no effect on the ballots or on the random stream.

  [[nodiscard]] int get_item_count() const { return static_cast<int>(true_order.size()); }
};

struct BallotGenerator {
  /// Overwrites `profile`. It may keep buffers, so each thread needs its own copy.
  std::function<void(const ProfileRequest& request, Rng& rng, SimulatedProfile& profile)>
      generate_ballots;
  bool yields_permutations = true;  ///< Every ballot ranks every item, without ties.
};

inline void validate_profile_size(int item_count, int judge_count) {
  if (item_count < 1 || judge_count < 1)
    throw std::invalid_argument("item_count and judge_count must be at least 1; got " +
                                std::to_string(item_count) + " and " + std::to_string(judge_count));
}

/// One ballot for each judge, for the true order that sorts the items by `true_ranks`.
inline SimulatedProfile sample_profile(const BallotGenerator& generator,
                                       const std::vector<int>& true_ranks, int judge_count,
                                       Rng rng) {
  const int item_count = static_cast<int>(true_ranks.size());
  validate_profile_size(item_count, judge_count);
  const Order true_order = argsort_by_key(item_count, [&](int item) { return true_ranks[item]; });
  SimulatedProfile profile;
  // The copy has its own buffers.
  BallotGenerator(generator).generate_ballots({true_order, judge_count}, rng, profile);
  profile.expand_counts(rng);
  return profile;
}

/// Each row of `keys` as ranks, lowest key first. Omitted items tie for the last rank.
inline Matrix convert_keys_to_ranks(const Matrix& keys) {
  Control control;
  return compute_competition_ranks(keys, control);
}

/// Closes the gaps in `ranks` after items were removed from the ballots.
inline void renumber_ranks(Matrix& ranks) {
  ranks = (ranks.array() == omitted_rank).select(ranks, convert_keys_to_ranks(ranks));
}

/// A generator that calls `modify(request, rng, ranks)` on one ballot for each judge from
/// `base_generator`. `modify` must keep a permutation a permutation. Scores are discarded.
template <class Modify>
BallotGenerator modify_sampled_ballots(const BallotGenerator& base_generator, Modify modify) {
  const auto generate_ballots = [=](const ProfileRequest& request, Rng& rng,
                                    SimulatedProfile& profile) {
    base_generator.generate_ballots(request, rng, profile);
    profile.expand_counts(rng);
    profile.scores.resize(0, 0);
    modify(request, rng, profile.ranks);
  };
  return {.generate_ballots = generate_ballots,
          .yields_permutations = base_generator.yields_permutations};
}

/// Calls `visit(judge)` for a random subset of the judges. Its size is `fraction` × `judge_count`,
/// rounded to the nearest integer.
template <class Visit>
void for_each_sampled_judge(int judge_count, double fraction, Rng& rng, Visit visit) {
  double remaining_count = std::floor(fraction * judge_count + 0.5);
  for (int judge = 0; judge < judge_count; ++judge) {
    if (rng.uniform_int(judge_count - judge) < remaining_count) {
      visit(judge);
      --remaining_count;
    }
  }
}

}  // namespace pyrank::study
