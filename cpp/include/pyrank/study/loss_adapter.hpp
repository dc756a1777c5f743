// The interface of a loss in a study.
#pragma once

#include <functional>
#include <pyrank/loss/loss.hpp>

namespace pyrank::study {

/// The name and the parameters of a native loss. It is a pair so that it converts from a tuple.
using LossSpec = std::pair<std::string, std::vector<double>>;

struct LossAdapter {
  std::function<double(const Positions& true_positions, const Order& order)> compute_loss;
};

inline LossAdapter make_native_loss(const LossSpec& spec, int item_count) {
  const auto& [name, parameters] = spec;
  return {[item_count, loss = Loss(name, parameters, item_count)](const Positions& true_positions,
                                                                  const Order& order) {
    if (std::ssize(true_positions) != item_count)
      throw std::invalid_argument("true_positions has " + std::to_string(true_positions.size()) +
                                  " items; the loss has " + std::to_string(item_count));
    return loss(true_positions, order);
  }};
}

}  // namespace pyrank::study
