// Finds the parts of a graph that few edges join, by the Louvain method (Blondel and others, 2008).
#pragma once

#include <pyrank/core/types.hpp>

namespace pyrank::utility {

struct Edge {
  int neighbor;
  double weight;
};

/// Each node's edges. An edge is listed at both of its ends.
using Graph = std::vector<std::vector<Edge>>;

/// Moves each node to the adjacent community that raises modularity most, until none moves. The
/// communities are numbered by their first nodes.
inline std::vector<int> move_nodes(const Graph& graph) {
  // Far below the usual 1, so that a sparse random graph is one community. Parts stay separate if
  // under about a tenth of their edges leave them.
  constexpr double resolution = 0.2;
  constexpr int max_pass_count = 20;
  const int node_count = static_cast<int>(graph.size());
  Vector degrees = Vector::Zero(node_count);
  for (int node = 0; node < node_count; ++node)
    for (const Edge& edge : graph[node]) degrees[node] += edge.weight;
  const double penalty = resolution / std::max(degrees.sum(), 1.0);

  std::vector<int> communities = make_identity_order(node_count);
  Vector volumes = degrees;
  Vector links = Vector::Zero(node_count);
  bool has_moved = true;
  for (int pass = 0; pass < max_pass_count && has_moved; ++pass) {
    has_moved = false;
    for (int node = 0; node < node_count; ++node) {
      for (const Edge& edge : graph[node])
        if (edge.neighbor != node) links[communities[edge.neighbor]] += edge.weight;
      int best = communities[node];
      volumes[best] -= degrees[node];
      const auto compute_gain = [&](int community) {
        return links[community] - penalty * degrees[node] * volumes[community];
      };
      for (const Edge& edge : graph[node])
        if (compute_gain(communities[edge.neighbor]) > compute_gain(best))
          best = communities[edge.neighbor];
      for (const Edge& edge : graph[node]) links[communities[edge.neighbor]] = 0;
      volumes[best] += degrees[node];
      has_moved |= best != communities[node];
      communities[node] = best;
    }
  }

  std::vector<int> numbers(node_count, -1);
  int community_count = 0;
  for (int& community : communities) {
    if (numbers[community] < 0) numbers[community] = community_count++;
    community = numbers[community];
  }
  return communities;
}

/// Each node's community. A community never spans two connected components.
inline std::vector<int> find_communities(Graph graph) {
  std::vector<int> communities = make_identity_order(static_cast<int>(graph.size()));
  while (true) {
    const std::vector<int> merged = move_nodes(graph);
    Graph contracted(std::ranges::max(merged) + 1);
    if (contracted.size() == graph.size()) return communities;
    for (std::size_t node = 0; node < graph.size(); ++node)
      for (const Edge& edge : graph[node])
        contracted[merged[node]].push_back({merged[edge.neighbor], edge.weight});
    for (int& community : communities) community = merged[community];
    graph = std::move(contracted);
  }
}

}  // namespace pyrank::utility
