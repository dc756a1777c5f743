// Measures, as a chain runs, how far the approximations to log Z can shift the posterior.
#pragma once

#include <Eigen/Eigenvalues>
#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

class NormalizerErrorEstimator {
 public:
  /// `error` is what the tables add to the log posterior at one draw, against a finer calculation.
  void add_table_error(double error) { table_errors_.push_back(error); }

  /// `series` has the centered statistics of one simulated vote, with a row for each resampling.
  void add_vote_series(const Eigen::MatrixX3d& series) {
    const auto previous = series.topRows(series.rows() - 1);
    const auto next = series.bottomRows(previous.rows());
    square_sums_ += previous.transpose() * previous;
    lagged_product_sums_ += previous.transpose() * next;
  }

  void merge(const NormalizerErrorEstimator& other) {
    table_errors_.insert(table_errors_.end(), other.table_errors_.begin(),
                         other.table_errors_.end());
    square_sums_ += other.square_sums_;
    lagged_product_sums_ += other.lagged_product_sums_;
  }

  /// The largest shift of any posterior mean, in posterior standard deviations. An error e in the
  /// log posterior shifts a mean by its covariance with e, which the standard deviation of e
  /// bounds. The error of a simulated vote is its correlation with the previous one.
  [[nodiscard]] double estimate_error() const {
    return compute_table_error_sd() + compute_max_autocorrelation();
  }

 private:
  [[nodiscard]] double compute_table_error_sd() const {
    const Eigen::Map<const Eigen::ArrayXd> errors(table_errors_.data(), std::ssize(table_errors_));
    if (errors.size() < 2) return 0;
    return std::sqrt((errors - errors.mean()).square().sum() /
                     static_cast<double>(errors.size() - 1));
  }

  /// Over all linear combinations of the statistics.
  [[nodiscard]] double compute_max_autocorrelation() const {
    constexpr double ridge = 100;  // suppresses a statistic that varied too rarely to be measured
    const Eigen::Matrix3d regularized = square_sums_ + ridge * Eigen::Matrix3d::Identity();
    const Eigen::Matrix3d whitening =
        regularized.llt().matrixL().solve(Eigen::Matrix3d::Identity());
    const Eigen::Matrix3d lagged = whitening * lagged_product_sums_ * whitening.transpose();
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
    solver.computeDirect((lagged + lagged.transpose()) / 2, Eigen::EigenvaluesOnly);
    return solver.eigenvalues().cwiseAbs().maxCoeff();
  }

  std::vector<double> table_errors_;
  Eigen::Matrix3d square_sums_ = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d lagged_product_sums_ = Eigen::Matrix3d::Zero();
};

}  // namespace pyrank::mallows
