// Counts the optimal orders of a small block and samples one uniformly, without enumerating them.
// It extends prefixes of the order. The best completion depends only on the set of remaining items,
// so results are memoized by set. A prefix is pruned if moving a single item would improve it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <pyrank/ordering/relaxation.hpp>

namespace pyrank::ordering {

class PrefixSearch {
 public:
  static constexpr int max_block_size = 64;

  /// `items` must have at most `max_block_size` elements.
  template <class GetMargin>
  void load_block(std::span<const int> items, GetMargin get_margin) {
    item_count_ = static_cast<int>(items.size());
    columns_.resize(std::max<std::size_t>(columns_.size(), get_column_size() * item_count_));
    column_sums_.resize(
        std::max<std::size_t>(column_sums_.size(), get_column_size() * (item_count_ + 1)));
    double total_penalty = 0;
    for (int other_item = 0; other_item < item_count_; ++other_item) {
      double* column = get_column(other_item);
      for (int item = 0; item < item_count_; ++item) {
        const double margin = get_margin(items[item], items[other_item]);
        const double penalty = compute_penalty(margin);
        column[item] = margin;
        column[item_count_ + item] = penalty;
        total_penalty += penalty;
      }
    }
    tolerance_ = total_penalty * input_tolerance;
    best_cost_ = infinity;
    for (int item = 0; item < item_count_; ++item) slack_penalties_[item].clear();
  }

  /// Measures costs relative to the lower bound of `relaxation`, which the optimum exceeds by at
  /// most `gap`. An order then costs the reduced cost of each pair in its costlier direction, plus
  /// the multiplier of each triangle that it leaves slack, so prefixes are pruned much earlier.
  void use_reduced_costs(const Relaxation& relaxation, double gap) {
    best_cost_ = gap;
    const auto& pairs = relaxation.solution.pairs;
    for (const Pair& pair : pairs) {
      get_column(pair.second)[item_count_ + pair.first] = compute_penalty(pair.reduced_cost);
      get_column(pair.first)[item_count_ + pair.second] = compute_penalty(-pair.reduced_cost);
    }
    for (const auto& triangle : relaxation.get_triangles()) {
      std::array slack_order{pairs[triangle.left].first, pairs[triangle.left].second,
                             pairs[triangle.right].second};
      if (triangle.multiplier < 0) std::ranges::reverse(slack_order);
      for (int i = 0; i < 3; ++i)  // Every rotation of `slack_order` is slack.
        slack_penalties_[slack_order[i]].push_back(
            {.predecessor = make_singleton(slack_order[(i + 2) % 3]),
             .successor = make_singleton(slack_order[(i + 1) % 3]),
             .amount = std::abs(triangle.multiplier)});
    }
  }

  /// Permutes the loaded `items` into a uniformly sampled optimal order. Returns false, and leaves
  /// `items` unchanged, if that requires more than 2^`log2_max_nodes` sets.
  bool sample_optimum(std::span<int> items, int log2_max_nodes, Rng& rng) {
    rng_ = &rng;
    max_node_count_ = std::size_t{1} << log2_max_nodes;
    hash_bits_ = std::min(item_count_, log2_max_nodes);
    nodes_.resize(1);
    bucket_heads_.assign(std::size_t{1} << hash_bits_, null_node);
    double* sums = get_column_sums(0);
    std::fill_n(sums, get_column_size(), 0);
    for (int item = 0; item < item_count_; ++item)
      for (int i = 0; i < get_column_size(); ++i) sums[i] += get_column(item)[i];

    const ItemSet all_items = ~ItemSet{0} >> (max_block_size - item_count_);
    int node_index = solve_subset(all_items, 0, 0);
    if (nodes_.size() > max_node_count_) return false;
    for (int position = 0; position < item_count_; ++position) {
      prefix_[position] = items[nodes_[node_index].next_item];
      node_index = nodes_[node_index].child;
    }
    std::copy_n(prefix_.begin(), item_count_, items.begin());
    return true;
  }

 private:
  using ItemSet = std::uint64_t;
  static constexpr int null_node = 0;
  static constexpr std::uint64_t hash_multiplier = 0x9E3779B97F4A7C15U;

  /// A set of remaining items, with its optimal completions.
  struct Node {
    ItemSet remaining = 0;
    double prefix_cost = 0;  ///< Of the cheapest prefix found so far.
    double total_cost = infinity;
    double completion_count = 0;
    int next_item = 0;      ///< The first item of a uniformly sampled optimal completion.
    int child = null_node;  ///< The node of the rest of that completion.
    int next_in_bucket = null_node;
  };

  /// Applies when an item is behind `predecessor` and ahead of `successor`.
  struct SlackPenalty {
    ItemSet predecessor;
    ItemSet successor;
    double amount;
  };

  static ItemSet make_singleton(int item) { return ItemSet{1} << item; }
  /// max(−margin, 0), without a branch.
  static double compute_penalty(double margin) { return (std::abs(margin) - margin) / 2; }

