// log Z without bias, at a cost independent of the item count m and of θ. With (α − β) m and β m²
// held fixed, (log Z − (m + ½) log m) / m is a power series in 1 / m, so the exact values for a few
// short patterns extrapolate to a long one.
#pragma once

#include <pyrank/mallows/distribution/exact_subset_dp.hpp>

namespace pyrank::mallows {

namespace detail {

/// The weight of the value at `size` in the polynomial in 1 / m through `min_size` … `max_size`.
inline ValueBatch compute_lagrange_weights(const ValueBatch& item_counts, int size, int min_size,
                                           int max_size) {
  ValueBatch weights = ValueBatch::Constant(item_counts.size(), size >= min_size ? 1 : 0);
  for (int other_size = min_size; other_size <= max_size; ++other_size)
    if (other_size != size)
      weights *= (1 / item_counts - 1.0 / other_size) / (1.0 / size - 1.0 / other_size);
  return weights;
}

/// log Z for a real-valued item count in each column of `batch`. It blends the polynomials through
/// eight and six pattern sizes, with `high_order_weight` on the former.
inline ValueBatch evaluate_series(const ValueBatch& item_counts, const ParamsBatch& batch,
                                  const ValueBatch& high_order_weight, int depth,
                                  BatchedSubsetDp& subset_dp, Control& control) {
  constexpr int high_degree = 7;
  constexpr int low_degree = 5;
  const ValueBatch alpha = batch.row(Alpha);
  const ValueBatch beta = batch.row(Beta);
  ValueBatch series = ValueBatch::Zero(item_counts.size());
  for (int size = depth; size >= depth - high_degree; --size) {
    const ValueBatch weights =
        high_order_weight *
            compute_lagrange_weights(item_counts, size, depth - high_degree, depth) +
        (1 - high_order_weight) *
            compute_lagrange_weights(item_counts, size, depth - low_degree, depth);
    if ((weights == 0).all()) continue;
    const ValueBatch ratio = item_counts / size;
    ParamsBatch scaled = ParamsBatch::Zero(parameter_count, item_counts.size());
    scaled.row(Beta) = beta * ratio.square();
    scaled.row(Alpha) = (alpha - beta) * ratio + beta * ratio.square();
    const ValueBatch exact =
        subset_dp.compute_log_normalizers(make_rank_pattern(size), scaled, control);
    series += weights * (exact - (size + 0.5) * std::log(size)) / size;
  }
  return item_counts * series + (item_counts + 0.5) * item_counts.log();
}

/// The item count from which the two ends of a vote are independent, so that log Z is linear in it.
/// Extrapolating further would add more error than it removes. The constants are empirical.
inline ValueBatch estimate_linear_threshold(const ValueBatch& alpha, const ValueBatch& beta,
                                            int depth) {
  constexpr double min_alpha_squared = 1e-30;
  constexpr double small_beta_rate = 50;
  constexpr double small_beta_extension = 1.5;  // in decay lengths, where β is small against α²
  const double decay_length_count = std::min(depth - 1.5, 6 + depth / 2.0);
  const ValueBatch decay_rate = alpha.binaryExpr(beta, &estimate_decay_rate);
  const ValueBatch small_beta_weight =
      (beta / alpha.square().max(min_alpha_squared) * -small_beta_rate).exp();
  return (decay_length_count + small_beta_extension * small_beta_weight) / decay_rate;
}

}  // namespace detail

/// Exact up to `depth` items, the longest pattern that is summed. Beyond that, the error per item
/// is about 2e-5 at depth 12 and 5e-7 at depth 16, and up to 20 times larger where β outweighs a
/// small α.
inline ValueBatch extrapolate_log_normalizers(int item_count, const ParamsBatch& batch, int depth,
                                              Control& control) {
  BatchedSubsetDp subset_dp;
  if (item_count <= depth)
    return subset_dp.compute_log_normalizers(make_rank_pattern(item_count), batch, control);
  const ValueBatch alpha = batch.row(Alpha);
  const ValueBatch beta = batch.row(Beta);
  const ValueBatch lengths =
      detail::estimate_linear_threshold(alpha, beta, depth).max(1.0 * depth).min(1.0 * item_count);
  // A large scaled β makes the shortest patterns too coarse for the series.
  constexpr double coarseness_scale = 8.8;
  const ValueBatch high_order_weight =
      (-(coarseness_scale * beta * (lengths / depth).square()).square().square()).exp();
  const auto evaluate_at = [&](const ValueBatch& item_counts) {
    return detail::evaluate_series(item_counts, batch, high_order_weight, depth, subset_dp,
                                   control);
  };
  ValueBatch log_normalizers = evaluate_at(lengths);
  if ((lengths == item_count).all()) return log_normalizers;
  return log_normalizers + (item_count - lengths) * (log_normalizers - evaluate_at(lengths - 1));
}

}  // namespace pyrank::mallows
