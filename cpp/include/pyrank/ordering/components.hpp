// Two decompositions of a problem into subproblems that can be solved independently.
#pragma once

#include <pyrank/core/types.hpp>
#include <span>
#include <utility>

namespace pyrank::ordering {

/// A depth-first search from `start` along `has_arc(source, target)`. Marks the unvisited items
/// that it reaches, and returns them in postorder.
template <class HasArc>
Order list_postorder(int start, std::vector<char>& is_visited, HasArc has_arc) {
  struct StackFrame {
    int item;
    int next_target;
  };
  const int item_count = static_cast<int>(is_visited.size());
  Order postorder;
  std::vector<StackFrame> stack;
  if (!std::exchange(is_visited[start], true)) stack.push_back({start, 0});
  while (!stack.empty()) {
    auto& [item, target] = stack.back();
    while (target < item_count && (is_visited[target] || !has_arc(item, target))) ++target;
    if (target < item_count) {
      is_visited[target] = true;
      stack.push_back({target, 0});
    } else {
      postorder.push_back(item);
      stack.pop_back();
    }
  }
  return postorder;
}

/// The strong components of the positive margins, best first (Kosaraju's algorithm). At least one
/// optimal order keeps them in this sequence. With zero margins, others may interleave them.
inline std::vector<Order> find_strong_components(const TableView<double>& margins) {
  const int item_count = static_cast<int>(margins.rows());
  const auto has_arc = [&](int source, int target) { return margins(source, target) > 0; };
  const auto has_reverse_arc = [&](int source, int target) { return margins(source, target) < 0; };

  std::vector<char> is_visited(item_count);
  Order postorder;
  for (int start = item_count - 1; start >= 0; --start)
    for (const int item : list_postorder(start, is_visited, has_arc)) postorder.push_back(item);

  std::vector<char> is_assigned(item_count);
  std::vector<Order> components;
  for (int index = item_count - 1; index >= 0; --index) {
    Order items = list_postorder(postorder[index], is_assigned, has_reverse_arc);
    std::ranges::sort(items);
    if (!items.empty()) components.push_back(std::move(items));
  }
  return components;
}

/// A coarser decomposition than strong components: each block beats every later item by a positive
/// margin, so every optimal order keeps the blocks in sequence.
class BlockSplitter {
 public:
  /// Fills `order` block by block, and calls `visit` with the span of each block that has more than
  /// one item. Sorted by wins minus losses, the first k of m items beat all others if and only if
  /// their scores sum to k (m − k).
  template <class GetMargin, class Visit>
  void split(int item_count, GetMargin get_margin, Order& order, Visit visit) {
    sort_keys_.resize(item_count);
    order.resize(item_count);
    int* keys = sort_keys_.data();
    for (int item = 0; item < item_count; ++item) {
      int score = 0;
      for (int other_item = 0; other_item < item_count; ++other_item)
        score += (get_margin(item, other_item) > 0) - (get_margin(item, other_item) < 0);
      keys[item] = score * score_scale + item;
    }
    for (int item = 0; item < item_count; ++item) {
      int position = 0;
      for (int other_item = 0; other_item < item_count; ++other_item)
        position += keys[other_item] > keys[item];
      order[position] = item;
    }
    int begin = 0;
    int score_sum = 0;
    for (int end = 1; end <= item_count; ++end) {
      const int item = order[end - 1];
      score_sum += (keys[item] - item) / score_scale;
      if (score_sum != end * (item_count - end)) continue;
      if (end - begin > 1) visit(std::span(order).subspan(begin, end - begin));
      begin = end;
    }
  }

 private:
  /// A sort key has the score in its high bits and, to make it distinct, the item in its low bits.
  static constexpr int score_scale = 65536;

  std::vector<int> sort_keys_;
};

}  // namespace pyrank::ordering
