#pragma once

#include <pyrank/core/normal_sampler.hpp>
#include <pyrank/core/types.hpp>

namespace pyrank::mcmc {

/// Random-walk Metropolis that learns the shape of its proposal during warm-up (Vihola, 2012).
template <int Dimension>
class AdaptiveMetropolis {
 public:
  using Point = Eigen::Matrix<double, Dimension, 1>;

  /// A coordinate whose step size is 0 stays fixed.
  explicit AdaptiveMetropolis(const Point& step_sizes) : factor_(step_sizes.asDiagonal()) {}

  /// Takes `step_count` steps from `point`. `log_density` returns −∞ outside its support.
  template <class LogDensity>
  void update(Point& point, const LogDensity& log_density, int step_count, bool adapt,
              const NormalSampler& normal, Rng& rng) {
    double current = log_density(point);
    for (int step = 0; step < step_count; ++step) {
      Point direction;
      for (double& coordinate : direction) coordinate = normal.sample(rng);
      const Point move = factor_ * direction;
      const double proposed = log_density(point + move);
      const double log_ratio = proposed - current;
      if (rng.accept(log_ratio)) {
        point += move;
        current = proposed;
      }
      if (adapt) adapt_factor(direction, move, log_ratio);
    }
  }

 private:
  static constexpr double target_acceptance_rate = Dimension == 1 ? 0.44 : 0.3;
  static constexpr double max_learning_rate = 0.9;
  static constexpr double learning_rate_decay = 0.55;

  void adapt_factor(const Point& direction, const Point& move, double log_ratio) {
    const double acceptance = std::isnan(log_ratio) ? 0 : std::exp(std::min(log_ratio, 0.0));
    const double learning_rate = std::min(
        max_learning_rate, 2 * Dimension * std::pow(++adaptation_count_, -learning_rate_decay));
    const double stretch = std::sqrt(1 + learning_rate * (acceptance - target_acceptance_rate));
    factor_ += (stretch - 1) / direction.squaredNorm() * move * direction.transpose();
  }

  Eigen::Matrix<double, Dimension, Dimension> factor_;
  int adaptation_count_ = 0;
};

}  // namespace pyrank::mcmc
