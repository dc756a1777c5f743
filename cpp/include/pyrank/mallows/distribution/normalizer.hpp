// log Z(θ) for a rank pattern: which algorithms apply, and the most accurate one that is feasible.
#pragma once

#include <pyrank/mallows/distribution/extrapolation.hpp>
#include <pyrank/mallows/distribution/pruned_subset_dp.hpp>
#include <pyrank/mallows/distribution/vote_batch.hpp>

namespace pyrank::mallows {

/// The structure of Z that an algorithm can exploit.
enum class NormalizerForm : std::uint8_t {
  Closed,        ///< Only α has an effect.
  Extrapolable,  ///< γ has no effect and the ranks are contiguous: Z depends on the size alone.
  General,       ///< Requires a dynamic program or a simulation.
};

/// `has_beta` and `has_gamma` are false only if that parameter is 0.
inline NormalizerForm classify_normalizer(const RankPattern& pattern, bool has_beta,
                                          bool has_gamma) {
  if (has_gamma && has_mixed_groups(pattern)) return NormalizerForm::General;
  if (!has_beta || pattern.size() < 2) return NormalizerForm::Closed;
  return has_contiguous_ranks(pattern) ? NormalizerForm::Extrapolable : NormalizerForm::General;
}

inline NormalizerForm classify_normalizer(const RankPattern& pattern, const Params& params) {
  return classify_normalizer(pattern, params[Beta] != 0, params[Gamma] != 0);
}

/// At β = γ = 0, the classical Mallows model, Z = Π_k (1 + q + … + q^(k − 1)) with q = e^(−α).
inline double compute_closed_form_log_normalizer(int item_count, double alpha) {
  const double ratio = std::exp(-alpha);
  double log_normalizer = 0;
  double factor = 0;
  for (int item = 0; item < item_count; ++item) {
    factor = 1 + ratio * factor;
    log_normalizer += std::log(factor);
  }
  return log_normalizer;
}

/// log Z(end) − log Z(start) by path sampling: ∇ log Z = −E[T], with one simulated vote per step.
inline double simulate_log_normalizer_ratio(const RankPattern& pattern, const Params& start,
                                            const Params& end, int step_count, Rng& rng,
                                            Control& control) {
  constexpr int warmup_steps = 100;
  const Params difference = end - start;
  VoteBatch batch;
  Order vote = find_modal_vote(pattern, start);
  double sum = 0;
  for (int step = -warmup_steps; step < step_count; ++step) {
    control.check_cancelled();
    // The path is quadratic in `time`: steps are densest at `start`, where E[T] changes fastest.
    const double time = std::max(step + 0.5, 0.0) / step_count;
    batch.resample_vote(pattern, start + time * time * difference, vote, rng, incremental_mixing);
    sum += 2 * time * difference.dot(compute_vote_statistics(pattern, vote));
  }
  return -sum / step_count;
}

/// Path sampling from the closed form at the same α. The standard error is about 0.002 for each
/// standard deviation of T that the path spans.
inline double simulate_log_normalizer(const RankPattern& pattern, const Params& params,
                                      Control& control) {
  constexpr int step_count = 500'000;
  const Params start(params[Alpha], 0, 0);
  Rng rng(0);
  return compute_closed_form_log_normalizer(static_cast<int>(pattern.size()), params[Alpha]) +
         simulate_log_normalizer_ratio(pattern, start, params, step_count, rng, control);
}

inline double compute_log_normalizer(const RankPattern& pattern, const Params& params,
                                     Control& control) {
  constexpr double max_transitions_before_extrapolation = 2e6;
  constexpr double max_transitions_before_simulation = 2e8;
  constexpr int extrapolation_depth = 18;
  const int item_count = static_cast<int>(pattern.size());
  const NormalizerForm form = classify_normalizer(pattern, params);
  if (form == NormalizerForm::Closed)
    return compute_closed_form_log_normalizer(item_count, params[Alpha]);
  const bool is_extrapolable = form == NormalizerForm::Extrapolable;
  PrunedSubsetDp subset_dp(
      pattern, params,
      is_extrapolable ? max_transitions_before_extrapolation : max_transitions_before_simulation);
  if (const auto log_normalizer = subset_dp.compute_log_normalizer(control)) return *log_normalizer;
  if (is_extrapolable)
    return extrapolate_log_normalizers(item_count, params, extrapolation_depth, control)[0];
  return simulate_log_normalizer(pattern, params, control);
}

}  // namespace pyrank::mallows

namespace pyrank {

using mallows::compute_log_normalizer;

}  // namespace pyrank
