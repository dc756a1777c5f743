// Beam search over prefix sets. An item's cost depends only on the set of items ahead of it, so one
// best prefix is kept for each set. A set is pruned when its cost plus the minorant's bound on the
// remaining items exceeds `upper_bound`. The search is exact if no layer exceeds `beam_width` sets.
#pragma once

#include <pyrank/loss/search/relaxation.hpp>
#include <unordered_map>

namespace pyrank::overtaking {

struct BeamSearchResult {
  Order order;           ///< The best order within the upper bound; empty if none was found.
  bool is_tied = false;  ///< Whether a second order with the same cost was found.
  /// A lower bound on the orders that the beam width or the timeout discarded.
  double discarded_bound = infinity;
};

class BeamSearch {
 public:
  BeamSearch(const Block& block, const Minorant& minorant, double upper_bound,
             std::size_t beam_width)
      : block_(block),
        minorant_(minorant),
        reduced_costs_((minorant.slopes.transpose() - minorant.slopes).cwiseMax(0)),
        upper_bound_(upper_bound +
                     relative_tolerance * (upper_bound + minorant.intercepts.cwiseAbs().sum())),
        beam_width_(beam_width),
        layer_{{.items = ItemSet(block.size()), .lower_bound = minorant.compute_lower_bound()}} {}

  BeamSearchResult find_best_order(Control& control) {
    while (std::ssize(back_pointers_) < block_.size() && !layer_.empty()) advance_layer(control);
    if (layer_.empty()) return {.order = {}, .discarded_bound = discarded_bound_};
    Order order(block_.size());
    int index = 0;
    for (int position = block_.size() - 1; position >= 0; --position) {
      order[position] = back_pointers_[position][index].item;
      index = back_pointers_[position][index].parent;
    }
    return {.order = order, .is_tied = layer_.front().is_tied, .discarded_bound = discarded_bound_};
  }

 private:
  using ItemSet = std::vector<bool>;
  /// The number of prefixes that are evaluated for a layer, as a multiple of the beam width.
  static constexpr std::size_t evaluation_factor = 4;

  /// Appends `item` to the prefix at index `parent` of the previous layer.
  struct Step {
    int parent = 0;
    int item = 0;
  };

  struct Prefix {
    ItemSet items;
    double cost = 0;         ///< Of `items` alone.
    double lower_bound = 0;  ///< On every order with this prefix.
    bool is_tied = false;
    Step last_step = {};
  };

  struct Candidate {
    double lower_bound;  ///< With the new item's cost taken from the minorant.
    Step step;
  };

  /// Replaces the layer with the best sets of one more item. It is empty once `control` expires.
  void advance_layer(Control& control) {
    std::vector<Prefix> next_layer;
    std::unordered_map<ItemSet, std::size_t> indices;
    const double tolerance = relative_tolerance * upper_bound_;
    for (const Candidate& candidate : list_candidates(control)) {
      if (next_layer.size() >= evaluation_factor * beam_width_ || control.is_expired()) {
        discarded_bound_ = std::min(discarded_bound_, candidate.lower_bound);
        break;
      }
      ItemSet items = layer_[candidate.step.parent].items;
      items[candidate.step.item] = true;
      const auto entry = indices.find(items);
      Prefix* existing = entry == indices.end() ? nullptr : &next_layer[entry->second];
      if (existing && candidate.lower_bound > existing->lower_bound + tolerance) continue;
      Prefix prefix = evaluate_candidate(candidate, std::move(items));
      if (existing) {
        merge_prefix(*existing, std::move(prefix));
      } else if (prefix.lower_bound <= upper_bound_) {
        indices.emplace(prefix.items, next_layer.size());
        next_layer.push_back(std::move(prefix));
      }
    }
    store_layer(std::move(next_layer), control.is_expired() ? 0 : beam_width_);
  }

  void store_layer(std::vector<Prefix> prefixes, std::size_t max_size) {
    std::ranges::stable_sort(prefixes, {}, &Prefix::lower_bound);
    if (prefixes.size() > max_size) {
      discarded_bound_ = std::min(discarded_bound_, prefixes[max_size].lower_bound);
      prefixes.resize(max_size);
    }
    layer_ = std::move(prefixes);
    auto& steps = back_pointers_.emplace_back(layer_.size());
    std::ranges::transform(layer_, steps.begin(), &Prefix::last_step);
  }

