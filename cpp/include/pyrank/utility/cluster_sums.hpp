// The two sparse products of a cluster-robust covariance, whose cost follows the votes.
#pragma once

#include <pyrank/utility/linear_predictor.hpp>

namespace pyrank::utility {

/// Derivatives of the ballots' log-likelihoods by some coefficients, in compressed sparse rows.
struct DerivativeBlock {
  Eigen::Ref<const Indices> offsets;
  Eigen::Ref<const Indices> columns;
  Eigen::Ref<const Vector> gradients;
  Eigen::Ref<const Vector> informations;
};

/// Throws unless `offsets` and `columns` are compressed sparse rows of `value_count` values.
inline void validate_sparse_rows(const Eigen::Ref<const Indices>& offsets,
                                 const Eigen::Ref<const Indices>& columns, Eigen::Index value_count,
                                 int column_count) {
  if (offsets.size() == 0 || offsets[0] != 0 || offsets[offsets.size() - 1] != value_count ||
      columns.size() != value_count || !std::is_sorted(offsets.begin(), offsets.end()) ||
      (value_count > 0 && (columns.minCoeff() < 0 || columns.maxCoeff() >= column_count)))
    throw std::invalid_argument("offsets and columns must describe the rows of a sparse matrix");
}

/// Clusters × coefficients, in compressed sparse rows whose columns are distinct but unsorted.
struct ClusterSums {
  Indices offsets;
  Indices columns;
  Vector gradients;
  Vector informations;
};

/// Adds the rows of each cluster. Every block has a row for each element of `clusters`.
inline ClusterSums sum_by_cluster(const std::vector<DerivativeBlock>& blocks,
                                  const Eigen::Ref<const Indices>& clusters, int cluster_count,
                                  int column_count) {
  if (clusters.size() == 0 || clusters.minCoeff() < 0 || clusters.maxCoeff() >= cluster_count)
    throw std::invalid_argument("each element of clusters must be from 0 to cluster_count - 1");
  Eigen::Index capacity = 0;
  for (const DerivativeBlock& block : blocks) {
    validate_sparse_rows(block.offsets, block.columns, block.gradients.size(), column_count);
    if (block.offsets.size() != clusters.size() + 1 ||
        block.informations.size() != block.gradients.size())
      throw std::invalid_argument("each block must have a row for each element of clusters");
    capacity += block.columns.size();
  }
  std::vector<int> ends(cluster_count + 1);  // of each cluster in `rows`, after a counting sort
  for (const int cluster : clusters) ++ends[cluster + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<int> rows(clusters.size());
  for (int row = 0; row < clusters.size(); ++row) rows[ends[clusters[row]]++] = row;

  ClusterSums sums{Indices::Zero(cluster_count + 1), Indices(capacity), Vector(capacity),
                   Vector(capacity)};
  std::vector<int> slots(column_count, no_index);  // each column's latest index in `sums`
  int size = 0;
  for (int cluster = 0, next = 0; cluster < cluster_count; ++cluster) {
    for (; next < ends[cluster]; ++next)
      for (const DerivativeBlock& block : blocks)
        for (int index = block.offsets[rows[next]]; index < block.offsets[rows[next] + 1];
             ++index) {
          int& slot = slots[block.columns[index]];
          if (slot < sums.offsets[cluster]) {
            slot = size++;
            sums.columns[slot] = block.columns[index];
            sums.gradients[slot] = 0;
            sums.informations[slot] = 0;
          }
          sums.gradients[slot] += block.gradients[index];
          sums.informations[slot] += block.informations[index];
        }
    sums.offsets[cluster + 1] = size;
  }
  sums.columns.conservativeResize(size);
  sums.gradients.conservativeResize(size);
  sums.informations.conservativeResize(size);
  return sums;
}

/// AᵀA, for A in compressed sparse rows with distinct columns.
inline Matrix compute_gram_matrix(const Eigen::Ref<const Indices>& offsets,
                                  const Eigen::Ref<const Indices>& columns,
                                  const Eigen::Ref<const Vector>& values, int column_count,
                                  Control& control) {
  constexpr int rows_per_check = 1024;
  validate_sparse_rows(offsets, columns, values.size(), column_count);
  Matrix half = Matrix::Zero(column_count, column_count);
  for (int row = 0; row + 1 < offsets.size(); ++row) {
    if (row % rows_per_check == 0) control.check_cancelled();
    for (int index = offsets[row]; index < offsets[row + 1]; ++index) {
      double* products = half.row(columns[index]).data();
      const double value = values[index];
      for (int other = offsets[row]; other <= index; ++other)
        products[columns[other]] += value * values[other];
    }
  }
  half.diagonal() /= 2;
  return half + half.transpose();
}

}  // namespace pyrank::utility
