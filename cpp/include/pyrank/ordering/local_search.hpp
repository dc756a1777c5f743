// A heuristic for good orders: descent and simulated annealing over single-item insertion moves.
#pragma once

#include <pyrank/core/control.hpp>
#include <pyrank/core/random.hpp>
#include <pyrank/ordering/problem.hpp>

namespace pyrank::ordering {

class LocalSearch {
 public:
  /// Starts from the Borda order.
  LocalSearch(const Problem& problem, Control& control)
      : problem_(problem),
        initial_temperature_(problem.get_mean_margin() * std::sqrt(problem.size()) *
                             initial_temperature_scale),
        pruning_threshold_(problem.get_mean_margin() *
                           std::sqrt(problem.size() + pruning_item_offset)),
        gumbel_noise_(2 * problem.size()) {
    for (double& noise : gumbel_noise_) noise = -std::log(rng_.exponential());
    const Vector scores = problem.get_margins().rowwise().sum();
    best_order_ = argsort_by_key(problem.size(), [&](int item) { return -scores[item]; });
    current_order_ = best_order_;
    best_cost_ = problem.compute_cost(best_order_);
    merge_candidate(best_order_, control);
  }

  [[nodiscard]] const Order& get_best_order() const { return best_order_; }
  [[nodiscard]] double get_best_cost() const { return best_cost_; }
  /// Whether a second order with the best cost was found.
  [[nodiscard]] bool has_tie() const { return has_tie_; }
  /// The number of margins read so far: a deterministic measure of time.
  [[nodiscard]] double get_work() const { return work_; }

  /// Improves `order` by descent. Then, for each segment in which `order` and the best order hold
  /// the same items, the best order takes the cheaper arrangement.
  void merge_candidate(Order order, Control& control) {
    run_descent(order, control);
    const Positions best_positions = invert_permutation(best_order_);
    bool has_improved = false;
    int begin = 0;
    int max_position = 0;
    for (int end = 1; end <= problem_.size(); ++end) {
      max_position = std::max(max_position, best_positions[order[end - 1]]);
      if (max_position >= end) continue;
      has_improved |= merge_segment(std::span(order).subspan(begin, end - begin), begin);
      begin = end;
    }
    if (has_improved) {
      best_cost_ = problem_.compute_cost(best_order_);
      has_tie_ = false;
    }
  }

  /// The result of each cooling schedule is merged into the best order, and the next schedule is
  /// twice as long, so the search suits any timeout without knowing it.
  void run_annealing_pass(Control& control) {
    const double final_temperature = problem_.get_mean_margin() * final_temperature_scale;
    ++completed_passes_;
    const double progress = completed_passes_ / scheduled_passes_;
    run_pass(current_order_,
             initial_temperature_ * std::pow(final_temperature / initial_temperature_, progress));
    if (completed_passes_ < scheduled_passes_) return;
    merge_candidate(current_order_, control);
    completed_passes_ = 0;
    scheduled_passes_ *= 2;
  }

 private:
  static constexpr double initial_temperature_scale = 0.4;
  static constexpr double final_temperature_scale = 0.1;
  static constexpr double initial_schedule_length = 8;
  static constexpr int pruning_item_offset = 64;
  static constexpr double pruning_temperature_factor = 5;

  /// Copies `items` into the best order at position `begin`, unless that raises the cost. Returns
  /// whether it lowers the cost.
  bool merge_segment(std::span<const int> items, int begin) {
    const auto segment = std::span(best_order_).subspan(begin, items.size());
    if (std::ranges::equal(items, segment)) return false;
    work_ += static_cast<double>(items.size() * items.size());
    const double gain = problem_.compute_cost(segment) - problem_.compute_cost(items);
    has_tie_ |= std::abs(gain) <= problem_.get_tie_tolerance(best_cost_);
    if (gain >= 0) std::ranges::copy(items, segment.begin());
    return gain > 0;
  }

  /// The pass count is limited because, with very large margins, rounding errors can look like
  /// gains indefinitely.
  void run_descent(Order& order, Control& control) {
    for (int pass = 0; pass < problem_.size() && !control.is_expired(); ++pass)
      if (run_pass(order, 0) <= problem_.get_tie_tolerance(best_cost_)) return;
  }

  /// Reinserts the item at each position in turn, and returns the total gain.
  double run_pass(Order& order, double temperature) {
    double gain = 0;
    for (int position = 0; position < problem_.size(); ++position)
      gain += reinsert_item(order, position, temperature);
    return gain;
  }

  /// Moves the item at `source` to the position that maximizes gain plus Gumbel noise, which
  /// samples a position with weight exp(gain / temperature). Moves of zero gain are accepted, to
  /// cross plateaus.
  double reinsert_item(Order& order, int source, double temperature) {
    const double* margins = &problem_.get_margins()(order[source], 0);
    const double* noise = &gumbel_noise_[rng_.uniform_int(problem_.size())];
    const double min_gain = -pruning_threshold_ - pruning_temperature_factor * temperature;
    double best_score = temperature * noise[source];
    int target = source;
    const auto evaluate_position = [&](int position, double gain) {
      const double score = gain + temperature * noise[position];
      if (score >= best_score) {
        best_score = score;
        target = position;
      }
    };
    int earlier = source - 1;
    for (double gain = 0; earlier >= 0 && gain > min_gain; --earlier) {
      gain += margins[order[earlier]];
      evaluate_position(earlier, gain);
    }
    int later = source + 1;
    for (double gain = 0; later < problem_.size() && gain > min_gain; ++later) {
      gain -= margins[order[later]];
      evaluate_position(later, gain);
    }
    work_ += later - earlier;
    move_element(order, source, target);
    return best_score;
  }

  const Problem& problem_;
  double initial_temperature_;
  double pruning_threshold_;  ///< A scan stops once its cumulative loss exceeds this.
  std::vector<double> gumbel_noise_;
  Order best_order_;
  Order current_order_;  ///< The state of the annealing.
  double best_cost_;
  double work_ = 0;
  double completed_passes_ = 0;
  double scheduled_passes_ = initial_schedule_length;
  bool has_tie_ = false;
  Rng rng_{0};
};

}  // namespace pyrank::ordering
