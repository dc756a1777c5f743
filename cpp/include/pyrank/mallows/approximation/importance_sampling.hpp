// log Z at thousands of values of θ that lie close together, as in a set of posterior draws.
#pragma once

#include <pyrank/mallows/approximation/log_normalizer_cache.hpp>

namespace pyrank::mallows {

/// log Z near one θ, by reweighting votes drawn there: Z(θ + δ) = Z(θ) E[exp(−δ · T)].
class ImportanceSamplingEstimate {
 public:
  ImportanceSamplingEstimate(const RankPattern& pattern, const Params& params,
                             double log_normalizer, Rng& rng)
      : params_(params),
        log_normalizer_(log_normalizer),
        centered_statistics_(vote_count, parameter_count) {
    VoteBatch batch;
    Order vote = find_modal_vote(pattern, params);
    for (int row = 0; row < vote_count; ++row) {
      batch.resample_vote(pattern, params, vote, rng,
                          row == 0 ? warmup_mixing : incremental_mixing);
      centered_statistics_.row(row) = compute_vote_statistics(pattern, vote).cast<float>();
    }
    mean_ = centered_statistics_.cast<double>().colwise().mean();
    centered_statistics_.rowwise() -= mean_.cast<float>().transpose();
    covariance_ =
        (centered_statistics_.transpose() * centered_statistics_).cast<double>() / vote_count;
    covariance_.diagonal().array() += covariance_ridge;
  }

  /// Whether the variance of the log weights at `params` is below 1.
  [[nodiscard]] bool is_valid_at(const Params& params) const {
    return (params - params_).dot(covariance_ * (params - params_)) < 1;
  }

  [[nodiscard]] double estimate_log_normalizer(const Params& params) const {
    const Params offset = params - params_;
    const float mean_weight = (centered_statistics_ * -offset.cast<float>()).array().exp().mean();
    return log_normalizer_ - offset.dot(mean_) + std::log(mean_weight);
  }

 private:
  static constexpr int vote_count = 1000;
  static constexpr double covariance_ridge = 0.1;  ///< For variation too rare to be in the sample.

  Params params_;
  double log_normalizer_;
  Eigen::MatrixX3f centered_statistics_;
  Statistics mean_;
  Eigen::Matrix3d covariance_;
};

/// Accurate to 0.001 without bias and for short patterns. Otherwise it simulates, to about 0.05.
class LogNormalizerEstimator {
 public:
  explicit LogNormalizerEstimator(Control& control) : control_(control) {}

  double estimate_log_normalizer(const RankPattern& pattern, const Params& params) {
    const int item_count = static_cast<int>(pattern.size());
    const NormalizerForm form = classify_normalizer(pattern, params);
    if (form == NormalizerForm::Closed)
      return compute_closed_form_log_normalizer(item_count, params[Alpha]);
    if (form == NormalizerForm::Extrapolable)
      return cache_.get_table(make_rank_pattern(item_count))
          .interpolate_log_normalizer(Params(params[Alpha], params[Beta], 0), control_);
    if (item_count <= max_exact_size) return subset_dp_.compute_log_normalizer(pattern, params);
    return estimate_by_importance_sampling(pattern, params);
  }

 private:
  static constexpr int max_exact_size = 10;
  static constexpr int max_cached_patterns = 5000;
  static constexpr int path_step_count = 2000;
  static constexpr NormalizerTolerances tolerances{
      .table_tolerance = 1e-3, .extrapolation_depth = 16, .mixing_multiplier = 1};

  double estimate_by_importance_sampling(const RankPattern& pattern, const Params& params) {
    if (estimates_.size() > max_cached_patterns) estimates_.clear();
    std::vector<ImportanceSamplingEstimate>& estimates = estimates_[pattern];
    for (const ImportanceSamplingEstimate& estimate : estimates)
      if (estimate.is_valid_at(params)) return estimate.estimate_log_normalizer(params);
    const double log_normalizer = estimate_by_path_sampling(pattern, params);
    estimates.emplace_back(pattern, params, log_normalizer, rng_);
    return estimates.back().estimate_log_normalizer(params);
  }

  /// The path starts at the nearest θ whose log Z needs no simulation.
  double estimate_by_path_sampling(const RankPattern& pattern, const Params& params) {
    const Params start(params[Alpha], has_contiguous_ranks(pattern) ? params[Beta] : 0, 0);
    return estimate_log_normalizer(pattern, start) +
           simulate_log_normalizer_ratio(pattern, start, params, path_step_count, rng_, control_);
  }

  Control& control_;
  LogNormalizerCache cache_{make_widest_bounds(), tolerances};
  ExactSubsetDp<> subset_dp_;
  std::map<RankPattern, std::vector<ImportanceSamplingEstimate>> estimates_;
  Rng rng_{0};
};

}  // namespace pyrank::mallows
