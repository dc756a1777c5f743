// The ballots, reduced to what the posterior of the latent order r and θ requires:
//
//   log π(r, θ) = log prior − θ · T(r) − Σ_judges log Z(pattern) + Σ_ties log F(pattern)
//
// T(r) counts tied items at their midrank. It is a sum over pairs, so one antisymmetric table
// determines it for any number of judges. F sums over the orders of a tie.
#pragma once

#include <map>
#include <pyrank/mallows/data/ballot.hpp>
#include <pyrank/mallows/data/item_subset.hpp>

namespace pyrank::mallows {

inline constexpr int max_summed_tie_size = 12;

class SufficientStatistics {
 public:
  /// If `is_beta_zero`, the F of a tie within one group has the closed form of Z.
  SufficientStatistics(std::vector<Ballot> distinct_ballots, int total_item_count,
                       bool is_beta_zero, Control& control, int thread_count = 1)
      : item_count(total_item_count), ballots(std::move(distinct_ballots)) {
    swap_deltas_.assign(static_cast<std::size_t>(item_count) * item_count, Eigen::Vector3f::Zero());
    if (ballots.size() < min_parallel_ballots) thread_count = 1;
    control.parallel_for(1 + parameter_count, thread_count, [&](int task) {
      if (task == 0) {
        compute_totals();
        collect_subsets(is_beta_zero, control);
        initialize_identity_statistics();
        collect_co_observed_items();
      } else {
        accumulate_swap_deltas(static_cast<Parameter>(task - 1), control);
      }
    });
    for (int item = 0; item < item_count; ++item)
      for (int other_item = item + 1; other_item < item_count; ++other_item) {
        swap_deltas_[get_pair_index(item, other_item)] = -get_swap_deltas(other_item)[item];
        const double margin = get_swap_delta(item, other_item)[Alpha];
        identity_statistics_ += margin * Statistics(-0.5, 0.5, 0);
      }
  }

  /// The change in T when `item` moves from just ahead of `other_item` to just behind it.
  [[nodiscard]] Statistics get_swap_delta(int item, int other_item) const {
    return get_swap_deltas(item)[other_item].cast<double>();
  }

  /// `get_swap_delta` for every other item. Reading these dominates a large fit, so they are single
  /// precision: exact up to 8 million, and rounded beyond.
  [[nodiscard]] const Eigen::Vector3f* get_swap_deltas(int item) const {
    return &swap_deltas_[get_pair_index(item, 0)];
  }

  /// The items that share a ballot with `item` if the ballots are sparse, otherwise null.
  [[nodiscard]] const std::vector<int>* get_co_observed_items(int item) const {
    return co_observed_items_.empty() ? nullptr : &co_observed_items_[item];
  }

  /// Calls `visit(other_item, direction)` for each co-observed item that `item` crossed when it
  /// moved from `old_position` to its position in `latent_order`.
  template <class Visitor>
  void for_each_crossed_item(const Permutation& latent_order, int item, int old_position,
                             Visitor visit) const {
    const int new_position = latent_order.positions[item];
    const int direction = new_position > old_position ? 1 : -1;
    const int first_position = new_position > old_position ? old_position : new_position + 1;
    const int crossed_count = std::abs(new_position - old_position);
    if (co_observed_items_.empty()) {
      for (int position = first_position; position < first_position + crossed_count; ++position)
        visit(latent_order.order[position], direction);
      return;
    }
    for (const int other_item : co_observed_items_[item]) {
      // A negative offset wraps around, so one comparison tests both ends of the range.
      const auto offset =
          static_cast<unsigned>(latent_order.positions[other_item] - first_position);
      if (offset < static_cast<unsigned>(crossed_count)) visit(other_item, direction);
    }
  }

  /// [item, other_item] is θ · `get_swap_delta(item, other_item)`.
  [[nodiscard]] Matrix compute_swap_energies(const Params& params) const {
    return Matrix::NullaryExpr(item_count, item_count, [&](auto item, auto other_item) {
      return params.dot(get_swap_delta(static_cast<int>(item), static_cast<int>(other_item)));
    });
  }

