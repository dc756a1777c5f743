// The move across a weak cut: the items on each side keep their relative order, and the merge of
// the two subsequences is resampled. A merge is a lattice path, so it is drawn exactly.
#pragma once

#include <pyrank/mallows/data/weak_cuts.hpp>
#include <pyrank/mallows/sampler/chain.hpp>

namespace pyrank::mallows {

struct Interleaving {
  Order order;
  double energy_change;  ///< In the pair terms.
};

/// Draws a new merge of the two sides of `is_inside`, weighted by the pair terms alone.
inline Interleaving propose_interleaving(const Order& order, const std::vector<bool>& is_inside,
                                         const SufficientStatistics& data, const Params& params,
                                         Rng& rng) {
  Order inside_items;
  Order outside_items;
  for (const int item : order) {
    Order& side = is_inside[item] ? inside_items : outside_items;
    side.push_back(item);
  }
  const int inside_count = static_cast<int>(inside_items.size());
  const int outside_count = static_cast<int>(outside_items.size());

  // After a prefix of `row` inside and `column` outside items: the energy of appending the next
  // outside item, and the log of the total weight of all suffixes.
  Matrix energies = Matrix::Zero(inside_count + 1, outside_count + 1);
  Matrix log_weights = Matrix::Zero(inside_count + 1, outside_count + 1);
  for (int row = inside_count - 1; row >= 0; --row)
    for (int column = outside_count - 1; column >= 0; --column) {
      energies(row, column) =
          energies(row + 1, column) +
          params.dot(data.get_swap_delta(inside_items[row], outside_items[column]));
      log_weights(row, column) = log_add_exp(log_weights(row + 1, column),
                                             log_weights(row, column + 1) - energies(row, column));
    }

  Interleaving result{.order = {}, .energy_change = 0};
  int row = 0;
  int column = 0;
  while (row + column < inside_count + outside_count) {
    const bool is_inside_next =
        column == outside_count ||
        (row < inside_count && rng.accept(log_weights(row + 1, column) - log_weights(row, column)));
    if (is_inside_next) {
      result.order.push_back(inside_items[row]);
      ++row;
    } else {
      result.energy_change += energies(row, column);
      result.order.push_back(outside_items[column]);
      ++column;
    }
  }

  row = 0;
  column = 0;
  for (const int item : order) {
    if (is_inside[item]) {
      ++row;
    } else {
      result.energy_change -= energies(row, column);
      ++column;
    }
  }
  return result;
}

/// Makes `attempt_count` attempts, each with at most the expected cost of one sweep. It requires a
/// call to `Chain::update_ties` since the last `Chain::update_order`.
template <Likelihood LikelihoodType>
void update_interleaving(Chain<LikelihoodType>& chain, const SufficientStatistics& data,
                         const std::vector<WeakCut>& cuts, int attempt_count, Control& control) {
  constexpr int max_unthrottled_items = 64;
  if (cuts.empty()) return;
  Rng& rng = chain.get_rng();
  for (int attempt = 0; attempt < attempt_count; ++attempt) {
    const auto& [is_inside, weakness] = cuts[rng.uniform_int(static_cast<int>(cuts.size()))];
    if (attempt > 0 && weakness == 1) continue;  // disconnected sides have no local modes
    // The cost is quadratic in the item count, and any sparse design has some barely weak cuts.
    const double probability = weakness * weakness * max_unthrottled_items /
                               std::max(data.item_count, max_unthrottled_items);
    if (rng.uniform() > probability) continue;
    const Order& old_order = chain.get_latent_order().order;
    const auto [order, energy_change] =
        propose_interleaving(old_order, is_inside, data, chain.get_params(), rng);
    if (order != old_order) chain.try_full_state(order, chain.get_params(), energy_change, control);
  }
}

}  // namespace pyrank::mallows
