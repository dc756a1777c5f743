// A quadratic approximation to the log-likelihood, separable along its axes.
#pragma once

#include <pyrank/utility/ordinal/model.hpp>

namespace pyrank::utility {

/// The negative Hessian of the log-likelihood, averaged over points, by central differences.
class Information {
 public:
  Information(const OrdinalModel& model, std::vector<Vector> points)
      : model_(&model), points_(std::move(points)) {}

  [[nodiscard]] Vector multiply(const Vector& direction) const {
    Vector sum = Vector::Zero(direction.size());
    for (std::size_t index = 0; index < points_.size(); ++index)
      sum += multiply_at_point(direction, index);
    return sum / static_cast<double>(points_.size());
  }

  /// The product at one point alone. `index` wraps around.
  [[nodiscard]] Vector multiply_at_point(const Vector& direction, std::size_t index) const {
    constexpr double max_change = 1e-5;
    const Vector& point = points_[index % points_.size()];
    const double step = max_change / std::max(direction.lpNorm<Eigen::Infinity>(), 1e-300);
    return (model_->compute_gradient(point - step * direction) -
            model_->compute_gradient(point + step * direction)) /
           (2 * step);
  }

 private:
  const OrdinalModel* model_;
  std::vector<Vector> points_;
};

enum class Axes : std::uint8_t { Effects, Eigenvectors };

/// Along each axis y the log-likelihood is about (linear − coupling × γ) y − curvature × y² / 2,
/// where `slope_couplings` change the linear term as the slopes leave `slope_means`. The axes are
/// the effects. With `Axes::Eigenvectors`, those that are not slow modes, whose prior is isotropic,
/// are rotated to diagonalize the information.
class QuadraticApproximation {
 public:
  /// `point` and `gradient` are means over the region that `information` describes.
  QuadraticApproximation(const OrdinalModel& model, const Information& information,
                         const Vector& point, const Vector& gradient, Axes axes, int thread_count,
                         Control& control)
      : slope_means(point.tail(model.get_slope_count())),
        slope_curvatures(model.get_slope_count()),
        slope_couplings(model.get_effect_count(), model.get_slope_count()),
        mode_count_(model.get_mode_count()),
        effect_count_(model.get_effect_count()),
        coefficient_count_(model.get_coefficient_count()) {
    const int exact_count = axes == Axes::Eigenvectors ? model.item_count : mode_count_;
    Eigen::MatrixXd block(exact_count, exact_count);
    control.parallel_for(exact_count, exact_count > 64 ? thread_count : 1, [&](int column) {
      control.check_cancelled();
      block.col(column) = information.multiply(make_axis(column)).head(exact_count);
    });
    curvatures = estimate_diagonal(information, exact_count, control);
    curvatures.head(exact_count) = block.diagonal();
    if (const int size = exact_count - mode_count_; size > 0) {
      const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
          block.bottomRightCorner(size, size));
      curvatures.segment(mode_count_, size) = solver.eigenvalues();
      rotation_ = solver.eigenvectors();
    }
    curvatures = curvatures.max(0.0);
    const Vector gamma_column = information.multiply(make_axis(effect_count_));
    gamma_curvature = std::max(gamma_column[effect_count_], 0.0);
    couplings = convert_to_axes(gamma_column);
    linear_terms = curvatures * convert_to_axes(point) + couplings * point[effect_count_] +
                   convert_to_axes(gradient);
    for (int slope = 0; slope < model.get_slope_count(); ++slope) {
      const int index = effect_count_ + 1 + slope;
      const Vector column = information.multiply(make_axis(index));
      slope_curvatures[slope] = std::max(column[index], 0.0);
      slope_couplings.col(slope) = convert_to_axes(column);
    }
  }

  /// The effects among `coefficients`, along the axes.
  [[nodiscard]] Array convert_to_axes(const Vector& coefficients) const {
    Vector values = coefficients.head(effect_count_);
    values.segment(mode_count_, rotation_.rows()).noalias() =
        rotation_.transpose() * coefficients.segment(mode_count_, rotation_.rows());
    return values;
  }