  /// T at the latent order that has these `positions`.
  [[nodiscard]] Statistics compute_statistics(const Positions& positions) const {
    int max_advance = 0;  // small, because items are indexed approximately in their latent order
    for (int item = 0; item < item_count; ++item)
      max_advance = std::max(max_advance, item - positions[item]);
    Statistics total = identity_statistics_;
    for (int item = 0; item < item_count; ++item) {
      const int end = std::min(item_count, positions[item] + max_advance);
      for (int other_item = item + 1; other_item < end; ++other_item)
        if (positions[item] > positions[other_item]) total += get_swap_delta(item, other_item);
    }
    return total;
  }

  int item_count;
  double judge_count = 0;
  double mean_judges_per_pair = 0;
  double observation_count = 0;  ///< Observed items, summed over the judges.
  std::vector<Ballot> ballots;
  /// For each pattern size, the power of the unbiased Z that divides the posterior.
  std::map<int, double> unbiased_counts;
  std::vector<ItemSubset> biased_subsets;  ///< The observed items of ballots with mixed groups.
  std::vector<ItemSubset> summed_ties;     ///< Ties so small or so frequent that F is computed.
  std::vector<ItemSubset> imputed_ties;    ///< The other ties.

 private:
  using SubsetCounts = std::map<std::vector<Membership>, double>;

  static constexpr std::size_t min_parallel_ballots = 1000;
  static constexpr std::size_t ballots_per_batch = 128;     ///< A batch stays in the CPU cache.
  static constexpr double dp_states_per_imputed_vote = 16;  ///< Their relative cost.
  static constexpr double min_sparsity = 3;  ///< Item pairs per observed pair, to list neighbors.

  [[nodiscard]] std::size_t get_pair_index(int item, int other_item) const {
    return static_cast<std::size_t>(item) * item_count + other_item;
  }

  void compute_totals() {
    for (const Ballot& ballot : ballots) {
      const auto observed_count = static_cast<double>(std::ranges::count_if(
          ballot.midranks, [](float midrank) { return !std::isnan(midrank); }));
      judge_count += ballot.count;
      observation_count += ballot.count * observed_count;
      mean_judges_per_pair +=
          ballot.count * observed_count * (observed_count - 1) / (item_count * (item_count - 1.0));
    }
  }

  static bool has_both_groups(const std::vector<Membership>& memberships) {
    return std::ranges::count(memberships, Membership::InGroup) > 0 &&
           std::ranges::count(memberships, Membership::OutGroup) > 0;
  }

  static Membership get_membership(const Ballot& ballot, int item) {
    if (!ballot.is_observed(item)) return Membership::Missing;
    return ballot.is_in_group(item) ? Membership::InGroup : Membership::OutGroup;
  }

  void collect_subsets(bool is_beta_zero, Control& control) {
    SubsetCounts biased_counts;
    SubsetCounts tie_counts;
    std::vector<Membership> memberships(item_count);
    std::vector<Membership> tie(item_count);
    std::vector<int> tie_sizes;
    for (const Ballot& ballot : ballots) {
      control.check_cancelled();
      for (int item = 0; item < item_count; ++item)
        memberships[item] = get_membership(ballot, item);
      if (has_both_groups(memberships)) {
        biased_counts[memberships] += ballot.count;
      } else {
        const auto missing_count = std::ranges::count(memberships, Membership::Missing);
        unbiased_counts[item_count - static_cast<int>(missing_count)] += ballot.count;
      }
      ballot.count_tie_sizes(item_count, tie_sizes);
      for (int tie_index = 0; tie_index < std::ssize(tie_sizes); ++tie_index) {
        if (tie_sizes[tie_index] < 2) continue;
        for (int item = 0; item < item_count; ++item) {
          const bool is_tied = 2 * ballot.midranks[item] == static_cast<float>(tie_index);
          tie[item] =
              is_tied ? memberships[item] : std::min(memberships[item], Membership::NonMember);
        }
        if (is_beta_zero && !has_both_groups(tie)) {
          unbiased_counts[tie_sizes[tie_index]] -= ballot.count;
        } else {
          tie_counts[tie] += ballot.count;
        }
      }
    }
    for (const auto& [subset, count] : biased_counts) biased_subsets.emplace_back(subset, count);
    for (const auto& [subset, count] : tie_counts) add_tie(ItemSubset(subset, count));
  }

