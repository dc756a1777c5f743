// The accuracy settings of the approximations to log Z.
#pragma once

#include <algorithm>
#include <cmath>

namespace pyrank::mallows {

struct NormalizerTolerances {
  double table_tolerance;        ///< Of the log Z from a `ChebyshevTable`.
  int extrapolation_depth;       ///< The longest pattern that an extrapolation sums exactly.
  double mixing_multiplier;      ///< For simulated votes, as in `VoteBatch::resample_votes`.
  bool skip_refinement = false;  ///< Tables use unrefined boxes, as suits an unconverged chain.
};

/// The errors of all the judges accumulate, and the posterior narrows with every observation. Each
/// increment of `precision_level` makes each error several times smaller.
inline NormalizerTolerances select_tolerances(double judge_count, double observation_count,
                                              int precision_level) {
  constexpr double total_tolerance = 0.1;
  constexpr double min_judge_count = 10;
  constexpr double large_observation_count = 1000;
  constexpr int base_depth = 12;
  constexpr int depth_per_level = 2;
  constexpr int min_depth = 8;
  constexpr int max_depth = 18;
  int depth = base_depth + depth_per_level * precision_level;
  if (observation_count > large_observation_count) depth += depth_per_level;
  const double multiplier = std::pow(2, precision_level);
  return {.table_tolerance = total_tolerance / std::max(judge_count, min_judge_count) / multiplier,
          .extrapolation_depth = std::clamp(depth, min_depth, max_depth),
          .mixing_multiplier = multiplier};
}

}  // namespace pyrank::mallows