  /// The steps that the minorant alone does not prune, by increasing lower bound. With a flat
  /// penalty, the position of an item that already has an inversion in every draw affects no cost,
  /// so that item is the only candidate.
  std::vector<Candidate> list_candidates(Control& control) {
    const bool is_flat = block_.get_cost_tables().is_flat();
    std::vector<Candidate> candidates;
    std::vector<int> prefix_items;
    std::vector<int> remaining_items;
    for (int parent = 0; parent < std::ssize(layer_); ++parent) {
      control.check_cancelled();
      Prefix& prefix = layer_[parent];
      prefix_items.clear();
      remaining_items.clear();
      for (int item = 0; item < block_.size(); ++item) {
        if (prefix.items[item])
          prefix_items.push_back(item);
        else
          remaining_items.push_back(item);
      }
      const auto add_candidate = [&](int item) {
        const double lower_bound = raise_bound(prefix.lower_bound, item, remaining_items);
        if (lower_bound <= upper_bound_)
          candidates.push_back({lower_bound, {.parent = parent, .item = item}});
      };
      const int saturated_item =
          is_flat ? block_.find_saturated_item(remaining_items, prefix_items) : -1;
      if (saturated_item >= 0) {
        prefix.is_tied |= remaining_items.size() > 1;
        add_candidate(saturated_item);
        continue;
      }
      for (const int item : remaining_items)
        if (!is_flat || !is_dominated(item, remaining_items)) add_candidate(item);
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::lower_bound);
    return candidates;
  }

  /// Whether one of `remaining_items` is ahead of `item` in every draw. With a flat penalty, that
  /// one can go first: `item` would cause every inversion that it causes.
  [[nodiscard]] bool is_dominated(int item, std::span<const int> remaining_items) const {
    return std::ranges::any_of(
        remaining_items, [&](int other_item) { return block_.is_always_behind(item, other_item); });
  }

  /// The lower bound once `item` is ahead of `remaining_items`. The sum stops early when it exceeds
  /// the upper bound.
  [[nodiscard]] double raise_bound(double lower_bound, int item,
                                   std::span<const int> remaining_items) const {
    for (const int other_item : remaining_items) {
      if (lower_bound > upper_bound_) break;
      lower_bound += reduced_costs_(item, other_item);
    }
    return lower_bound;
  }

  /// Replaces the minorant's estimate of the new item's cost with the exact cost.
  [[nodiscard]] Prefix evaluate_candidate(const Candidate& candidate, ItemSet items) const {
    const auto [parent, item] = candidate.step;
    InversionCounter counter(block_, item);
    double estimated_cost = minorant_.intercepts[item];
    for (int other_item = 0; other_item < block_.size(); ++other_item) {
      if (!items[other_item]) continue;
      counter.add_predecessor(other_item);
      estimated_cost += minorant_.slopes(item, other_item);
    }
    const double exact_cost = counter.get_cost();
    return {.items = std::move(items),
            .cost = layer_[parent].cost + exact_cost,
            .lower_bound = candidate.lower_bound + (exact_cost - estimated_cost),
            .is_tied = layer_[parent].is_tied,
            .last_step = candidate.step};
  }

  static void merge_prefix(Prefix& existing, Prefix other) {
    if (std::abs(other.cost - existing.cost) <= relative_tolerance * existing.cost) {
      existing.is_tied = true;
    } else if (other.cost < existing.cost) {
      existing = std::move(other);
    }
  }

  const Block& block_;
  const Minorant& minorant_;
  Matrix reduced_costs_;  ///< [s, t] is the increase in the minorant's bound with s ahead of t.
  double upper_bound_;
  std::size_t beam_width_;
  std::vector<Prefix> layer_;
  std::vector<std::vector<Step>> back_pointers_;  ///< By layer, then by index in the layer.
  double discarded_bound_ = infinity;
};

}  // namespace pyrank::overtaking
