// The registry of native losses, by name. The library and the studies both use it.
#pragma once

#include <pyrank/loss/all_or_nothing.hpp>
#include <pyrank/loss/overtaking.hpp>
#include <pyrank/loss/top_k.hpp>
#include <variant>

namespace pyrank {

/// Immutable, so threads may share an instance.
class Loss {
 public:
  using Variant = std::variant<OvertakingLoss, TopKLoss, AllOrNothingLoss>;

  Loss(std::string_view name, const std::vector<double>& parameters, int item_count)
      : variant_(make_variant(name, parameters, item_count)) {}

  /// The loss of `order` when each item's true position is in `true_positions`.
  double operator()(const auto& true_positions, const auto& order) const {
    return std::visit([&](const auto& loss) { return loss(true_positions, order); }, variant_);
  }

  /// The loss of `order` under each draw.
  Vector compute_losses(const PositionDraws& draws, const Order& order) const {
    Order sorted_items = order;
    std::ranges::sort(sorted_items);
    if (sorted_items != make_identity_order(static_cast<int>(draws.cols())))
      throw std::invalid_argument("order must be a permutation of the items 0 to " +
                                  std::to_string(draws.cols() - 1));
    return Vector::NullaryExpr(
        draws.rows(), [&](Eigen::Index draw) { return (*this)(get_row_span(draws, draw), order); });
  }

  /// Minimizes the mean loss over the orders that are sorted by `precedence_groups`, which has one
  /// value for each item.
  LossSolution minimize_expected_loss(const PositionDraws& draws,
                                      const std::vector<int>& precedence_groups,
                                      Control& control) const {
    if (std::ssize(precedence_groups) != draws.cols())
      throw std::invalid_argument("precedence_groups has " +
                                  std::to_string(precedence_groups.size()) + " values; draws has " +
                                  std::to_string(draws.cols()) + " items");
    const auto minimize = [&](const auto& loss) {
      return loss.minimize_expected_loss(draws, precedence_groups, control);
    };
    return std::visit(minimize, variant_);
  }

 private:
  template <std::size_t Index = 0>
  static Variant make_variant(std::string_view name, const std::vector<double>& parameters,
                              int item_count) {
    if constexpr (Index == std::variant_size_v<Variant>) {
      throw std::invalid_argument("unknown loss name '" + std::string(name) + "'");
    } else {
      using Alternative = std::variant_alternative_t<Index, Variant>;
      if (name == Alternative::name) return Alternative(item_count, parameters);
      return make_variant<Index + 1>(name, parameters, item_count);
    }
  }

  Variant variant_;
};

}  // namespace pyrank