  [[nodiscard]] int get_column_size() const { return 2 * item_count_; }
  /// Each item's margin over `item`, followed by each item's penalty for being ahead of `item`.
  double* get_column(int item) { return &columns_[get_column_size() * item]; }
  /// The sum of the columns of the items that remain at `depth`.
  double* get_column_sums(int depth) { return &column_sums_[get_column_size() * depth]; }

  /// Returns the index of the node for `remaining`, or `null_node` if a cheaper prefix reached it.
  int solve_subset(ItemSet remaining, int depth, double prefix_cost) {
    const ItemSet bucket = remaining * hash_multiplier >> (64 - hash_bits_);
    int cached = bucket_heads_[bucket];
    while (cached != null_node && nodes_[cached].remaining != remaining)
      cached = nodes_[cached].next_in_bucket;
    if (cached != null_node && prefix_cost >= nodes_[cached].prefix_cost - tolerance_)
      return prefix_cost <= nodes_[cached].prefix_cost + tolerance_ ? cached : null_node;
    if (nodes_.size() > max_node_count_) return null_node;

    Node node{.remaining = remaining, .prefix_cost = prefix_cost};
    if (remaining == 0) {
      best_cost_ = prefix_cost;
      node.total_cost = prefix_cost;
      node.completion_count = 1;
    } else {
      expand_node(node, depth);
    }
    node.next_in_bucket = bucket_heads_[bucket];
    const int node_index = static_cast<int>(nodes_.size());
    nodes_.push_back(node);
    bucket_heads_[bucket] = node_index;
    return node_index;
  }

  void expand_node(Node& node, int depth) {
    double* sums = get_column_sums(depth);
    if (depth > 0) {
      const double* parent_sums = get_column_sums(depth - 1);
      const double* removed_column = get_column(prefix_[depth - 1]);
      for (int i = 0; i < get_column_size(); ++i) sums[i] = parent_sums[i] - removed_column[i];
    }
    const double* margin_sums = sums;
    const double* penalty_sums = sums + item_count_;
    ItemSet candidates = 0;
    for (ItemSet unchecked = node.remaining; unchecked != 0; unchecked &= unchecked - 1) {
      const int item = std::countr_zero(unchecked);
      candidates |= ItemSet{margin_sums[item] >= -tolerance_} << item;
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      const int item = std::countr_zero(candidates);
      double prefix_cost = node.prefix_cost + penalty_sums[item];
      if (prefix_cost > best_cost_ + tolerance_ || has_improving_move(item, depth)) continue;
      // The multiplication avoids an unpredictable branch.
      for (const auto& [predecessor, successor, amount] : slack_penalties_[item])
        prefix_cost += amount * ((node.remaining & (predecessor | successor)) == successor);
      if (prefix_cost > best_cost_ + tolerance_) continue;
      prefix_[depth] = item;
      prefix_margin_sums_[depth] = margin_sums[item];
      const int child = solve_subset(node.remaining ^ make_singleton(item), depth + 1, prefix_cost);
      add_completions(node, item, child);
    }
  }

  /// Whether, with `item` appended to the prefix, the cost falls if `item` moves forward or an
  /// earlier item moves behind it.
  bool has_improving_move(int item, int depth) {
    const double* margins_over_item = get_column(item);
    const double* margin_sums = get_column_sums(depth);
    double forward_cost = 0;
    for (int position = depth - 1; position >= 0; --position) {
      const int earlier_item = prefix_[position];
      forward_cost += margins_over_item[earlier_item];
      const double backward_cost = prefix_margin_sums_[position] - margin_sums[earlier_item] +
                                   margins_over_item[earlier_item];
      if (std::min(forward_cost, backward_cost) < -tolerance_) return true;
    }
    return false;
  }

  /// Counts the completions that start with `item`, and selects them by reservoir sampling.
  void add_completions(Node& node, int item, int child_index) {
    const Node& child = nodes_[child_index];
    if (child.completion_count == 0 || child.total_cost > node.total_cost + tolerance_) return;
    if (child.total_cost < node.total_cost - tolerance_) {
      node.total_cost = child.total_cost;
      node.completion_count = 0;
    }
    node.completion_count += child.completion_count;
    if (node.completion_count == child.completion_count ||
        rng_->uniform() * node.completion_count < child.completion_count) {
      node.next_item = item;
      node.child = child_index;
    }
  }

  int item_count_ = 0;
  int hash_bits_ = 0;
  std::size_t max_node_count_ = 0;
  double tolerance_ = 0;
  double best_cost_ = infinity;
  Rng* rng_ = nullptr;
  std::vector<double> columns_;
  std::vector<double> column_sums_;
  std::vector<Node> nodes_;
  std::vector<int> bucket_heads_;  ///< The latest node of each hash bucket.
  std::array<std::vector<SlackPenalty>, max_block_size> slack_penalties_;
  std::array<int, max_block_size> prefix_{};
  /// For each item of the prefix, its summed margin over the items that remained at its depth.
  std::array<double, max_block_size> prefix_margin_sums_{};
};

}  // namespace pyrank::ordering
