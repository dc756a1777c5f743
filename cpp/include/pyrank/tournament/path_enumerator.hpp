// Finds and enumerates Hamiltonian paths: orders in which each item beats the next. Each is a
// concatenation of one path of every component.
#pragma once

#include <map>
#include <pyrank/core/control.hpp>
#include <pyrank/tournament/digraph.hpp>
#include <span>

namespace pyrank::tournament {

/// Sorts m items with at most m ⌈log₂ m⌉ calls of `beats`. No item is beaten by its successor: a
/// merge makes two items adjacent only if they already were, or if it has compared them.
Order merge_sort_items(std::span<const int> items, const auto& beats) {
  if (items.size() < 2) return {items.begin(), items.end()};
  const Order left = merge_sort_items(items.first(items.size() / 2), beats);
  const Order right = merge_sort_items(items.subspan(items.size() / 2), beats);
  Order path;
  auto next_left = left.begin();
  auto next_right = right.begin();
  while (next_left != left.end() && next_right != right.end()) {
    if (beats(*next_right, *next_left))
      path.push_back(*next_right++);
    else
      path.push_back(*next_left++);
  }
  path.insert(path.end(), next_left, left.end());
  path.insert(path.end(), next_right, right.end());
  return path;
}

/// Memoizes the paths of small sets. Without it, a search spends most of its steps on the last few
/// items, whose sets recur often.
template <class Set>
class SuffixCache {
 public:
  static constexpr int max_length = 7;
  using Suffix = std::array<std::uint16_t, max_length>;

  /// The paths of `items`. The span is valid until the next call.
  std::span<const Suffix> get_paths(const Set& items, const Digraph<Set>& graph) {
    if (paths_by_set_.size() > max_set_count) paths_by_set_.clear();
    return find_or_compute_paths(items, graph);
  }

 private:
  static constexpr std::size_t max_set_count = 16384;

  const std::vector<Suffix>& find_or_compute_paths(const Set& items, const Digraph<Set>& graph) {
    const auto [entry, is_new] = paths_by_set_.try_emplace(items);
    std::vector<Suffix>& paths = entry->second;
    if (!is_new) return paths;
    for (Set candidates = items; candidates;) {
      const auto first_item = static_cast<std::uint16_t>(candidates.pop_lowest());
      const Set other_items = items.copy_without(first_item);
      if (!other_items) paths.push_back({first_item});
      for (const Suffix& tail : find_or_compute_paths(other_items, graph)) {
        if (!graph.successors[first_item].contains(tail.front())) continue;
        Suffix& path = paths.emplace_back(Suffix{first_item});
        std::copy_n(tail.begin(), max_length - 1, path.begin() + 1);
      }
    }
    return paths;
  }

  std::map<Set, std::vector<Suffix>> paths_by_set_;
};

/// A resumable depth-first search for the paths of a component of at least two items. If every pair
/// has an arc, every prefix that it visits extends to a path.
template <class Set>
class PathSearch {
 public:
  PathSearch(Digraph<Set> graph, Order items)
      : graph_(std::move(graph)),
        items_(std::move(items)),
        stack_(std::max(1, graph_.size() - SuffixCache<Set>::max_length)) {
    restart_search();
  }

  /// Updates `path` from the previous path to the next. After the last path, it returns false and
  /// restarts.
  bool operator()(int* path, Control& control) {
    do {
      while (!untried_suffixes_.empty()) {
        const auto& suffix = untried_suffixes_.front();
        untried_suffixes_ = untried_suffixes_.subspan(1);
        if (!graph_.successors[last_item_].contains(suffix.front())) continue;
        const std::size_t prefix_size = stack_.size();
        for (std::size_t position = prefix_size; position < items_.size(); ++position)
          path[position] = items_[suffix[position - prefix_size]];
        return true;
      }
    } while (advance_prefix(path, control));
    restart_search();
    return false;
  }

 private:
  struct StackFrame {
    Set remaining;
    Set candidates;
  };

