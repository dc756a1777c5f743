// The number of items in the true top k that are missing from the selected top k.
#pragma once

#include <pyrank/loss/position_draws.hpp>
#include <pyrank/loss/solution.hpp>
#include <string_view>
#include <tuple>

namespace pyrank {

class TopKLoss {
 public:
  static constexpr std::string_view name = "top";

  /// `parameters` is {k}. It is clamped to 1 … `item_count`.
  TopKLoss(int item_count, const std::vector<double>& parameters)
      : cutoff_(static_cast<int>(std::max(1.0, std::min<double>(item_count, parameters.at(0))))) {}

  double operator()(const auto& true_positions, const auto& order) const {
    int miss_count = 0;
    for (int position = 0; position < cutoff_; ++position)
      miss_count += true_positions[order[position]] >= cutoff_;
    return miss_count;
  }

  /// The loss determines only the side of the cutoff for each item. Each side is sorted by mean
  /// position.
  LossSolution minimize_expected_loss(const PositionDraws& draws,
                                      const std::vector<int>& precedence_groups,
                                      Control& /*control*/) const {
    const int item_count = static_cast<int>(draws.cols());
    const Eigen::RowVectorXd miss_counts =
        (draws.array() >= cutoff_).cast<double>().colwise().sum();
    const Eigen::RowVectorXd position_sums = draws.cast<double>().colwise().sum();
    const auto get_selection_key = [&](int item) {
      return std::pair(precedence_groups[item], miss_counts[item]);
    };
    Order order = argsort_by_key(item_count, [&](int item) {
      return std::pair(get_selection_key(item), position_sums[item]);
    });
    const bool is_tied = cutoff_ < item_count &&
                         get_selection_key(order[cutoff_ - 1]) == get_selection_key(order[cutoff_]);
    const auto get_sort_key = [&](int item) {
      return std::tuple(precedence_groups[item], position_sums[item], item);
    };
    std::ranges::sort(order.begin(), order.begin() + cutoff_, {}, get_sort_key);
    std::ranges::sort(order.begin() + cutoff_, order.end(), {}, get_sort_key);
    return {.order = order, .unique = !is_tied};
  }

 private:
  int cutoff_;
};

}  // namespace pyrank