  void add_tie(ItemSubset tie) {
    const int size = tie.count_members();
    if (size <= max_summed_tie_size &&
        (1 << size) <= dp_states_per_imputed_vote * (tie.count - 1)) {
      summed_ties.push_back(std::move(tie));
    } else {
      imputed_ties.push_back(std::move(tie));
    }
  }

  /// The terms whose swap energy is the component `parameter` of the swap delta.
  static std::vector<SwapEnergyTerm> make_unit_terms(std::span<const Ballot> batch,
                                                     Parameter parameter) {
    std::vector<SwapEnergyTerm> terms;
    for (const Ballot& ballot : batch) {
      const float* midranks = ballot.midranks.data();
      const auto count = static_cast<float>(ballot.count);
      if (parameter == Alpha) {
        terms.push_back({midranks, midranks, count, 0});
      } else if (parameter == Beta) {
        terms.push_back({midranks, midranks, -count, count});
      } else if (!ballot.in_group.empty()) {
        terms.push_back({midranks, ballot.in_group.data(), 0, count});
      }
    }
    return terms;
  }

  /// Fills one component of `swap_deltas_`, below the diagonal.
  void accumulate_swap_deltas(Parameter parameter, Control& control) {
    for (std::size_t first_ballot = 0; first_ballot < ballots.size();
         first_ballot += ballots_per_batch) {
      const std::size_t batch_size = std::min(ballots_per_batch, ballots.size() - first_ballot);
      const auto terms =
          make_unit_terms(std::span(ballots).subspan(first_ballot, batch_size), parameter);
      if (terms.empty()) continue;
      for (int first_item = 0; first_item < item_count; first_item += block_size) {
        control.check_cancelled();
        for (int item = first_item; item < item_count; ++item) {
          const BlockSums sums = sum_swap_energies(terms, item, first_item);
          const int end = std::min(first_item + block_size, item);
          for (int other_item = first_item; other_item < end; ++other_item)
            swap_deltas_[get_pair_index(item, other_item)][parameter] +=
                sums[other_item - first_item];
        }
      }
    }
  }

  /// T at the order 0, 1, 2, … Its inversion count is half of (strictly ordered pairs − margins).
  /// The constructor subtracts the margins once they are known.
  void initialize_identity_statistics() {
    double strict_pair_count = 0;
    double gap_sum = 0;
    double in_group_sum = 0;
    std::vector<int> earlier_tied_counts(2 * item_count);
    for (const Ballot& ballot : ballots) {
      std::ranges::fill(earlier_tied_counts, 0);
      int rank = 0;
      for (int item = 0; item < item_count; ++item) {
        if (!ballot.is_observed(item)) continue;
        const double displacement = double{ballot.midranks[item]} - rank;
        int& earlier_tied_count = earlier_tied_counts[ballot.get_tie_index(item)];
        strict_pair_count += ballot.count * (rank - earlier_tied_count);
        gap_sum += ballot.count * displacement * displacement / 2;
        if (!ballot.in_group.empty())
          in_group_sum += ballot.count * ballot.in_group[item] * displacement;
        ++earlier_tied_count;
        ++rank;
      }
    }
    identity_statistics_ = {strict_pair_count / 2, gap_sum - strict_pair_count / 2, in_group_sum};
  }

  void collect_co_observed_items() {
    std::vector<std::vector<int>> neighbors(item_count);
    double observed_pair_count = 0;
    for (const Ballot& ballot : ballots) {
      std::vector<int> observed_items;
      for (int item = 0; item < item_count; ++item)
        if (ballot.is_observed(item)) observed_items.push_back(item);
      const auto observed_count = static_cast<double>(observed_items.size());
      observed_pair_count += observed_count * observed_count;
      if (observed_pair_count > item_count * (item_count / min_sparsity)) return;
      for (const int item : observed_items)
        std::ranges::remove_copy(observed_items, std::back_inserter(neighbors[item]), item);
    }
    for (auto& items : neighbors) {
      std::ranges::sort(items);
      items.erase(std::ranges::unique(items).begin(), items.end());
    }
    co_observed_items_ = std::move(neighbors);
  }

  std::vector<std::vector<int>> co_observed_items_;
  std::vector<Eigen::Vector3f> swap_deltas_;
  Statistics identity_statistics_;
};

}  // namespace pyrank::mallows
