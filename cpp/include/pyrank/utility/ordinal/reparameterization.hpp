// Coordinates in which the posterior is close to a standard normal, whether the items were compared
// once or a million times. Given the hyperparameters, the effect along each axis is
//
//     y = (linear − coupling × γ) / precision + z / √precision,
//     precision = curvature + prior precision.
//
// The slopes change the linear term as γ does. A position is z, the standardized slopes, then the
// standardized hyperparameters. Where the data are weak, y = σ z, so
// there is no funnel at small σ. It is a change of variables: a poor approximation is slow, never
// wrong.
#pragma once

#include <pyrank/utility/ordinal/quadratic.hpp>

namespace pyrank::utility {

/// A position, with what the sampler derives from it.
struct State {
  Vector position;
  Hyperparameters hyperparameters;
  Vector coefficients;
  Vector likelihood_gradient;  ///< By the coefficients.
  Vector gradient;             ///< Of the log posterior, by the position.
};

class Reparameterization {
 public:
  /// A hyperparameter whose standard deviation is 0 stays at its mean.
  Reparameterization(const OrdinalModel& model, const Information& information,
                     QuadraticApproximation approximation,
                     const Hyperparameters& hyperparameter_means,
                     const Hyperparameters& hyperparameter_sds)
      : quadratic(std::move(approximation)),
        means(hyperparameter_means),
        standard_deviations(hyperparameter_sds),
        model_(&model),
        effect_count_(model.get_effect_count()),
        slope_count_(model.get_slope_count()),
        slope_factor_(compute_slope_factor(information)) {}

  [[nodiscard]] const OrdinalModel& get_model() const { return *model_; }
  [[nodiscard]] int get_dimension() const {
    return effect_count_ + slope_count_ + Hyperparameters::SizeAtCompileTime;
  }

  [[nodiscard]] Vector compute_position(const Vector& coefficients,
                                        const Hyperparameters& hyperparameters) const {
    const Array precisions = quadratic.curvatures + model_->compute_precisions(hyperparameters);
    const Vector slope_changes = coefficients.tail(slope_count_) - quadratic.slope_means;
    const Array centers = compute_linear_terms(hyperparameters, slope_changes) / precisions;
    const Hyperparameters standardized = (hyperparameters - means) / standard_deviations;
    Vector position(get_dimension());
    position << ((quadratic.convert_to_axes(coefficients) - centers) * precisions.sqrt()).matrix(),
        slope_factor_.triangularView<Eigen::Lower>().solve(slope_changes),
        (standard_deviations > 0).select(standardized, 0).matrix();
    return position;
  }

  [[nodiscard]] State compute_state(Vector position) const {
    const Hyperparameters hyperparameters =
        means + standard_deviations * position.tail<4>().array();
    const Array prior_precisions = model_->compute_precisions(hyperparameters);
    const Array variances = (quadratic.curvatures + prior_precisions).inverse();
    const Array deviations = variances.sqrt();
    const Vector slope_changes = slope_factor_ * position.segment(effect_count_, slope_count_);
    const Vector slopes = quadratic.slope_means + slope_changes;
    const Array centers = compute_linear_terms(hyperparameters, slope_changes) * variances;
    const Array offsets = position.head(effect_count_).array() * deviations;
    const Array effects = centers + offsets;

    Vector coefficients =
        quadratic.convert_to_coefficients(effects, hyperparameters[SharedBias], slopes);
    Vector likelihood_gradient = model_->compute_gradient(coefficients);
    const Array by_effect =
        quadratic.convert_to_axes(likelihood_gradient) - prior_precisions * effects;
    const Array by_prior_precision = 0.5 / prior_precisions - effects.square() / 2 -
                                     variances * (by_effect * (centers + offsets / 2) + 0.5);
    const Vector by_prior_variance = -by_prior_precision * prior_precisions.square();

    Hyperparameters by_hyperparameter = model_->prior.compute_gradient(hyperparameters);
    for (int scale = 0; scale < scale_count; ++scale)
      by_hyperparameter[scale] += 2 * std::exp(2 * hyperparameters[scale]) *
                                  model_->loadings.col(scale).dot(by_prior_variance);
    by_hyperparameter[SharedBias] +=
        likelihood_gradient[effect_count_] - (by_effect * quadratic.couplings * variances).sum();
    const Vector by_slope =
        likelihood_gradient.tail(slope_count_) - slopes -
        quadratic.slope_couplings.transpose() * (by_effect * variances).matrix();

    // The coordinate of a fixed hyperparameter is an independent standard normal.
    Vector gradient(get_dimension());
    gradient << (by_effect * deviations).matrix(), slope_factor_.transpose() * by_slope,
        (standard_deviations > 0)
            .select(by_hyperparameter * standard_deviations, -position.tail<4>().array())
            .matrix();
    return {std::move(position), hyperparameters, std::move(coefficients),
            std::move(likelihood_gradient), std::move(gradient)};
  }

  /// The log prior density of the position, with the Jacobian.
  [[nodiscard]] double compute_log_prior(const State& state) const {
    const Array precisions = model_->compute_precisions(state.hyperparameters);
    const auto effects = state.coefficients.head(effect_count_).array();
    Array log_shrinkage = precisions / (quadratic.curvatures + precisions);
    transform_in_place(log_shrinkage, [](double x) { return approximate_log(x); });
    const Hyperparameters fixed_terms = -state.position.tail<4>().array().square() / 2;
    return (log_shrinkage - precisions * effects.square()).sum() / 2 -
           state.coefficients.tail(slope_count_).squaredNorm() / 2 +
           (standard_deviations > 0)
               .select(model_->prior.compute_log_densities(state.hyperparameters), fixed_terms)
               .sum();
  }

  QuadraticApproximation quadratic;
  Hyperparameters means;
  Hyperparameters standard_deviations;

 private:
  [[nodiscard]] Array compute_linear_terms(const Hyperparameters& hyperparameters,
                                           const Vector& slope_changes) const {
    return quadratic.linear_terms - quadratic.couplings * hyperparameters[SharedBias] -
           (quadratic.slope_couplings * slope_changes).array();
  }

  /// The Cholesky factor of the slopes' covariance, where the effects follow each slope.
  [[nodiscard]] Eigen::MatrixXd compute_slope_factor(const Information& information) const {
    if (slope_count_ == 0) return {};
    const Array prior_precisions = compute_coefficient_precisions(*model_, means);
    const Array precisions = quadratic.curvatures + prior_precisions.head(effect_count_);
    Eigen::MatrixXd directions(prior_precisions.size(), slope_count_);
    Eigen::MatrixXd products(prior_precisions.size(), slope_count_);
    for (int slope = 0; slope < slope_count_; ++slope) {
      const Vector direction = quadratic.convert_to_coefficients(
          -quadratic.slope_couplings.col(slope).array() / precisions, 0,
          Vector::Unit(slope_count_, slope));
      directions.col(slope) = direction;
      products.col(slope) =
          information.multiply(direction).array() + prior_precisions * direction.array();
    }
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(directions.transpose() * products);
    const Eigen::MatrixXd covariance =
        solver.eigenvectors() * solver.eigenvalues().cwiseMax(1.0).cwiseInverse().asDiagonal() *
        solver.eigenvectors().transpose();
    return covariance.llt().matrixL();
  }

  const OrdinalModel* model_;
  int effect_count_;
  int slope_count_;
  Eigen::MatrixXd slope_factor_;
};

}  // namespace pyrank::utility
