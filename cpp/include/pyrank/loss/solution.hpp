// The result of minimizing a mean loss over draws.
#pragma once

#include <optional>
#include <pyrank/core/types.hpp>

namespace pyrank {

struct LossSolution {
  Order order;
  double gap = 0;  ///< The largest possible improvement on its mean loss; 0 if it is optimal.
  std::optional<bool> unique = true;  ///< Whether every other order is worse; empty if unknown.
};

}  // namespace pyrank
