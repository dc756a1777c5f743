// Lazy enumeration of all optimal orders.
#pragma once

#include <pyrank/ordering/solver.hpp>

namespace pyrank::ordering {

/// Enumerates the Cartesian product of the blocks' optimal orders. The first block varies fastest.
class Listing {
 public:
  /// `control` must have no timeout, here and in `next`.
  Listing(const Matrix& margins, Control& control) {
    validate_margins(margins);
    BlockSplitter().split(
        static_cast<int>(margins.rows()), std::cref(margins), order_,
        [&](std::span<int> block) { iterators_.emplace_back(margins, block, control); });
  }
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  /// The next optimal order, or nothing after the last.
  std::optional<Order> next(Control& control) {
    const auto advance = [&](BlockIterator& iterator) { return iterator.advance(control); };
    if (has_started_ && !has_finished_) has_finished_ = std::ranges::none_of(iterators_, advance);
    has_started_ = true;
    return has_finished_ ? std::nullopt : std::optional(order_);
  }

 private:
  /// Cycles through the optimal orders of one block, and writes each to the block's span.
  class BlockIterator {
   public:
    BlockIterator(const Matrix& margins, std::span<int> block, Control& control)
        : output_(block),
          items_(block.begin(), block.end()),
          problem_(margins, items_),
          optima_{Solver(problem_.get_margins(), control).order()},
          tie_search_(problem_, optima_.front(), control) {
      select_optimum(0);
    }

    /// Writes the next optimal order. Returns false if it wrapped around to the first.
    bool advance(Control& control) {
      if (current_index_ + 1 == optima_.size()) {
        auto order = tie_search_.find_next_order(control);
        if (order) optima_.push_back(std::move(*order));
      }
      select_optimum((current_index_ + 1) % optima_.size());
      return current_index_ > 0;
    }

   private:
    void select_optimum(std::size_t index) {
      current_index_ = index;
      std::ranges::copy(map_to_items(optima_[index], items_), output_.begin());
    }

    std::span<int> output_;
    Order items_;
    Problem problem_;
    std::vector<Order> optima_;  ///< Those found so far.
    TieSearch tie_search_;
    std::size_t current_index_ = 0;
  };

  Order order_;
  std::deque<BlockIterator> iterators_;
  bool has_started_ = false;
  bool has_finished_ = false;
};

}  // namespace pyrank::ordering
