// Ties as missing data: each judge has an unobserved order of the tied items. It is stored relative
// to the latent order, as the positions of the best tied item, the second best, and so on. The
// imputed votes therefore move with the latent order and do not constrain it, which is what lets
// chains on top-k lists mix.
#pragma once

#include <pyrank/mallows/approximation/log_normalizer_cache.hpp>
#include <pyrank/mallows/data/sufficient_statistics.hpp>
#include <pyrank/mallows/distribution/vote_batch.hpp>

namespace pyrank::mallows {

class TieImputation {
 public:
  TieImputation() = default;

  explicit TieImputation(const SufficientStatistics& data) : trackers_(data.item_count) {
    for (const ItemSubset& subset : data.imputed_ties) {
      const int size = subset.count_members();
      Tie tie{.subset = &subset,
              .first_offset = offset_sums_.size(),
              .common_membership = subset.find_most_common_membership(),
              .contiguous_pattern = make_rank_pattern(size)};
      for (const int item : subset.observed_items)
        if (subset.memberships[item] != tie.common_membership)
          trackers_[item].push_back(
              {subset.memberships.data(), tie.first_offset, tie.common_membership});
      for (int judge = 0; judge < subset.count; ++judge)
        for (int index = 0; index < size; ++index) tie.votes.push_back(index);
      offset_sums_.resize(tie.first_offset + size + 1);
      summarize_votes(tie);
      vote_counts_by_size_[size] += subset.count;
      ties_.push_back(std::move(tie));
    }
  }

  [[nodiscard]] bool empty() const { return ties_.empty(); }

  /// Updates the trackers after any change of the latent order.
  void set_order(const Permutation& latent_order) {
    std::vector<int> next_tracker(latent_order.size());  // an item's trackers are in tie order
    for (const Tie& tie : ties_) {
      int ahead_count = 0;
      for (const int item : latent_order.order) {
        const Membership membership = tie.subset->memberships[item];
        if (membership != Membership::Missing && membership != tie.common_membership)
          trackers_[item][next_tracker[item]++].ahead_count = ahead_count;
        ahead_count += is_member(membership) ? 1 : 0;
      }
    }
  }

  /// Updates the trackers after `item` has crossed `other_item`.
  void apply_swap(int item, int other_item, int direction) {
    for (Tracker& tracker : trackers_[item])
      tracker.ahead_count += direction * tracker.is_tied(other_item);
    for (Tracker& tracker : trackers_[other_item])
      tracker.ahead_count -= direction * tracker.is_tied(item);
  }

  /// What the imputed votes add to the midrank statistics under `latent_order`.
  Statistics compute_statistics(const Permutation& latent_order) {
    update_rank_patterns(latent_order);
    return sum_statistics();
  }

  /// Advances the imputed votes, and returns their statistics.
  Statistics update_votes(const Permutation& latent_order, const Params& params, Rng& rng) {
    update_rank_patterns(latent_order);
    resample_votes(&Tie::pattern, params, rng, incremental_mixing);
    return sum_statistics();
  }

  /// Draws new votes as if each tie were contiguous and had no in-group item, and returns their
  /// statistics. That is nearly exact for the tail of a top-k list, and its Z is tabulated.
  Statistics propose_independent_votes(const Params& params, Rng& rng) {
    constexpr double independent_mixing = 1.5;
    resample_votes(&Tie::contiguous_pattern, params, rng, independent_mixing);
    return sum_statistics();
  }

  /// The log probability that `propose_independent_votes` draws the current votes.
  double compute_log_proposal_probability(const Params& params, LogNormalizerCache& cache,
                                          Control& control) const {
    double total = 0;
    for (const Tie& tie : ties_) total -= params.dot(tie.contiguous_statistics);
    for (const auto& [size, count] : vote_counts_by_size_)
      total -= count *
               cache.get_table(make_rank_pattern(size)).interpolate_log_normalizer(params, control);
    return total;
  }

  /// The imputed votes' part of `Likelihood::make_swap_energy_function`.
  auto make_swap_energy_function(int item, int direction, const Params& params) {
    for (Tracker& tracker : trackers_[item]) tracker.scan_ahead_count = tracker.ahead_count;
    return [this, item, direction, &params](int other_item) {
      double gap_delta = 0;
      double in_group_delta = 0;
      // `item` moves behind `other_item`, with `ahead_count` items of one tie ahead of both.
      // Multiplying by 0 or 1 replaces branches that would be unpredictable.
      const auto add_swap = [&](const Tracker& tracker, int ahead_count, bool is_counted) {
        const double* offset_sum = &offset_sums_[tracker.first_offset + ahead_count];
        const int item_mask = tracker.is_tied(item);
        const int other_mask = tracker.is_tied(other_item);
        gap_delta += is_counted * (other_mask - item_mask) * offset_sum[0];
        if (params[Gamma] == 0) return;
        const int pair_mask = is_counted & item_mask & other_mask;
        const int group_difference = static_cast<int>(tracker.memberships[item]) -
                                     static_cast<int>(tracker.memberships[other_item]);
        in_group_delta += pair_mask * group_difference * (offset_sum[pair_mask] - offset_sum[0]);
      };
      for (Tracker& tracker : trackers_[item]) {
        const int previous_count = tracker.scan_ahead_count;
        tracker.scan_ahead_count += direction * tracker.is_tied(other_item);
        add_swap(tracker, std::min(previous_count, tracker.scan_ahead_count),
                 tracker.memberships[other_item] != Membership::Missing);
      }
      for (const Tracker& tracker : trackers_[other_item]) {
        const bool is_untracked = tracker.memberships[item] == tracker.common_membership;
        const int item_ahead_mask = is_untracked & (direction > 0) & tracker.is_tied(item);
        add_swap(tracker, tracker.ahead_count - item_ahead_mask, is_untracked);
      }
      return direction * (params[Beta] * gap_delta + params[Gamma] * in_group_delta);
    };
  }

