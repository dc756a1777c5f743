// A judge with individual parameters is a `SharedLikelihood` of one judge, over only the items that
// the judge observed.
#pragma once

#include <pyrank/mallows/likelihood/shared_likelihood.hpp>

namespace pyrank::mallows {

/// One judge's ballots, with local indices for the observed items.
struct JudgeData {
  std::vector<int> items;          ///< The item at each local index.
  std::vector<int> local_indices;  ///< For each item, or −1 if it is missing.
  SufficientStatistics statistics;

  JudgeData(std::vector<Ballot> ballots, int item_count, bool is_beta_zero, Control& control)
      : items(find_observed_items(ballots, item_count)),
        local_indices(item_count, -1),
        statistics(select_items(std::move(ballots), items), static_cast<int>(items.size()),
                   is_beta_zero, control) {
    for (int index = 0; index < std::ssize(items); ++index) local_indices[items[index]] = index;
  }

  /// The order of the local indices in `latent_order`.
  [[nodiscard]] Permutation restrict_order(const Permutation& latent_order) const {
    const auto get_position = [&](int index) { return latent_order.positions[items[index]]; };
    return Permutation(argsort_by_key(statistics.item_count, get_position));
  }

 private:
  static std::vector<int> find_observed_items(const std::vector<Ballot>& ballots, int item_count) {
    std::vector<int> observed_items;
    for (int item = 0; item < item_count; ++item)
      if (std::ranges::any_of(ballots,
                              [&](const Ballot& ballot) { return ballot.is_observed(item); }))
        observed_items.push_back(item);
    return observed_items;
  }

  static std::vector<Ballot> select_items(std::vector<Ballot> ballots,
                                          const std::vector<int>& selected_items) {
    const auto select_values = [&](const std::vector<float>& values) {
      std::vector<float> selected = make_padded_row(static_cast<int>(selected_items.size()));
      std::ranges::transform(selected_items, selected.begin(),
                             [&](int item) { return values[item]; });
      return selected;
    };
    for (Ballot& ballot : ballots) {
      ballot.midranks = select_values(ballot.midranks);
      if (!ballot.in_group.empty()) ballot.in_group = select_values(ballot.in_group);
    }
    return ballots;
  }
};

struct JudgeState {
  const JudgeData* data;
  SharedLikelihood likelihood;
  Permutation local_order{};
  Permutation proposed_local_order{};

  /// The new position of `item` in `local_order`, when it alone has moved in `latent_order`.
  [[nodiscard]] int find_local_position(const Permutation& latent_order, int item) const {
    const auto get_global_position = [&](int local_position) {
      return latent_order.positions[data->items[local_order.order[local_position]]];
    };
    const int target = latent_order.positions[item];
    const int old_position = local_order.positions[data->local_indices[item]];
    int position = old_position;
    while (position > 0 && get_global_position(position - 1) > target) --position;
    if (position < old_position) return position;
    while (position + 1 < local_order.size() && get_global_position(position + 1) < target)
      ++position;
    return position;
  }
};

}  // namespace pyrank::mallows
