// The items of one normalizer term of the posterior: all that a judge observed, or one tie.
#pragma once

#include <pyrank/core/permutation.hpp>
#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

/// An item's relation to an `ItemSubset`.
enum class Membership : std::uint8_t {
  Missing,    ///< Not on the ballot.
  NonMember,  ///< On the ballot, but not in the subset.
  OutGroup,   ///< In the subset, and not in the judge's group.
  InGroup,    ///< In the subset, and in the judge's group.
};

inline bool is_member(Membership membership) { return membership >= Membership::OutGroup; }

struct ItemSubset {
  std::vector<Membership> memberships;  ///< For each item.
  double count;                         ///< The number of judges who share the subset.
  std::vector<int> observed_items;

  ItemSubset(std::vector<Membership> item_memberships, double judge_count)
      : memberships(std::move(item_memberships)), count(judge_count) {
    for (int item = 0; item < std::ssize(memberships); ++item)
      if (memberships[item] != Membership::Missing) observed_items.push_back(item);
  }

  [[nodiscard]] int count_members() const {
    return static_cast<int>(std::ranges::count_if(
        observed_items, [&](int item) { return is_member(memberships[item]); }));
  }

  /// Among the observed items.
  [[nodiscard]] Membership find_most_common_membership() const {
    const auto count_items = [&](Membership membership) {
      return std::ranges::count(observed_items, membership,
                                [&](int item) { return memberships[item]; });
    };
    return std::ranges::max({Membership::NonMember, Membership::OutGroup, Membership::InGroup}, {},
                            count_items);
  }

  /// Whether swapping the observed `item` with `other_item` can change the rank pattern.
  [[nodiscard]] bool is_affected_by_swap(int item, int other_item) const {
    return memberships[other_item] != Membership::Missing &&
           memberships[other_item] != memberships[item];
  }

  /// Sets `pattern` to the members, with their ranks in `latent_order` among the observed items.
  void fill_rank_pattern(const Permutation& latent_order, RankPattern& pattern) const {
    pattern.clear();
    const auto append_if_member = [&](int item, int rank) {
      if (is_member(memberships[item]))
        pattern.push_back({.rank = rank, .in_group = memberships[item] == Membership::InGroup});
    };
    const std::size_t observed_count = observed_items.size();
    if (observed_count > max_sorted_items || observed_count * min_sparsity > memberships.size()) {
      int rank = 0;
      for (const int item : latent_order.order) {
        append_if_member(item, rank);
        rank += memberships[item] != Membership::Missing ? 1 : 0;
      }
      return;
    }
    // A few items among many are sorted by counting, which has no branches to mispredict.
    std::array<int, max_sorted_items> buffer{};
    std::array<int, max_sorted_items> sorted_positions{};
    const auto positions = std::span(buffer).first(observed_count);
    std::ranges::transform(observed_items, positions.begin(),
                           [&](int item) { return latent_order.positions[item]; });
    for (const int position : positions) {
      const auto rank =
          std::ranges::count_if(positions, [&](int other) { return other < position; });
      sorted_positions[rank] = position;
    }
    for (int rank = 0; rank < std::ssize(observed_items); ++rank)
      append_if_member(latent_order.order[sorted_positions[rank]], rank);
  }

 private:
  static constexpr std::size_t max_sorted_items = 32;
  static constexpr std::size_t min_sparsity = 4;  ///< Items per observed item, for sorting to pay.
};

/// The total of judges × members, over the subsets that have more than `size_threshold` members.
inline double count_observations(const std::vector<ItemSubset>& subsets, int size_threshold = 0) {
  double total = 0;
  for (const ItemSubset& subset : subsets)
    if (const int size = subset.count_members(); size > size_threshold)
      total += subset.count * size;
  return total;
}

/// What `tie` adds to the midrank statistics when the judge's vote has it in the latent order.
inline Statistics compute_tie_correction(const RankPattern& tie) {
  const int size = static_cast<int>(tie.size());
  Statistics total = Statistics::Zero();
  for (int index = 0; index < size; ++index) {
    const double offset = index - compute_midrank(0, size);
    total += offset * Statistics(0, offset / 2 - tie[index].rank, tie[index].in_group);
  }
  return total;
}

}  // namespace pyrank::mallows
