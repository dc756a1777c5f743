#pragma once

#include <pyrank/mcmc/adaptive_metropolis.hpp>
#include <pyrank/utility/scores/model.hpp>

namespace pyrank::utility {

/// Normal effects about a common mean, each with a Gaussian likelihood. The mean and the standard
/// deviation are updated with the effects integrated out, so they mix however weak the data are.
class RandomEffects {
 public:
  RandomEffects(int size, double initial_standard_deviation)
      : values(Array::Zero(size)),
        precisions(size),
        weighted_sums(size),
        standard_deviation(initial_standard_deviation),
        metropolis_(Metropolis::Point(standard_deviation / std::sqrt(size + 1))) {}

  void clear_likelihood() {
    precisions.setZero();
    weighted_sums.setZero();
  }

  /// The likelihood of the mean: its precision, and its precision times its estimate.
  [[nodiscard]] std::pair<double, double> compute_mean_likelihood() const {
    const Array shrinkage = (1 + standard_deviation * standard_deviation * precisions).inverse();
    return {(shrinkage * precisions).sum(), (shrinkage * weighted_sums).sum()};
  }

  /// Updates the standard deviation, which is half-normal with `prior_scale`, then the effects.
  void update(double mean, double prior_scale, bool adapt, const NormalSampler& normal, Rng& rng) {
    constexpr int step_count = 4;
    weighted_sums -= mean * precisions;
    const auto compute_log_density = [&](const Metropolis::Point& point) {
      const double log_prior = compute_half_normal_log_density(point[0], prior_scale);
      return log_prior == impossible ? impossible : log_prior + compute_log_likelihood(point[0]);
    };
    Metropolis::Point point(standard_deviation);
    metropolis_.update(point, compute_log_density, step_count, adapt, normal, rng);
    standard_deviation = point[0];

    precisions = (precisions + 1 / (standard_deviation * standard_deviation)).rsqrt();
    for (double& value : values) value = normal.sample(rng);
    values = mean + precisions * (values + precisions * weighted_sums);
  }

  Array values;
  Array precisions;     ///< Of each effect's likelihood. `update` overwrites it.
  Array weighted_sums;  ///< Each precision times the effect's estimate. `update` overwrites it.
  double standard_deviation;

 private:
  using Metropolis = mcmc::AdaptiveMetropolis<1>;

  [[nodiscard]] double compute_log_likelihood(double deviation) const {
    const auto compute_term = [variance = deviation * deviation, precision = precisions.data(),
                               sum = weighted_sums.data()](Eigen::Index index) {
      const double inflation = 1 + variance * precision[index];
      return variance * sum[index] * sum[index] / inflation - approximate_log(inflation);
    };
    return sum_terms(values.size(), compute_term) / 2;
  }

  Metropolis metropolis_;
};

}  // namespace pyrank::utility
