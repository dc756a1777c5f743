// The move between the posterior's modes. With thousands of judges the order and θ constrain each
// other: one order fits β = 0 and another a large β, and no local move connects the two.
#pragma once

#include <pyrank/mallows/sampler/chain.hpp>

namespace pyrank::mallows {

/// The state to which a pilot chain converged.
struct Mode {
  Permutation latent_order;
  Params params;
};

/// Applies the change that maps one random mode to another. The reversed pair of modes inverts it,
/// so the proposal is symmetric.
template <Likelihood LikelihoodType>
void try_mode_jump(Chain<LikelihoodType>& chain, const std::vector<Mode>& modes, Control& control) {
  const int mode_count = static_cast<int>(modes.size());
  const Mode& source = modes[chain.get_rng().uniform_int(mode_count)];
  const Mode& target = modes[chain.get_rng().uniform_int(mode_count)];
  if (source.latent_order.order == target.latent_order.order) return;
  Order order = target.latent_order.order;
  for (int& item : order)
    item = chain.get_latent_order().order[source.latent_order.positions[item]];
  chain.try_full_state(order, chain.get_params() + (target.params - source.params), 0, control);
}

}  // namespace pyrank::mallows
