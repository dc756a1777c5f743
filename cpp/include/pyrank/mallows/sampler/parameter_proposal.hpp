// Joint proposals for θ, because α and β are strongly correlated. During the warm-up this is
// adaptive Metropolis. Afterward it is fixed, and most steps are autoregressive about a Student t
// fitted to the posterior, which at a step size of 1 proposes independent draws.
#pragma once

#include <Eigen/Cholesky>
#include <pyrank/core/random.hpp>
#include <pyrank/mallows/distribution/prior.hpp>

namespace pyrank::mallows {

class ParameterProposal {
 public:
  struct Candidate {
    Params params;
    double log_hastings_ratio;
  };

  ParameterProposal() = default;

  ParameterProposal(const ParameterBounds& bounds, const Params& mean,
                    const Params& standard_deviations)
      : is_free_(bounds.get_free_mask()),
        mean_(mean),
        covariance_(
            is_free_.select(standard_deviations.array().square(), 1).matrix().asDiagonal()) {
    factorize_covariance();
  }

  [[nodiscard]] const Params& get_mean() const { return mean_; }

  Candidate propose_random_walk(const Params& current, Rng& rng) const {
    return {current + step_size_ * sample_noise(rng), 0};
  }

  Candidate propose_autoregressive(const Params& current, Rng& rng) const {
    return propose_with_step_size(current, std::min(1.0, autoregressive_scale * step_size_), rng);
  }

  /// A step on the scale of the whole posterior, whatever step size was adapted.
  Candidate propose_independent(const Params& current, Rng& rng) const {
    return propose_with_step_size(current, 1, rng);
  }

  /// Resets the learning rate, to discount what was estimated before the chain converged.
  void restart_adaptation() { adaptation_count_ = 0; }

  void adapt(const Params& params, bool is_accepted) {
    ++adaptation_count_;
    const double rate = learning_rate_scale / (adaptation_count_ + learning_rate_offset);
    const Params deviation = params - mean_;
    mean_ += rate * deviation;
    covariance_ = (1 - rate) * (covariance_ + rate * deviation * deviation.transpose());
    step_size_ *= std::exp(std::sqrt(rate) * ((is_accepted ? 1 : 0) - target_acceptance_rate));
    step_size_ = std::clamp(step_size_, min_step_size, max_step_size);
    factorize_covariance();
  }

 private:
  static constexpr double degrees_of_freedom = 5;
  static constexpr double autoregressive_scale = 0.8;  ///< Relative to the random walk's step.
  static constexpr double learning_rate_scale = 2;
  static constexpr int learning_rate_offset = 30;
  static constexpr double target_acceptance_rate = 0.3;
  static constexpr double min_step_size = 1e-6;
  static constexpr double max_step_size = 10;
  static constexpr double relative_jitter = 1e-9;
  static constexpr double absolute_jitter = 1e-30;

  Candidate propose_with_step_size(const Params& current, double step_size, Rng& rng) const {
    const double old_distance = degrees_of_freedom + compute_squared_distance(current);
    const double shape = (degrees_of_freedom + static_cast<double>(is_free_.count())) / 2;
    const double noise_scale = step_size * std::sqrt(old_distance / (2 * rng.gamma(shape)));
    const Params proposed = mean_ + std::sqrt(1 - step_size * step_size) * (current - mean_) +
                            noise_scale * sample_noise(rng);
    const double new_distance = degrees_of_freedom + compute_squared_distance(proposed);
    return {proposed, shape * std::log(new_distance / old_distance)};
  }

  void factorize_covariance() {
    Eigen::Matrix3d regularized = covariance_;
    regularized.diagonal() = is_free_.select(
        regularized.diagonal().array() * (1 + relative_jitter) + absolute_jitter, 1);
    cholesky_factor_ = regularized.llt().matrixL();
  }

  Params sample_noise(Rng& rng) const {
    Params noise = Params::Zero();
    for (int parameter = 0; parameter < parameter_count; ++parameter)
      if (is_free_[parameter]) noise[parameter] = rng.normal();
    return cholesky_factor_ * noise;
  }

  /// The squared Mahalanobis distance from the mean.
  [[nodiscard]] double compute_squared_distance(const Params& params) const {
    return cholesky_factor_.triangularView<Eigen::Lower>().solve(params - mean_).squaredNorm();
  }

  Eigen::Array3<bool> is_free_;
  Params mean_;
  Eigen::Matrix3d covariance_;
  Eigen::Matrix3d cholesky_factor_;
  double step_size_ = 1;
  int adaptation_count_ = 0;
};

}  // namespace pyrank::mallows
