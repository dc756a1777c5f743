// A block of items that are contiguous in the order, and the cost of item s given the set A of
// items ahead of it:
//
//     cost(s, A) = Σ_draws weights[position of s] · penalties[number of items in A behind s]
#pragma once

#include <pyrank/loss/position_draws.hpp>

namespace pyrank::overtaking {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
/// Costs whose relative difference is below this are equal.
inline constexpr double relative_tolerance = 1e-12;

/// Both tables are non-negative. `penalties` is non-decreasing, and either convex or concave.
struct CostTables {
  std::span<const double> penalties;  ///< By inversion count.
  std::span<const double> weights;    ///< By true position.

  /// Whether only an item's first inversion has a cost, as at η = 0.
  [[nodiscard]] bool is_flat() const { return penalties[1] == penalties.back(); }
};

/// Adds `increment` to `counts` in each draw where `other_positions` is behind `positions`.
template <class Count>
PYRANK_TARGET_CLONES void add_inversions(const DrawValue* positions,
                                         const DrawValue* other_positions, Count increment,
                                         Count* counts, Eigen::Index draw_count) {
  for (Eigen::Index draw = 0; draw < draw_count; ++draw)
    counts[draw] += positions[draw] < other_positions[draw] ? increment : 0;
}

/// Renumbers its items 0 … size − 1 in the order of `items`.
class Block {
 public:
  /// `positions_by_item` is items × draws. `earlier_items` are ahead of the whole block.
  Block(const Table<DrawValue>& positions_by_item, std::span<const int> items,
        std::span<const int> earlier_items, CostTables cost_tables, Control& control)
      : cost_tables_(cost_tables),
        positions_(positions_by_item(Order(items.begin(), items.end()), Eigen::indexing::all)),
        initial_inversions_(Table<DrawValue>::Zero(size(), get_draw_count())),
        is_ever_behind_(size(), size()) {
    const Eigen::VectorX<DrawValue> min_positions = positions_.rowwise().minCoeff();
    for (int item = 0; item < size(); ++item) {
      control.check_cancelled();
      const DrawValue max_position = positions_.row(item).maxCoeff();
      for (int other_item = 0; other_item < size(); ++other_item)
        is_ever_behind_(item, other_item) =
            min_positions[other_item] < max_position &&
            (positions_.row(other_item).array() < positions_.row(item).array()).any();
    }
    for (const int earlier_item : earlier_items) {
      control.check_cancelled();
      const auto earlier_positions = positions_by_item.row(earlier_item);
      const DrawValue max_position = earlier_positions.maxCoeff();
      for (int item = 0; item < size(); ++item)
        if (min_positions[item] < max_position)
          add_inversions<DrawValue>(get_positions(item), earlier_positions.data(), 1,
                                    initial_inversions_.row(item).data(), get_draw_count());
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(positions_.rows()); }
  [[nodiscard]] Eigen::Index get_draw_count() const { return positions_.cols(); }
  [[nodiscard]] const CostTables& get_cost_tables() const { return cost_tables_; }
  [[nodiscard]] const DrawValue* get_positions(int item) const {
    return positions_.row(item).data();
  }

  /// For each draw, the inversions of `item` with the items of earlier blocks.
  [[nodiscard]] std::span<const DrawValue> get_initial_inversions(int item) const {
    return get_row_span(initial_inversions_, item);
  }

  /// Whether `item` is behind `other_item` in at least one draw.
  [[nodiscard]] bool is_ever_behind(int item, int other_item) const {
    return is_ever_behind_(item, other_item);
  }

  /// Whether `item` is behind `other_item` in every draw.
  [[nodiscard]] bool is_always_behind(int item, int other_item) const {
    return item != other_item && !is_ever_behind_(other_item, item);
  }

  /// The first of `candidates` that has an inversion in every draw when it follows `prefix`, or −1.
  [[nodiscard]] int find_saturated_item(std::span<const int> candidates,
                                        std::span<const int> prefix) const {
    const auto has_inversion = [&](int item, Eigen::Index draw) {
      const auto is_behind = [&](int other_item) {
        return positions_(item, draw) < positions_(other_item, draw);
      };
      return initial_inversions_(item, draw) > 0 ||
             std::any_of(prefix.rbegin(), prefix.rend(), is_behind);
    };
    for (const int item : candidates) {
      Eigen::Index draw = 0;
      while (draw < get_draw_count() && has_inversion(item, draw)) ++draw;
      if (draw == get_draw_count()) return item;
    }
    return -1;
  }

 private:
  CostTables cost_tables_;
  Table<DrawValue> positions_;           ///< Items × draws.
  Table<DrawValue> initial_inversions_;  ///< Items × draws.
  Table<bool> is_ever_behind_;
};

/// One item's inversion count in each draw, updated as other items move past it.
class InversionCounter {
 public:
  InversionCounter(const Block& block, int item)
      : block_(&block),
        item_(item),
        counts_(block.get_initial_inversions(item).begin(),
                block.get_initial_inversions(item).end()) {}

  /// Adds `other_item` to the items ahead, `multiplicity` times. A multiplicity of −1 removes it.
  void add_predecessor(int other_item, DrawValue multiplicity = 1) {
    if (!block_->is_ever_behind(other_item, item_)) return;
    add_inversions(block_->get_positions(item_), block_->get_positions(other_item), multiplicity,
                   counts_.data(), block_->get_draw_count());
    is_cost_stale_ = true;
  }

  /// Calls `add_predecessor`, and returns the change in cost.
  double add_predecessor_with_delta(int other_item, DrawValue multiplicity = 1) {
    const double previous_cost = get_cost();
    add_predecessor(other_item, multiplicity);
    return get_cost() - previous_cost;
  }

  double get_cost() {
    if (std::exchange(is_cost_stale_, false)) cost_ = compute_cost();
    return cost_;
  }

 private:
  [[nodiscard]] double compute_cost() const {
    const CostTables& tables = block_->get_cost_tables();
    const DrawValue* positions = block_->get_positions(item_);
    const auto compute_term = [&](std::size_t draw) {
      return tables.penalties[counts_[draw]] * tables.weights[positions[draw]];
    };
    constexpr std::size_t lane_count = 4;  // Independent sums run in parallel in the processor.
    double sums[lane_count] = {};
    std::size_t draw = 0;
    for (; draw + lane_count <= counts_.size(); draw += lane_count)
      for (std::size_t lane = 0; lane < lane_count; ++lane) sums[lane] += compute_term(draw + lane);
    for (; draw < counts_.size(); ++draw) sums[0] += compute_term(draw);
    return std::accumulate(sums, sums + lane_count, 0.0);
  }

  const Block* block_;
  int item_;
  std::vector<DrawValue> counts_;
  double cost_ = 0;
  bool is_cost_stale_ = true;
};

}  // namespace pyrank::overtaking
