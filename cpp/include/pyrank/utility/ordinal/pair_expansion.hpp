// With many comparisons for each item, the Bradley–Terry log-likelihood is nearly quadratic about
// its maximum. One pass over the comparisons gives that expansion, whose cost does not follow their
// number.
#pragma once

#include <pyrank/utility/linear_predictor.hpp>

namespace pyrank::utility {

/// The gradient and the negative Hessian of a log-likelihood at `center`.
struct LikelihoodExpansion {
  Vector center;
  Vector gradient;
  Eigen::MatrixXd information;

  [[nodiscard]] Vector compute_gradient(const Vector& point) const {
    return gradient - information.selfadjointView<Eigen::Lower>() * (point - center);
  }

  /// Relative to its value at `center`.
  [[nodiscard]] double compute_log_likelihood(const Vector& point) const {
    return (gradient + compute_gradient(point)).dot(point - center) / 2;
  }
};

/// Comparisons whose log-odds are u[first item] − u[second item] + `differences` · slopes.
struct PairRows {
  TableView<std::int16_t> items;  ///< Rows × 2.
  TableView<float> differences;
  Eigen::Ref<const Vector> shares;  ///< Of the win, for the first item.
  Eigen::Ref<const Vector> weights;
};

/// Rounds to a multiple of 2⁻²⁴. Sums of such terms are exact up to 2²⁹, so they depend on neither
/// the order of the rows nor the thread count.
inline double round_to_grid(double value) {
  constexpr double shift = 0x1.8p28;
  return (value + shift) - shift;
}

/// Adds the rows from `begin` to `end`. It leaves the items' diagonal of the information as it is,
/// and adds each other term to only one side of the diagonal.
inline void accumulate_pair_rows(const PairRows& rows, Eigen::Index begin, Eigen::Index end,
                                 LikelihoodExpansion& sums) {
  const Eigen::Index slope_count = rows.differences.cols();
  const Eigen::Index item_count = sums.center.size() - slope_count;
  for (Eigen::Index row = begin; row < end; ++row) {
    const int first = rows.items(row, 0);
    const int second = rows.items(row, 1);
    const float* differences = rows.differences.row(row).data();
    double log_odds = sums.center[first] - sums.center[second];
    for (Eigen::Index slope = 0; slope < slope_count; ++slope)
      log_odds += differences[slope] * sums.center[item_count + slope];
    const double probability = 1 / (1 + approximate_exp(-log_odds));
    const double residual = rows.weights[row] * (rows.shares[row] - probability);
    const double curvature = rows.weights[row] * probability * (1 - probability);
    sums.gradient[first] += round_to_grid(residual);
    sums.gradient[second] -= round_to_grid(residual);
    sums.information(first, second) -= round_to_grid(curvature);
    for (Eigen::Index slope = 0; slope < slope_count; ++slope) {
      const Eigen::Index index = item_count + slope;
      const double coupling = curvature * differences[slope];
      sums.gradient[index] += round_to_grid(residual * differences[slope]);
      sums.information(index, first) += round_to_grid(coupling);
      sums.information(index, second) -= round_to_grid(coupling);
      for (Eigen::Index other = slope; other < slope_count; ++other)
        sums.information(item_count + other, index) += round_to_grid(coupling * differences[other]);
    }
  }
}

/// `center` has the items' utilities, then the slopes.
inline LikelihoodExpansion expand_pair_likelihood(const PairRows& rows, const Vector& center,
                                                  int thread_count, Control& control) {
  constexpr Eigen::Index rows_per_check = 65'536;
  constexpr int max_block_count = 8;
  const Eigen::Index row_count = rows.items.rows();
  const Eigen::Index size = center.size();
  const Eigen::Index item_count = size - rows.differences.cols();
  if (row_count == 0 || rows.items.cols() != 2 || rows.differences.rows() != row_count ||
      rows.shares.size() != row_count || rows.weights.size() != row_count ||
      rows.items.minCoeff() < 0 || rows.items.maxCoeff() >= item_count)
    throw std::invalid_argument(
        "each row must have 2 valid items, differences, a share and a weight");
  const int block_count = std::clamp(thread_count, 1, max_block_count);
  LikelihoodExpansion total{center, Vector::Zero(size), Eigen::MatrixXd::Zero(size, size)};
  std::vector<LikelihoodExpansion> blocks(block_count, total);
  control.parallel_for(block_count, block_count, [&](int block) {
    for (Eigen::Index begin = block * rows_per_check; begin < row_count;
         begin += block_count * rows_per_check) {
      control.check_cancelled();
      accumulate_pair_rows(rows, begin, std::min(begin + rows_per_check, row_count), blocks[block]);
    }
  });
  for (const LikelihoodExpansion& block : blocks) {
    total.gradient += block.gradient;
    total.information += block.information + block.information.transpose();
  }
  total.information.diagonal() /= 2;
  auto laplacian = total.information.topLeftCorner(item_count, item_count);
  laplacian.diagonal() = -laplacian.colwise().sum().transpose().eval();
  return total;
}

}  // namespace pyrank::utility
