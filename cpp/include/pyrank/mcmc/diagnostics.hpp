// Rank-normalized split R̂ and bulk effective sample size (Vehtari and others, 2021).
#pragma once

#include <numbers>
#include <pyrank/core/bucket_sort.hpp>
#include <pyrank/core/control.hpp>
#include <pyrank/core/types.hpp>
#include <stdexcept>

namespace pyrank::mcmc {

/// Each half of a chain needs four draws.
inline constexpr int min_diagnosed_draws = 8;

/// The standard normal quantile, by Halley's method.
inline double compute_normal_quantile(double probability) {
  constexpr int iteration_count = 3;
  const double tail = std::min(probability, 1 - probability);
  const double root = std::sqrt(-2 * std::log(tail));
  // Abramowitz and Stegun 26.2.22, with an error below 0.003.
  double x = (2.30753 + 0.27061 * root) / (1 + root * (0.99229 + 0.04481 * root)) - root;
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    const double density = std::exp(-x * x / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    const double step = (std::erfc(-x / std::numbers::sqrt2) / 2 - tail) / density;
    x -= step / (1 + x * step / 2);
  }
  return probability < 0.5 ? x : -x;
}

/// The variances of several sequences of equal length, one in each row.
class SequenceMoments {
 public:
  /// Centers each row of `sequences`, which must outlive this object.
  explicit SequenceMoments(Matrix& sequences) : centered_(&sequences) {
    const auto length = static_cast<double>(sequences.cols());
    is_each_constant_ = std::ranges::all_of(make_identity_order(sequences.rows()), [&](int row) {
      return std::ranges::all_of(sequences.row(row),
                                 [&](double value) { return value == sequences(row, 0); });
    });
    are_starts_equal_ = (sequences.col(0).array() == sequences(0, 0)).all();
    const Vector means = sequences.rowwise().mean();
    for (int row = 0; row < sequences.rows(); ++row) sequences.row(row).array() -= means[row];
    const double biased_variance = sequences.squaredNorm() / static_cast<double>(sequences.size());
    within_variance_ = biased_variance * length / (length - 1);
    pooled_variance_ = biased_variance + (means.array() - means.mean()).square().sum() /
                                             static_cast<double>(means.size() - 1);
  }

  [[nodiscard]] double compute_rhat() const {
    // Constant sequences at one value, as when a rank with two equally frequent values is folded,
    // show no disagreement.
    if (is_each_constant_) return are_starts_equal_ ? 1 : std::numeric_limits<double>::infinity();
    return std::sqrt(pooled_variance_ / within_variance_);
  }

  /// By Geyer's initial monotone sequence of sums of two autocorrelations.
  [[nodiscard]] double compute_ess() const {
    const auto draw_count = static_cast<double>(centered_->size());
    if (is_each_constant_ && are_starts_equal_) return draw_count;
    double even = 1;
    double pair_sum = 1 + compute_autocorrelation(1);
    double monotone_sum = pair_sum;
    double time = -1;
    for (int lag = 2; lag + 2 < centered_->cols() && pair_sum > 0; lag += 2) {
      monotone_sum = std::min(monotone_sum, pair_sum);
      time += 2 * monotone_sum;
      even = compute_autocorrelation(lag);
      pair_sum = even + compute_autocorrelation(lag + 1);
    }
    if (even > 0 || pair_sum >= 0) time += even;
    return draw_count / std::max(time, 1 / std::log10(draw_count));
  }

 private:
  [[nodiscard]] double compute_autocorrelation(int lag) const {
    const Eigen::Index overlap = centered_->cols() - lag;
    double sum = 0;
    for (const auto& row : centered_->rowwise()) sum += row.head(overlap).dot(row.tail(overlap));
    const double autocovariance = sum / static_cast<double>(centered_->size());
    return 1 - (within_variance_ - autocovariance) / pooled_variance_;
  }

  const Matrix* centered_;
  bool is_each_constant_;
  bool are_starts_equal_;
  double within_variance_;
  double pooled_variance_;
};

/// Replaces values by the normal quantiles of their midranks (Blom's scores).
class RankNormalizer {
 public:
  explicit RankNormalizer(int value_count) : scores_(2 * value_count - 1) {
    for (int index = 0; index < value_count; ++index) {
      const double midrank = index / 2.0 + 1;
      scores_[index] = compute_normal_quantile((midrank - 0.375) / (value_count + 0.25));
      scores_[scores_.size() - 1 - index] = -scores_[index];
    }
  }

