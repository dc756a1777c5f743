// The prior on θ and on the variation between judges. Its default values are in Python's `Prior`.
#pragma once

#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

/// A way in which judges may differ.
enum EffectType : std::uint8_t { Reliability, Bias };

/// A closed interval for each parameter. An interval of one point fixes the parameter.
struct ParameterBounds {
  Params lower;
  Params upper;

  [[nodiscard]] Eigen::Array3<bool> get_free_mask() const { return lower.array() < upper.array(); }

  [[nodiscard]] bool contains(const Params& params) const {
    return (params.array() >= lower.array() && params.array() <= upper.array()).all();
  }
};

/// Every θ that the engine supports.
inline ParameterBounds make_widest_bounds() {
  constexpr double max_parameter = 100;
  return {.lower = Params(0, 0, -max_parameter), .upper = Params::Constant(max_parameter)};
}

/// α and β are exponential and γ is normal with mean 0, each truncated to `bounds`.
struct Prior {
  Params scale;  ///< The means of α and β, and the standard deviation of γ. Infinity is flat.
  ParameterBounds bounds;
  /// For each `EffectType`, the scale of the prior on its σ, or 0 if judges do not differ in it.
  Eigen::Vector2d effect_scales;

  [[nodiscard]] bool is_beta_zero() const { return bounds.upper[Beta] == 0; }

  /// The bounds of one judge's θ.
  [[nodiscard]] ParameterBounds get_judge_bounds() const {
    const ParameterBounds widest = make_widest_bounds();
    ParameterBounds judge_bounds = bounds;
    for (const Parameter parameter : {Alpha, Beta, Gamma}) {
      const bool varies_by_judge =
          parameter == Gamma ? effect_scales[Bias] > 0
                             : effect_scales[Reliability] > 0 && bounds.upper[parameter] > 0;
      if (!varies_by_judge) continue;
      judge_bounds.lower[parameter] = widest.lower[parameter];
      judge_bounds.upper[parameter] = widest.upper[parameter];
    }
    return judge_bounds;
  }

  /// Up to a constant, for `params` within `bounds`.
  [[nodiscard]] double compute_log_density(const Params& params) const {
    const Params z = params.cwiseQuotient(scale);
    return -z[Alpha] - z[Beta] - z[Gamma] * z[Gamma] / 2;
  }
};

}  // namespace pyrank::mallows
