// Dispersed initial orders for the pilot chains, by simulated annealing.
#pragma once

#include <pyrank/mallows/data/sufficient_statistics.hpp>
#include <pyrank/mallows/sampler/insertion_slice.hpp>

namespace pyrank::mallows {

/// The mean number of positions by which in-group judges put an item ahead of where the other
/// judges do. Less than half a position cannot distort an initial order, and is returned as 0.
inline double estimate_in_group_shift(const SufficientStatistics& data) {
  constexpr int out_group = 0;
  constexpr int in_group = 1;
  if (data.biased_subsets.empty()) return 0;
  Eigen::ArrayX2d judge_counts = Eigen::ArrayX2d::Zero(data.item_count, 2);
  Eigen::ArrayX2d midrank_sums = Eigen::ArrayX2d::Zero(data.item_count, 2);
  for (const Ballot& ballot : data.ballots)
    for (int item = 0; item < data.item_count; ++item) {
      if (!ballot.is_observed(item)) continue;
      const int group = ballot.is_in_group(item) ? in_group : out_group;
      judge_counts(item, group) += ballot.count;
      midrank_sums(item, group) += ballot.count * ballot.midranks[item];
    }
  const Eigen::ArrayXd totals = judge_counts.rowwise().sum().max(1.0);
  const double weighted_shift = ((midrank_sums.col(out_group) * judge_counts.col(in_group) -
                                  midrank_sums.col(in_group) * judge_counts.col(out_group)) /
                                 totals)
                                    .sum();
  const double weight = (judge_counts.rowwise().prod() / totals).sum();
  return std::abs(weighted_shift) > weight / 2 ? weighted_shift / weight : 0;
}

/// The final θ of a pilot's annealing. Pilots alternate between majorities (β = 0) and mean ranks
/// (β = 1). With bias, later pilots use mean ranks corrected for `in_group_shift`: where most
/// judges are in one group, their bias is confounded with the latent order.
inline Params select_annealing_params(int pilot_index, double in_group_shift, Rng& rng) {
  constexpr int uncorrected_pilot_count = 2;
  if (pilot_index < uncorrected_pilot_count || in_group_shift == 0)
    return {1, static_cast<double>(pilot_index % 2), 0};
  if (pilot_index == uncorrected_pilot_count) return {1, 1, in_group_shift};
  return {1, 1, in_group_shift * (0.5 + rng.uniform())};
}

/// A random order, annealed until it fits the ballots under `final_params`.
inline Order anneal_order(const SufficientStatistics& data, const Params& final_params, Rng& rng,
                          Control& control) {
  // A high-temperature sweep is quadratic in the item count, so large problems run fewer.
  constexpr int max_small_item_count = 200;
  constexpr int small_sweep_count = 24;
  constexpr int large_sweep_count = 8;
  constexpr int full_scan_period = 4;
  constexpr int items_per_check = 64;
  const int sweep_count =
      data.item_count <= max_small_item_count ? small_sweep_count : large_sweep_count;
  Order shuffled = make_identity_order(data.item_count);
  rng.shuffle(shuffled);
  Permutation latent_order(shuffled);
  InsertionSliceSampler slice_sampler;
  const double min_inverse_temperature = 1 / (1 + data.mean_judges_per_pair * data.item_count);
  for (int sweep = sweep_count; sweep >= 0; --sweep) {
    const Params params =
        final_params * std::pow(min_inverse_temperature, static_cast<double>(sweep) / sweep_count);
    const double barrier = sweep % full_scan_period == 0 ? infinity : 0;
    for (int item = 0; item < data.item_count; ++item) {
      if (item % items_per_check == 0) control.check_cancelled();
      const auto make_energy_function = [&](int direction) {
        return [&, direction](int other_item) {
          return direction * params.dot(data.get_swap_delta(item, other_item));
        };
      };
      const int position = slice_sampler.sample_position(
          latent_order, item, data.get_co_observed_items(item), barrier, rng, make_energy_function);
      latent_order.move_item(item, position);
    }
  }
  return latent_order.order;
}

}  // namespace pyrank::mallows
