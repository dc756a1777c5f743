// A directed graph with bit sets as adjacency lists. `arcs(s, t)` means that s beats t. A pair may
// have no arc.
#pragma once

#include <cstdint>
#include <pyrank/core/types.hpp>
#include <pyrank/tournament/item_set.hpp>
#include <stdexcept>
#include <string>
#include <utility>

namespace pyrank::tournament {

template <class Set>
struct Digraph {
  /// The subgraph on `items`, which are renumbered 0, 1, 2, …
  Digraph(const TableView<bool>& arcs, const Order& items)
      : successors(items.size()), predecessors(items.size()) {
    for (int source = 0; source < size(); ++source) {
      all_items.toggle_item(source);
      for (int target = 0; target < size(); ++target) {
        if (source == target || !arcs(items[source], items[target])) continue;
        successors[source].toggle_item(target);
        predecessors[target].toggle_item(source);
      }
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(successors.size()); }

  /// The items that reach all of `subset` within it: its first strong component. A Hamiltonian path
  /// of `subset` must start at one of them. If every pair has an arc, each of them starts one.
  [[nodiscard]] Set find_roots(const Set& subset) const {
    int root = 0;
    int search_count = 0;
    for (Set unvisited = subset; unvisited; ++search_count) {
      root = unvisited.get_lowest();
      unvisited = find_unreachable(successors, root, unvisited);
    }
    // Only the root of the last search can reach every item.
    if (search_count == 0 || (search_count > 1 && find_unreachable(successors, root, subset)))
      return {};
    return subset ^ find_unreachable(predecessors, root, subset);
  }

  std::vector<Set> successors;
  std::vector<Set> predecessors;
  Set all_items;

 private:
  /// The items of `unvisited` that `root`, which is one of them, does not reach within it.
  static Set find_unreachable(const std::vector<Set>& neighbors, int root, Set unvisited) {
    Set frontier;
    frontier.toggle_item(root);
    unvisited.toggle_item(root);
    while (frontier && unvisited) {
      const Set reached = neighbors[frontier.pop_lowest()] & unvisited;
      frontier = frontier | reached;
      unvisited = unvisited ^ reached;
    }
    return unvisited;
  }
};

/// Calls `task` with the subgraph on `items`, using the narrowest set type that holds them.
auto dispatch_digraph(const TableView<bool>& arcs, const Order& items, auto task) {
  using WidestSet = ItemSet<160>;
  const auto item_count = std::ssize(items);
  if (item_count <= ItemSet<1>::capacity) return task(Digraph<ItemSet<1>>(arcs, items));
  if (item_count <= ItemSet<4>::capacity) return task(Digraph<ItemSet<4>>(arcs, items));
  if (item_count <= ItemSet<16>::capacity) return task(Digraph<ItemSet<16>>(arcs, items));
  if (item_count <= WidestSet::capacity) return task(Digraph<WidestSet>(arcs, items));
  throw std::invalid_argument("a component of arcs has " + std::to_string(item_count) +
                              " items; the maximum is " + std::to_string(WidestSet::capacity));
}

/// Returns the number of rows of `matrix`, and throws unless it is square.
inline int validate_square(const auto& matrix, const char* parameter_name) {
  if (matrix.rows() != matrix.cols())
    throw std::invalid_argument(std::string(parameter_name) + " must be square; got " +
                                std::to_string(matrix.rows()) + " rows and " +
                                std::to_string(matrix.cols()) + " columns");
  return static_cast<int>(matrix.rows());
}

/// The finest partition into groups that each beat every item of every later group. If every pair
/// has an arc, these are the strong components.
inline std::vector<Order> find_components(const TableView<bool>& arcs) {
  const int item_count = validate_square(arcs, "arcs");
  const Eigen::VectorXi net_wins =
      arcs.cast<int>().rowwise().sum() - arcs.cast<int>().colwise().sum().transpose();
  const Order order = argsort_by_key(item_count, [&](int item) { return -net_wins[item]; });
  std::vector<Order> components;
  Order component;
  std::int64_t prefix_size = 0;
  std::int64_t prefix_net_wins = 0;
  for (const int item : order) {
    component.push_back(item);
    prefix_net_wins += net_wins[item];
    ++prefix_size;
    // Arcs within the prefix cancel, so equality means that it beats all other items.
    if (prefix_net_wins == prefix_size * (item_count - prefix_size))
      components.push_back(std::exchange(component, {}));
  }
  return components;
}

}  // namespace pyrank::tournament