 private:
  struct Tie {
    const ItemSubset* subset;
    std::size_t first_offset;      ///< Into `offset_sums_`.
    Membership common_membership;  ///< That of most of the observed items.
    RankPattern pattern{};
    RankPattern contiguous_pattern{};
    std::vector<int> votes{};            ///< One per judge, concatenated.
    Statistics contiguous_statistics{};  ///< T of the votes under `contiguous_pattern`.

    [[nodiscard]] int size() const { return static_cast<int>(contiguous_pattern.size()); }
  };

  /// An item's position relative to one tie. Items of the common membership need none, because
  /// swapping two of them has no effect: a top-k list costs O(k) however long its tail is.
  struct Tracker {
    // Copied from the tie, for locality.
    const Membership* memberships;
    std::size_t first_offset;
    Membership common_membership;

    int ahead_count = 0;       ///< The tied items that are ahead of it in the latent order.
    int scan_ahead_count = 0;  ///< The same at the position that a scan has reached.

    [[nodiscard]] bool is_tied(int item) const { return is_member(memberships[item]); }
  };

  void update_rank_patterns(const Permutation& latent_order) {
    for (Tie& tie : ties_) tie.subset->fill_rank_pattern(latent_order, tie.pattern);
  }

  void resample_votes(RankPattern Tie::* pattern, const Params& params, Rng& rng,
                      double mixing_multiplier) {
    batch_.reset(params);
    for (Tie& tie : ties_)
      for (std::size_t first = 0; first < tie.votes.size(); first += tie.size())
        batch_.add_vote(tie.*pattern, std::span(tie.votes).subspan(first, tie.size()));
    batch_.resample_votes(rng, mixing_multiplier);
    for (Tie& tie : ties_) summarize_votes(tie);
  }

  /// Σ offset² / 2 over the positions of all the tie's votes.
  static double sum_half_squared_offsets(const Tie& tie) {
    const auto size = static_cast<double>(tie.size());
    return tie.subset->count * size * (size * size - 1) / 24;
  }

  /// Recomputes the tie's `offset_sums_` and `contiguous_statistics`.
  void summarize_votes(Tie& tie) {
    const int size = tie.size();
    const auto offset_sums = std::span(offset_sums_).subspan(tie.first_offset, size);
    std::ranges::fill(offset_sums, -tie.subset->count * compute_midrank(0, size));
    std::int64_t inversion_count = 0;
    std::int64_t gap_sum = 0;
    for (std::span<const int> votes = tie.votes; !votes.empty(); votes = votes.subspan(size)) {
      const auto vote = votes.first(size);
      for (int position = 0; position < size; ++position) {
        offset_sums[vote[position]] += position;
        gap_sum += (vote[position] - position) * vote[position];
      }
      inversion_count += count_inversions(vote);
    }
    tie.contiguous_statistics = Statistics(static_cast<double>(inversion_count),
                                           static_cast<double>(gap_sum - inversion_count), 0);
  }

  [[nodiscard]] Statistics sum_statistics() const {
    double inversion_count = 0;
    double gap_sum = 0;
    double in_group_sum = 0;
    for (const Tie& tie : ties_) {
      double rank_product = 0;
      double in_group_product = 0;
      const double* offset_sums = &offset_sums_[tie.first_offset];
      for (int index = 0; index < tie.size(); ++index) {
        rank_product += offset_sums[index] * tie.pattern[index].rank;
        in_group_product += offset_sums[index] * tie.pattern[index].in_group;
      }
      inversion_count += tie.contiguous_statistics[Alpha];
      gap_sum += sum_half_squared_offsets(tie) - rank_product;
      in_group_sum += in_group_product;
    }
    return {inversion_count, gap_sum - inversion_count, in_group_sum};
  }

  std::map<int, double> vote_counts_by_size_;
  std::vector<Tie> ties_;
  /// For each tie, by latent rank, the offset from the midrank summed over its votes; then one 0.
  std::vector<double> offset_sums_;
  std::vector<std::vector<Tracker>> trackers_;  ///< For each item.
  VoteBatch batch_;
};

}  // namespace pyrank::mallows
