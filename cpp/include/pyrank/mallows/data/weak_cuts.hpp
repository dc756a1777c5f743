// Low-conductance cuts of the comparison graph, such as divisions joined by a playoff. To change
// the relative order of the two sides, all the items of one side must move at once.
#pragma once

#include <map>
#include <pyrank/mallows/data/sufficient_statistics.hpp>

namespace pyrank::mallows {

struct WeakCut {
  std::vector<bool> is_inside;  ///< For each item.
  /// 1 if no edge crosses the cut, and 0 if single-item moves suffice to order the two sides.
  double weakness;
};

/// Grows a set by the item most strongly connected to it, and so exhausts one cluster before it
/// enters the next. An edge's weight is its pair's absolute margin, up to `max_weight`.
struct GreedyCutSearch {
  struct Prefix {
    int size;
    double weakness;
  };

  static constexpr double max_conductance = 0.2;

  Order order;                        ///< In which the items were added.
  std::vector<Prefix> weak_prefixes;  ///< Of `order`.
  /// The last item that was added through an edge. A search from it visits a path of clusters in
  /// sequence.
  int peripheral_item;

  GreedyCutSearch(const SufficientStatistics& data, int first_item, double max_weight,
                  Control& control)
      : peripheral_item(first_item) {
    const auto get_edge_weights = [&](int item) {
      return Vector::NullaryExpr(
          data.item_count, [max_weight, deltas = data.get_swap_deltas(item)](auto other_item) {
            return std::min<double>(std::abs(deltas[other_item][Alpha]), max_weight);
          });
    };
    double inside_volume = 0;
    double outside_volume = 0;
    double cut_weight = 0;
    for (int item = 0; item < data.item_count; ++item)
      outside_volume += get_edge_weights(item).sum();
    Vector weights_to_set = Vector::Zero(data.item_count);
    int item = first_item;
    while (std::ssize(order) < data.item_count) {
      control.check_cancelled();
      const double degree = get_edge_weights(item).sum();
      order.push_back(item);
      inside_volume += degree;
      outside_volume -= degree;
      cut_weight += degree - 2 * weights_to_set[item];
      const double max_cut_weight = max_conductance * std::min(inside_volume, outside_volume);
      if (cut_weight < max_cut_weight)
        weak_prefixes.push_back({static_cast<int>(order.size()), 1 - cut_weight / max_cut_weight});
      if (weights_to_set[item] > 0) peripheral_item = item;
      weights_to_set += get_edge_weights(item);
      weights_to_set[item] = -infinity;
      weights_to_set.maxCoeff(&item);
    }
  }
};

/// Searches with unit edge weights and with margins as weights. Complete ballots have no weak cut.
inline std::vector<WeakCut> find_weak_cuts(const SufficientStatistics& data, Control& control) {
  constexpr int min_side_size = 3;
  if (data.observation_count == data.judge_count * data.item_count) return {};
  std::map<std::vector<bool>, double> weakness_by_cut;
  const auto add_cut = [&](std::span<const int> items, double weakness) {
    const auto size = std::ssize(items);
    if (size < min_side_size || size > data.item_count - min_side_size) return;
    std::vector<bool> is_inside(data.item_count);
    for (const int item : items) is_inside[item] = true;
    if (!is_inside[0]) is_inside.flip();
    weakness_by_cut.emplace(is_inside, weakness);
  };
  for (const double max_weight : {1.0, infinity}) {
    const int first_item = GreedyCutSearch(data, 0, max_weight, control).peripheral_item;
    const GreedyCutSearch search(data, first_item, max_weight, control);
    int previous_size = 0;
    for (const auto& [size, weakness] : search.weak_prefixes) {
      const auto prefix = std::span(search.order).first(size);
      add_cut(prefix, weakness);
      add_cut(prefix.subspan(previous_size), weakness);
      previous_size = size;
    }
  }
  std::vector<WeakCut> cuts;
  cuts.reserve(weakness_by_cut.size());
  for (const auto& [is_inside, weakness] : weakness_by_cut) cuts.push_back({is_inside, weakness});
  return cuts;
}

}  // namespace pyrank::mallows
