// A spatial electorate: judges and items are random points, and judges prefer nearer items.
#pragma once

#include <pyrank/core/normal_sampler.hpp>
#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

/// Coordinates are standard normal if `is_normal`, else uniform on (−½, ½). Those of the items are
/// multiplied by `dispersion`. An item's utility is minus its total distance from the judges.
inline BallotGenerator make_euclidean_generator(int dimension_count, bool is_normal,
                                                double dispersion) {
  if (dimension_count < 1 || !(dispersion > 0) || !std::isfinite(dispersion))
    throw std::invalid_argument("dimension_count and dispersion must be positive and finite");
  return {[=, normal_sampler = NormalSampler(), item_points = Matrix(), distances = Matrix()](
              const ProfileRequest& request, Rng& rng, SimulatedProfile& profile) mutable {
    const auto sample_coordinate = [&] {
      return is_normal ? normal_sampler.sample(rng) : rng.uniform() - 0.5;
    };
    item_points.resize(dimension_count, request.get_item_count());
    for (double& coordinate : item_points.reshaped()) coordinate = dispersion * sample_coordinate();
    distances.setZero(request.judge_count, request.get_item_count());
    for (auto squared_distances : distances.rowwise())
      for (const auto coordinates : item_points.rowwise())
        squared_distances.array() += (coordinates.array() - sample_coordinate()).square();
    profile.allocate_ballots(request.judge_count, request.get_item_count());
    profile.ranks = convert_keys_to_ranks(distances);
    if (request.needs_utilities) profile.utilities = -distances.cwiseSqrt().colwise().sum();
  }};
}

}  // namespace pyrank::study