  [[nodiscard]] Vector convert_to_coefficients(const Array& values, double gamma,
                                               const Vector& slopes) const {
    Vector coefficients(coefficient_count_);
    coefficients << values.matrix(), gamma, slopes;
    coefficients.segment(mode_count_, rotation_.rows()).noalias() =
        rotation_ * values.matrix().segment(mode_count_, rotation_.rows());
    return coefficients;
  }

  Array curvatures;
  Array couplings;
  Array linear_terms;
  double gamma_curvature = 0;
  Vector slope_means;
  Array slope_curvatures;
  Eigen::MatrixXd slope_couplings;  ///< Axes × slopes.

 private:
  [[nodiscard]] Vector make_axis(int index) const {
    return Vector::Unit(coefficient_count_, index);
  }

  /// Hutchinson's estimate, for the effects from `first` on. The information is close to a graph
  /// Laplacian, so a diagonal element bounds the rest of its row and few probes suffice.
  Array estimate_diagonal(const Information& information, int first, Control& control) const {
    constexpr int probe_count = 24;
    Array diagonal = Array::Zero(effect_count_);
    if (first == effect_count_) return diagonal;
    Rng rng(0);
    Vector probe = Vector::Zero(coefficient_count_);
    for (int index = 0; index < probe_count; ++index) {
      control.check_cancelled();
      for (int effect = first; effect < effect_count_; ++effect)
        probe[effect] = 2 * rng.uniform_int(2) - 1;
      diagonal += probe.cwiseProduct(information.multiply_at_point(probe, index))
                      .head(effect_count_)
                      .array();
    }
    return diagonal / probe_count;
  }

  int mode_count_;
  int effect_count_;
  int coefficient_count_;
  Eigen::MatrixXd rotation_;
};

/// The posterior's precision of γ from its prior alone, with the range as a uniform distribution.
inline double compute_gamma_precision(const BiasPrior& prior) {
  const double width = prior.maximum - prior.minimum;
  return prior.get_precision() + 12 / (width * width + 1e-24);
}

/// Solves (information + prior precision) x = `gradient` by conjugate gradients, which `quadratic`
/// preconditions. `precisions` has a value for each coefficient.
inline Vector solve_newton_system(const Information& information,
                                  const QuadraticApproximation& quadratic, const Array& precisions,
                                  Vector gradient) {
  constexpr int max_iterations = 50;
  constexpr double squared_tolerance = 1e-3;
  const Eigen::Index gamma_index = quadratic.curvatures.size();
  const Eigen::Index slope_count = quadratic.slope_means.size();
  const auto precondition = [&](const Vector& residual) {
    return quadratic.convert_to_coefficients(
        quadratic.convert_to_axes(residual) / (quadratic.curvatures + precisions.head(gamma_index)),
        residual[gamma_index] / (quadratic.gamma_curvature + precisions[gamma_index]),
        residual.tail(slope_count).array() / (quadratic.slope_curvatures + 1));
  };
  Vector solution = Vector::Zero(gradient.size());
  Vector direction = precondition(gradient);
  double norm = gradient.dot(direction);
  const double target_norm = squared_tolerance * norm;
  for (int iteration = 0; iteration < max_iterations && norm > target_norm; ++iteration) {
    const Vector product = information.multiply(direction).array() + precisions * direction.array();
    const double curvature = direction.dot(product);
    if (!(curvature > 0)) break;
    solution += norm / curvature * direction;
    gradient -= norm / curvature * product;
    const Vector preconditioned = precondition(gradient);
    const double next_norm = gradient.dot(preconditioned);
    direction = preconditioned + next_norm / norm * direction;
    norm = next_norm;
  }
  return solution;
}

/// The prior precision of each coefficient.
inline Array compute_coefficient_precisions(const OrdinalModel& model,
                                            const Hyperparameters& hyperparameters) {
  Array precisions(model.get_coefficient_count());
  precisions << model.compute_precisions(hyperparameters),
      compute_gamma_precision(model.prior.bias), Array::Ones(model.get_slope_count());
  return precisions;
}

}  // namespace pyrank::utility
