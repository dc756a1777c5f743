// Counts Hamiltonian paths without enumerating them. Let f(R, v) be the number of path prefixes
// that end at v and leave the set R of remaining items. Then
//
//     f(R − u, u) = Σ_{v beats u} f(R, v)        for each root u of R
//
// Only reachable sets are stored, so a large and nearly transitive graph is cheap.
#pragma once

#include <deque>
#include <pyrank/core/control.hpp>
#include <pyrank/tournament/digraph.hpp>

namespace pyrank::tournament {

/// An integer in base 2⁴⁸, least significant digit first. The spare bits let sums defer carries.
using Digits = std::vector<std::uint64_t>;
inline constexpr unsigned digit_bits = 48;

template <class Set>
class PathCounter {
 public:
  static constexpr std::size_t max_byte_count = 800'000'000;

  explicit PathCounter(Digraph<Set> graph)
      : graph_(std::move(graph)), layer_(graph_.size()), next_layer_(graph_.size()) {}

  /// Throws `std::length_error` if the stored sets exceed `max_byte_count`.
  Digits count_paths(Control& control) {
    for (Set roots = graph_.find_roots(graph_.all_items); roots;)
      push_state(graph_.all_items, roots.pop_lowest(), {1});
    Digits total;
    for (int prefix_size = 1; prefix_size <= graph_.size(); ++prefix_size) {
      begin_layer();
      total.assign(digit_count_, 0);
      for (unsigned step = 0; pop_smallest_set(); ++step) {
        if (step % Set::steps_per_check == 0) control.check_cancelled();
        for (Set roots = graph_.find_roots(remaining_); roots;) {
          const int item = roots.pop_lowest();
          const Set predecessors = last_items_ & graph_.predecessors[item];
          if (predecessors) push_state(remaining_, item, sum_counts(predecessors));
        }
        if (!remaining_) total = sum_counts(last_items_);
      }
    }
    return total;
  }

 private:
  /// A sum has fewer than 2¹⁴ terms, so it is at most this many bits longer than its terms.
  static constexpr unsigned max_sum_growth_bits = 14;

  /// The values f(·, v) for one v, sorted by set. Removing one item from each set keeps them
  /// sorted.
  struct StateQueue {
    std::deque<Set> sets;
    std::deque<std::uint64_t> digits;
  };

  static std::size_t get_state_size(std::size_t digit_count) {
    return sizeof(Set) + sizeof(std::uint64_t) * digit_count;
  }

  void begin_layer() {
    std::swap(layer_, next_layer_);
    stored_digit_count_ = digit_count_;
    const bool may_overflow = top_digit_bits_ >> (digit_bits - max_sum_growth_bits) != 0;
    if (may_overflow) ++digit_count_;
    top_digit_bits_ = 0;
    counts_.assign(graph_.size() * digit_count_, 0);
    active_items_.clear();
    for (int item = 0; item < graph_.size(); ++item)
      if (!layer_[item].sets.empty()) active_items_.push_back(item);
  }

  /// Moves the layer's smallest set to `remaining_`, the items at which its prefixes end to
  /// `last_items_`, and their counts to `counts_`. Returns false if the layer is empty.
  bool pop_smallest_set() {
    if (active_items_.empty()) return false;
    remaining_ = layer_[active_items_.front()].sets.front();
    for (const int item : active_items_)
      remaining_ = std::min(remaining_, layer_[item].sets.front());
    last_items_ = {};
    std::erase_if(active_items_, [&](int item) {
      auto& [sets, digits] = layer_[item];
      if (sets.front() != remaining_) return false;
      last_items_.toggle_item(item);
      sets.pop_front();
      for (std::size_t digit_index = 0; digit_index < stored_digit_count_; ++digit_index) {
        counts_[digit_index * graph_.size() + item] = digits.front();
        digits.pop_front();
      }
      byte_count_ -= get_state_size(stored_digit_count_);
      return sets.empty();
    });
    return true;
  }

  /// The sum of f(`remaining_`, v) over v in `items`. The reference is valid until the next call.
  const Digits& sum_counts(const Set& items) {
    sum_.resize(digit_count_);
    std::uint64_t carry = 0;
    for (std::size_t digit_index = 0; digit_index < digit_count_; ++digit_index) {
      for (Set unsummed = items; unsummed;)
        carry += counts_[digit_index * graph_.size() + unsummed.pop_lowest()];
      sum_[digit_index] = carry % (std::uint64_t{1} << digit_bits);
      carry >>= digit_bits;
    }
    return sum_;
  }

  /// Stores f(`remaining` − `item`, `item`) = `count` in the next layer.
  void push_state(const Set& remaining, int item, const Digits& count) {
    byte_count_ += get_state_size(digit_count_);
    if (byte_count_ > max_byte_count) throw_memory_limit_error();
    next_layer_[item].sets.push_back(remaining.copy_without(item));
    for (const auto value : count) next_layer_[item].digits.push_back(value);
    top_digit_bits_ |= count.back();
  }

  [[noreturn]] void throw_memory_limit_error() const {
    throw std::length_error("counting the paths of a component of " +
                            std::to_string(graph_.size()) + " items requires more than " +
                            std::to_string(max_byte_count) + " bytes");
  }

  Digraph<Set> graph_;
  std::vector<StateQueue> layer_;  ///< By last item.
  std::vector<StateQueue> next_layer_;
  std::vector<int> active_items_;  ///< Those whose queue in `layer_` is not empty.
  Set remaining_;
  Set last_items_;
  Digits counts_;  ///< Digits × items.
  Digits sum_;
  std::size_t digit_count_ = 1;
  std::size_t stored_digit_count_ = 1;  ///< Of the counts in `layer_`.
  std::size_t byte_count_ = 0;
  std::uint64_t top_digit_bits_ = 0;  ///< The bitwise or of the top digits in `next_layer_`.
};

/// The number of Hamiltonian paths of each component. Their product is the total for the graph.
inline std::vector<Digits> count_hamiltonian_paths(const TableView<bool>& arcs, Control& control) {
  const auto count_paths = [&](auto graph) {
    return PathCounter(std::move(graph)).count_paths(control);
  };
  std::vector<Digits> counts;
  for (const Order& items : find_components(arcs))
    counts.push_back(dispatch_digraph(arcs, items, count_paths));
  return counts;
}

}  // namespace pyrank::tournament