  void write_scores(std::span<const BucketSorter::Element> sorted, double* scores) const {
    for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
      end = first + 1;
      while (end < sorted.size() && sorted[end].value == sorted[first].value) ++end;
      for (std::size_t tied = first; tied < end; ++tied)
        scores[sorted[tied].index] = scores_[first + end - 1];
    }
  }

 private:
  std::vector<double> scores_;  ///< By twice the 0-based midrank.
};

/// The absolute deviations from the median of an even number of sorted values, also sorted.
inline void fold_at_median(std::span<const BucketSorter::Element> sorted,
                           std::vector<BucketSorter::Element>& folded) {
  const std::size_t half = sorted.size() / 2;
  const double median = (sorted[half - 1].value + sorted[half].value) / 2;
  folded.resize(sorted.size());
  // Merges from both ends inward, without a branch that the values decide.
  std::size_t low = 0;
  std::size_t high = sorted.size() - 1;
  for (std::size_t position = sorted.size(); position-- > 0;) {
    const bool takes_low =
        std::abs(sorted[low].value - median) > std::abs(sorted[high].value - median);
    const BucketSorter::Element& element = sorted[high - takes_low * (high - low)];
    folded[position] = {std::abs(element.value - median), element.index};
    low += takes_low;
    high -= !takes_low;
  }
}

/// Copies the columns from `first_column` on into the rows of `split`. It omits the middle draw of
/// a chain of odd length, so that each row is a sequence of half-chains.
template <class Draws>
void copy_split_columns(const Draws& draws, int chain_count, Eigen::Index first_column,
                        Matrix& split) {
  const Eigen::Index chain_length = draws.rows() / chain_count;
  const Eigen::Index half = chain_length / 2;
  // Gathering whole rows first overlaps their cache misses.
  const Table<typename Draws::Scalar> block = draws.middleCols(first_column, split.rows());
  for (Eigen::Index column = 0; column < split.rows(); ++column)
    for (int chain = 0; chain < chain_count; ++chain) {
      const auto values = block.col(column).segment(chain * chain_length, chain_length);
      auto halves = split.row(column).segment(2 * half * chain, 2 * half);
      halves.head(half) = values.head(half).template cast<double>();
      halves.tail(half) = values.tail(half).template cast<double>();
    }
}

/// R̂ and bulk ESS, in a row for each column of `draws`. The rows of `draws` are grouped by chain,
/// and each chain has at least `min_diagnosed_draws`.
template <class Draws>
Matrix compute_rhat_and_ess(const Draws& draws, int chain_count, int thread_count,
                            Control& control) {
  constexpr Eigen::Index columns_per_task = 16;
  if (chain_count < 1 || draws.rows() / chain_count < min_diagnosed_draws)
    throw std::invalid_argument("each chain needs at least 8 draws");
  const int half = static_cast<int>(draws.rows() / chain_count / 2);
  const RankNormalizer normalizer(2 * half * chain_count);
  Matrix result(draws.cols(), 2);
  const auto task_count =
      static_cast<int>((draws.cols() + columns_per_task - 1) / columns_per_task);
  control.parallel_for(task_count, thread_count, [&](int task) {
    control.check_cancelled();
    const Eigen::Index first = task * columns_per_task;
    Matrix split(std::min(columns_per_task, draws.cols() - first), 2 * half * chain_count);
    copy_split_columns(draws, chain_count, first, split);
    BucketSorter sorter;
    std::vector<BucketSorter::Element> folded;
    Matrix scores(2 * chain_count, half);
    for (Eigen::Index column = 0; column < split.rows(); ++column) {
      const auto sorted = sorter.sort(std::span(split.row(column).data(), split.cols()));
      normalizer.write_scores(sorted, scores.data());
      const SequenceMoments bulk(scores);
      const double bulk_rhat = bulk.compute_rhat();
      result(first + column, 1) = bulk.compute_ess();
      fold_at_median(sorted, folded);
      normalizer.write_scores(folded, scores.data());
      result(first + column, 0) = std::max(bulk_rhat, SequenceMoments(scores).compute_rhat());
    }
  });
  return result;
}

/// The effective sample size for the mean of chains × draws, without rank normalization.
inline double compute_mean_ess(const TableView<double>& chains) {
  if (chains.cols() < min_diagnosed_draws)
    throw std::invalid_argument("each chain needs at least 8 draws");
  const Eigen::Index half = chains.cols() / 2;
  Matrix halves(2 * chains.rows(), half);
  halves << chains.leftCols(half), chains.rightCols(half);
  return SequenceMoments(halves).compute_ess();
}

}  // namespace pyrank::mcmc
