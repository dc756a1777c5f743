// Uniform sampling of optimal orders, for simulations that solve millions of problems.
#pragma once

#include <pyrank/ordering/prefix_search.hpp>
#include <pyrank/ordering/solver.hpp>

namespace pyrank {

/// Reuses its buffers between problems, so each thread needs its own instance.
class OptimumDrawer {
 public:
  /// Samples an order that minimizes Σ counts(t, s) over s ahead of t. The reference is valid until
  /// the next call. `control` may cancel the work, but must have no timeout.
  template <class Counts>
  const Order& draw(const Counts& counts, Rng& rng, Control& control) {
    const auto get_margin = [&](int item, int other_item) {
      return counts(item, other_item) - counts(other_item, item);
    };
    const auto sample_block = [&](std::span<int> items) {
      if (items.size() <= max_items_without_relaxation) {
        prefix_search_.load_block(items, get_margin);
        if (prefix_search_.sample_optimum(items, log2_max_nodes_without_relaxation, rng)) return;
      }
      rng.shuffle(items);
      const Matrix margins =
          Matrix::NullaryExpr(std::ssize(items), std::ssize(items), [&](auto row, auto column) {
            return static_cast<double>(get_margin(items[row], items[column]));
          });
      sample_large_block(items, ordering::Problem(margins), rng, control);
    };
    block_splitter_.split(static_cast<int>(counts.rows()), get_margin, order_, sample_block);
    return order_;
  }

 private:
  static constexpr int max_items_without_relaxation = 24;
  static constexpr int log2_max_nodes_without_relaxation = 9;
  static constexpr int log2_max_nodes = 17;
  static constexpr int items_per_relaxation_round = 3;

  /// If the optima cannot be counted, the result is the solver's optimum. The caller has shuffled
  /// `items`, so it does not depend on their labels.
  void sample_large_block(std::span<int> items, const ordering::Problem& problem, Rng& rng,
                          Control& control) {
    const Order optimum = ordering::Solver(problem.get_margins(), control).order();
    if (problem.size() <= ordering::PrefixSearch::max_block_size) {
      ordering::Relaxation relaxation(problem, optimum, control);
      const double optimal_cost = relaxation.get_reference_cost();
      double gap = ordering::infinity;
      for (int round = 0; round < problem.size() / items_per_relaxation_round; ++round)
        gap = optimal_cost - relaxation.tighten_bound(ordering::infinity, control);
      prefix_search_.load_block(make_identity_order(problem.size()),
                                std::cref(problem.get_margins()));
      prefix_search_.use_reduced_costs(relaxation, gap);
      if (prefix_search_.sample_optimum(items, log2_max_nodes, rng)) return;
    }
    std::ranges::copy(ordering::map_to_items(optimum, items), items.begin());
  }

  ordering::BlockSplitter block_splitter_;
  ordering::PrefixSearch prefix_search_;
  Order order_;
};

}  // namespace pyrank
