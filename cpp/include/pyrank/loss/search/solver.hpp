// Minimizes the mean overtaking loss over all orders. The items are split into blocks, and each
// block gets rounds of increasing size until it is solved, or the time or memory limit is reached.
#pragma once

#include <deque>
#include <pyrank/loss/search/beam_search.hpp>
#include <pyrank/loss/search/local_search.hpp>
#include <pyrank/loss/solution.hpp>

namespace pyrank::overtaking {

class BlockSolver {
 public:
  BlockSolver(Block block, Control& control)
      : block_(std::move(block)),
        incumbent_(block_, make_identity_order(block_.size()), control),
        relaxation_(block_, incumbent_.get_order()),
        is_exhausted_(block_.size() == 1) {}
  BlockSolver(const BlockSolver&) = delete;
  BlockSolver& operator=(const BlockSolver&) = delete;

  /// Whether another round could improve the order, its bound or the knowledge of ties.
  bool needs_round() {
    const bool is_solved = is_exhausted_ || (is_tied_ && compute_gap() == 0);
    return !is_solved && beam_width_ < get_max_beam_width();
  }

  void run_round(Control& control) {
    beam_width_ =
        std::min(beam_width_ == 0 ? 1 : beam_growth_factor * beam_width_, get_max_beam_width());
    round_size_ *= 2;
    const double previous_cost = incumbent_.compute_cost();
    incumbent_.run_descent(round_size_, control);
    for (int step = 0; step < round_size_; ++step) {
      if (proves_optimality(relaxation_.get_best_minorant().compute_lower_bound())) break;
      relaxation_.tighten_bound(control);
    }

    const BeamSearchResult result =
        BeamSearch(block_, relaxation_.get_best_minorant(), incumbent_.compute_cost(), beam_width_)
            .find_best_order(control);
    if (!result.order.empty()) {
      InsertionLocalSearch candidate(block_, result.order, control);
      if (candidate.compute_cost() < incumbent_.compute_cost()) incumbent_ = std::move(candidate);
    }

    const double best_cost = incumbent_.compute_cost();
    const double max_tied_cost = best_cost * (1 + relative_tolerance);
    is_tied_ = result.is_tied || (is_tied_ && previous_cost <= max_tied_cost);
    is_exhausted_ = result.discarded_bound > max_tied_cost;
    lower_bound_ = std::max(lower_bound_, std::min(result.discarded_bound, best_cost));
  }

  /// Whether the last item can move behind the next block at no cost.
  [[nodiscard]] bool is_last_item_movable() const {
    const std::span order = incumbent_.get_order();
    return block_.get_cost_tables().is_flat() &&
           block_.find_saturated_item(order.last(1), order.first(order.size() - 1)) >= 0;
  }

  /// Appends the block's best order to `solution`. `items` maps the block's indices to items.
  void append_to_solution(LossSolution& solution, std::span<const int> items) {
    for (const int index : incumbent_.get_order()) solution.order.push_back(items[index]);
    solution.gap += compute_gap() / static_cast<double>(block_.get_draw_count());
    if (is_tied_) solution.unique = false;
    if (!is_exhausted_ && solution.unique == true) solution.unique.reset();
  }

 private:
  static constexpr std::size_t beam_growth_factor = 4;
  /// The limit on beam width × items. It keeps back pointers and candidates under about 300 MB.
  static constexpr std::size_t max_beam_entries = std::size_t{1} << 23U;

  [[nodiscard]] std::size_t get_max_beam_width() const { return max_beam_entries / block_.size(); }

  bool proves_optimality(double lower_bound) {
    return lower_bound >= incumbent_.compute_cost() * (1 - relative_tolerance);
  }

  double compute_gap() {
    if (is_exhausted_ || proves_optimality(lower_bound_)) return 0;
    return incumbent_.compute_cost() - lower_bound_;
  }

  Block block_;
  InsertionLocalSearch incumbent_;
  Relaxation relaxation_;
  bool is_exhausted_;
  bool is_tied_ = false;
  double lower_bound_ = 0;
  std::size_t beam_width_ = 0;
  int round_size_ = 2;  ///< The longest insertion move, and the number of relaxation steps.
};

/// The end position of each block of `order`. A block ends where the precedence group changes, or
/// where all later items are behind all earlier items in every draw: moving those earlier items to
/// the front then adds no inversion.
inline std::vector<int> find_block_ends(const Table<DrawValue>& positions_by_item,
                                        const Order& order,
                                        const std::vector<int>& precedence_groups) {
  const int item_count = static_cast<int>(order.size());
  std::vector<int> ends;
  Eigen::RowVectorX<DrawValue> max_positions =
      Eigen::RowVectorX<DrawValue>::Zero(positions_by_item.cols());
  for (int end = 1; end <= item_count; ++end) {
    max_positions = max_positions.cwiseMax(positions_by_item.row(order[end - 1]));
    if (end == item_count || precedence_groups[order[end - 1]] != precedence_groups[order[end]] ||
        max_positions.maxCoeff() < end)
      ends.push_back(end);
  }
  return ends;
}

inline LossSolution find_optimal_order(const PositionDraws& draws,
                                       const std::vector<int>& precedence_groups,
                                       CostTables cost_tables, Control& control) {
  const Table<DrawValue> positions_by_item = draws.transpose();
  const Vector position_sums = positions_by_item.cast<double>().rowwise().sum();
  const Order initial_order = argsort_by_key(static_cast<int>(draws.cols()), [&](int item) {
    return std::pair(precedence_groups[item], position_sums[item]);
  });

  std::deque<BlockSolver> solvers;
  std::vector<std::span<const int>> block_items;
  int begin = 0;
  for (const int end : find_block_ends(positions_by_item, initial_order, precedence_groups)) {
    const auto items = std::span(initial_order).subspan(begin, end - begin);
    const auto earlier_items = std::span(initial_order).first(begin);
    block_items.push_back(items);
    solvers.emplace_back(Block(positions_by_item, items, earlier_items, cost_tables, control),
                         control);
    begin = end;
  }

  while (std::ranges::any_of(solvers, &BlockSolver::needs_round) && !control.is_expired())
    for (BlockSolver& solver : solvers)
      if (solver.needs_round()) solver.run_round(control);

  const auto get_group = [&](std::size_t block) {
    return precedence_groups[block_items[block].front()];
  };
  LossSolution solution;
  for (std::size_t block = 0; block < solvers.size(); ++block) {
    solvers[block].append_to_solution(solution, block_items[block]);
    if (block > 0 && get_group(block - 1) == get_group(block) &&
        solvers[block - 1].is_last_item_movable())
      solution.unique = false;
  }
  return solution;
}

}  // namespace pyrank::overtaking