  bool advance_prefix(int* path, Control& control) {
    while (depth_ >= 0) {
      StackFrame& frame = stack_[depth_];
      if (!frame.candidates) {
        --depth_;
        continue;
      }
      if (++step_count_ % Set::steps_per_check == 0) control.check_cancelled();
      last_item_ = frame.candidates.pop_lowest();
      path[depth_] = items_[last_item_];
      const Set remaining = frame.remaining.copy_without(last_item_);
      if (depth_ + 1 == std::ssize(stack_)) {
        untried_suffixes_ = suffix_cache_.get_paths(remaining, graph_);
        return true;
      }
      ++depth_;
      stack_[depth_] = {.remaining = remaining,
                        .candidates = graph_.successors[last_item_] & graph_.find_roots(remaining)};
    }
    return false;
  }

  void restart_search() {
    depth_ = 0;
    stack_[0] = {.remaining = graph_.all_items, .candidates = graph_.find_roots(graph_.all_items)};
  }

  Digraph<Set> graph_;
  Order items_;
  std::vector<StackFrame> stack_;
  SuffixCache<Set> suffix_cache_;
  std::span<const typename SuffixCache<Set>::Suffix> untried_suffixes_;
  int depth_ = 0;
  int last_item_ = 0;  ///< Of the current prefix.
  unsigned step_count_ = 0;
};

/// Enumerates the Cartesian product of the components' paths. The last component varies fastest.
class PathEnumerator {
 public:
  explicit PathEnumerator(const TableView<bool>& arcs) {
    for (const Order& items : find_components(arcs)) {
      const auto make_search = [&](auto graph) -> AdvanceFunction {
        return PathSearch(std::move(graph), items);
      };
      if (items.size() > 1)
        iterators_.push_back(
            {.offset = path_.size(), .advance = dispatch_digraph(arcs, items, make_search)});
      path_.insert(path_.end(), items.begin(), items.end());
    }
  }

  [[nodiscard]] int get_item_count() const { return static_cast<int>(path_.size()); }

  /// The next `max_count` paths, one in each row, or all remaining paths if there are fewer.
  Table<int> take_paths(int max_count, Control& control) {
    Table<int> paths(std::max(max_count, 0), get_item_count());
    int row = 0;
    for (; row < max_count && !has_finished_ && advance_path(control); ++row)
      std::ranges::copy(path_, paths.row(row).data());
    has_finished_ |= row < max_count;
    paths.conservativeResize(row, get_item_count());
    return paths;
  }

 private:
  using AdvanceFunction = std::function<bool(int*, Control&)>;

  struct ComponentIterator {
    std::size_t offset;  ///< The position of the component in `path_`.
    AdvanceFunction advance;
  };

  bool advance_path(Control& control) {
    const auto advance = [&](ComponentIterator& iterator) {
      return iterator.advance(&path_[iterator.offset], control);
    };
    if (!std::exchange(has_started_, true)) return std::ranges::all_of(iterators_, advance);
    for (auto iterator = iterators_.rbegin(); iterator != iterators_.rend(); ++iterator)
      if (advance(*iterator)) return std::all_of(iterator.base(), iterators_.end(), advance);
    return false;
  }

  Order path_;
  std::vector<ComponentIterator> iterators_;
  bool has_started_ = false;
  bool has_finished_ = false;
};

/// One path, or an empty order if there is none. It needs a search only if some pair has no arc.
inline Order find_hamiltonian_path(const TableView<bool>& arcs, Control& control) {
  Order path = merge_sort_items(make_identity_order(validate_square(arcs, "arcs")), arcs);
  const auto lacks_arc = [&](int item, int next_item) { return !arcs(item, next_item); };
  if (std::ranges::adjacent_find(path, lacks_arc) == path.end()) return path;
  const Table<int> paths = PathEnumerator(arcs).take_paths(1, control);
  return {paths.data(), paths.data() + paths.size()};
}

}  // namespace pyrank::tournament
