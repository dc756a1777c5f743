// The vote model. If item s is `gap` positions ahead of item t in the latent order, a judge's
// log-odds of voting s ahead of t are
//
//   α + β (gap − 1) + γ (in_group[s] − in_group[t]),
//
// and a vote's probability is the product over all pairs, renormalized over the linear orders.
// That is an exponential family, Pr(vote) = exp(−θ · T(vote)) / Z(θ), where θ = (α, β, γ) and T
// sums (1, gap − 1, in_group[s] − in_group[t]) over the pairs that the vote inverts. θ · T is the
// vote's energy.
#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <pyrank/core/types.hpp>
#include <span>

namespace pyrank {

using Params = Eigen::Vector3d;  ///< θ
enum Parameter : std::uint8_t { Alpha, Beta, Gamma };

}  // namespace pyrank

namespace pyrank::mallows {

using Statistics = Eigen::Vector3d;  ///< T

inline constexpr int parameter_count = 3;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct RankedItem {
  int rank;      ///< 0-based, in the latent order.
  int in_group;  ///< 1 if the item belongs to the judge's group, otherwise 0.
  auto operator<=>(const RankedItem&) const = default;
};

/// The items that one judge orders, by increasing latent rank; a vote is an `Order` of its indices.
/// The ranks are 0, 1, 2, … for a whole ballot, and have gaps for the items of a tie.
using RankPattern = std::vector<RankedItem>;

inline RankPattern make_rank_pattern(int item_count, const std::vector<int>& in_group_ranks = {}) {
  RankPattern pattern(item_count);
  for (int rank = 0; rank < item_count; ++rank) pattern[rank] = {.rank = rank, .in_group = 0};
  for (const int rank : in_group_ranks) pattern.at(rank).in_group = 1;
  return pattern;
}

/// Whether γ has any effect, which requires both an in-group and an out-group item.
inline bool has_mixed_groups(const RankPattern& pattern) {
  return std::ranges::any_of(
      pattern, [&](const RankedItem& item) { return item.in_group != pattern[0].in_group; });
}

inline bool has_contiguous_ranks(const RankPattern& pattern) {
  return pattern.empty() || pattern.back().rank - pattern[0].rank + 1 == std::ssize(pattern);
}

/// The mean 0-based position of `tie_size` tied items that follow `ahead_count` other items.
inline double compute_midrank(int ahead_count, int tie_size) {
  return ahead_count + (tie_size - 1) / 2.0;
}

/// The change in T when `item` moves from just ahead of `other_item` to just behind it in a vote.
inline Eigen::Vector3i compute_swap_delta(const RankedItem& item, const RankedItem& other_item) {
  const int sign = item.rank < other_item.rank ? 1 : -1;
  return {sign, other_item.rank - item.rank - sign, item.in_group - other_item.in_group};
}

/// The log-odds of `item` ahead of `other_item`, before renormalization.
inline double compute_log_odds(const Params& params, const RankedItem& item,
                               const RankedItem& other_item) {
  const Eigen::Vector3i delta = compute_swap_delta(item, other_item);
  return params[Alpha] * delta[Alpha] + params[Beta] * delta[Beta] + params[Gamma] * delta[Gamma];
}

/// The approximate exponential decay rate, per position, of an item's displacement distribution.
inline double estimate_decay_rate(double alpha, double beta) {
  constexpr double beta_weight = 4.4;  // empirical
  return std::sqrt(alpha * alpha + beta_weight * beta);
}

PYRANK_TARGET_CLONES inline std::int64_t count_inversions(std::span<const int> vote) {
  constexpr unsigned word_bits = 64;
  std::int64_t inversion_count = 0;
  if (vote.size() <= word_bits) {
    std::uint64_t visited = 0;
    for (const int item : vote) {
      inversion_count += std::popcount(visited >> item);
      visited |= std::uint64_t{1} << item;
    }
    return inversion_count;
  }
  std::vector<std::uint64_t> visited(vote.size() / word_bits + 1);
  unsigned last_word = 0;
  for (const unsigned item : vote) {
    inversion_count += std::popcount(visited[item / word_bits] >> item % word_bits);
    for (unsigned word = item / word_bits + 1; word <= last_word; ++word)
      inversion_count += std::popcount(visited[word]);
    visited[item / word_bits] |= std::uint64_t{1} << item % word_bits;
    last_word = std::max(last_word, item / word_bits);
  }
  return inversion_count;
}

/// T(vote).
inline Statistics compute_vote_statistics(const RankPattern& pattern, std::span<const int> vote) {
  std::int64_t gap_sum = 0;
  std::int64_t in_group_sum = 0;
  for (int position = 0; position < std::ssize(vote); ++position) {
    const std::int64_t advance = vote[position] - position;
    gap_sum += advance * pattern[vote[position]].rank;
    in_group_sum -= advance * pattern[vote[position]].in_group;
  }
  const std::int64_t inversion_count = count_inversions(vote);
  return Eigen::Vector3<std::int64_t>(inversion_count, gap_sum - inversion_count, in_group_sum)
      .cast<double>();
}

/// The most probable vote. In-group and out-group items each keep their latent order, and the odds
/// between the two sets are transitive, so merging by them agrees with every pair's odds.
inline Order find_modal_vote(const RankPattern& pattern, const Params& params) {
  Order in_group_items;
  Order out_group_items;
  for (int item = 0; item < std::ssize(pattern); ++item) {
    Order& group = pattern[item].in_group ? in_group_items : out_group_items;
    group.push_back(item);
  }
  const auto is_preferred = [&](int item, int other_item) {
    return compute_log_odds(params, pattern[item], pattern[other_item]) > 0;
  };
  Order vote;
  std::ranges::merge(in_group_items, out_group_items, std::back_inserter(vote), is_preferred);
  return vote;
}

}  // namespace pyrank::mallows

namespace pyrank {

/// The first argument of `VoteSampler` and `compute_log_normalizer`: `item_count` items, of which
/// those at the 0-based `in_group_ranks` belong to the judge's group.
inline mallows::RankPattern lineup_of(int item_count, const std::vector<int>& in_group_ranks = {}) {
  return mallows::make_rank_pattern(item_count, in_group_ranks);
}

}  // namespace pyrank
