// Binomial and multinomial variates, in a time that does not grow with the number of trials.
#pragma once

#include <array>
#include <pyrank/core/random.hpp>
#include <pyrank/core/types.hpp>
#include <span>
#include <stdexcept>

namespace pyrank::study {

/// Compares each trial's uniform variate with `probability` one binary digit at a time. Each digit
/// decides half of the undecided trials.
PYRANK_TARGET_CLONES inline int sample_binomial_by_digits(int trial_count, double probability,
                                                          Rng& rng) {
  constexpr int word_bits = 64;
  int success_count = 0;
  while (trial_count > 0 && probability > 0) {
    int zero_count = 0;
    int unread_count = trial_count;
    for (; unread_count > word_bits; unread_count -= word_bits)
      zero_count += std::popcount(rng.next_bits());
    zero_count += std::popcount(rng.next_bits() >> static_cast<unsigned>(word_bits - unread_count));
    probability *= 2;
    if (probability >= 1) {
      probability -= 1;
      success_count += zero_count;
      trial_count -= zero_count;
    } else {
      trial_count = zero_count;
    }
  }
  return success_count;
}

/// Sums geometric waiting times. Its cost is proportional to the mean.
inline int sample_binomial_by_waiting(int trial_count, double probability, Rng& rng) {
  const double rate = -std::log1p(-probability);
  double elapsed_trials = 0;
  for (int success_count = 0;; ++success_count) {
    elapsed_trials += std::floor(rng.exponential() / rate) + 1;
    if (elapsed_trials > trial_count) return success_count;
  }
}

/// log k! minus Stirling's approximation to log Γ(k + 1).
inline double compute_stirling_error(double k) {
  constexpr std::array first_errors{0.0810614667953273, 0.0413406959554093, 0.0276779256849983,
                                    0.0207906721037651, 0.0166446911898212, 0.0138761288230707,
                                    0.0118967099458918, 0.0104112652619721, 0.0092554621827127,
                                    0.0083305634333629};
  if (k < first_errors.size()) return first_errors[static_cast<std::size_t>(k)];
  const double inverse = 1 / (k + 1);
  const double square = inverse * inverse;
  return (1.0 / 12 - (1.0 / 360 - square / 1260) * square) * inverse;
}

/// Hörmann's (1993) transformed rejection with a squeeze, BTRS, in his notation. It requires
/// p ≤ ½ and n p ≥ 10.
inline int sample_binomial_by_rejection(double n, double p, Rng& rng) {
  const double deviation = std::sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * deviation;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  const double c = n * p + 0.5;
  while (true) {
    const double u = rng.uniform() - 0.5;
    const double v = rng.uniform();
    const double us = 0.5 - std::abs(u);
    const double x = 2 * a * (u / us) + b * u + c;
    if (x < 0 || x >= n + 1) continue;
    const int candidate = static_cast<int>(x);
    if (us >= 0.07 && v * b <= 0.92 * b - 4.2) return candidate;

    const double k = candidate;
    const double mode = static_cast<int>((n + 1) * p);
    const double log_v = std::log(v * (2.83 + 5.1 / b) * deviation / (a / (us * us) + b));
    // The normal approximation to the log ratio, with Kachitvichyanukul and Schmeiser's bound on
    // its error, decides most of the remaining cases.
    const double variance = deviation * deviation;
    const double distance = std::abs(k - mode);
    if (distance < variance / 2 - 1) {
      const double approximation = -distance * distance / (2 * variance);
      const double max_error =
          distance / variance * ((distance * (distance / 3 + 0.625) + 1.0 / 6) / variance + 0.5);
      if (log_v < approximation - max_error) return candidate;
      if (log_v > approximation + max_error) continue;
    }
    const double odds = p / (1 - p);
    const double log_ratio = (mode + 0.5) * std::log((mode + 1) / (odds * (n - mode + 1))) +
                             (n + 1) * std::log1p((k - mode) / (n - k + 1)) +
                             (k + 0.5) * std::log(odds * (n - k + 1) / (k + 1)) +
                             compute_stirling_error(mode) + compute_stirling_error(n - mode) -
                             compute_stirling_error(k) - compute_stirling_error(n - k);
    if (log_v <= log_ratio) return candidate;
  }
}

inline int sample_binomial(int trial_count, double probability, Rng& rng) {
  constexpr int max_trials_by_digits = 256;
  constexpr double min_mean_for_rejection = 10;
  if (probability > 0.5) return trial_count - sample_binomial(trial_count, 1 - probability, rng);
  if (!(probability > 0)) return 0;
  if (trial_count <= max_trials_by_digits)
    return sample_binomial_by_digits(trial_count, probability, rng);
  if (trial_count * probability < min_mean_for_rejection)
    return sample_binomial_by_waiting(trial_count, probability, rng);
  return sample_binomial_by_rejection(trial_count, probability, rng);
}

/// Fills `counts` by recursive bisection. `cumulative_weights` has one more element than `counts`.
inline void sample_multinomial(int trial_count, std::span<const double> cumulative_weights,
                               Rng& rng, std::span<double> counts) {
  while (counts.size() > 1) {
    const std::size_t half = counts.size() / 2;
    const double probability = (cumulative_weights[half] - cumulative_weights.front()) /
                               (cumulative_weights.back() - cumulative_weights.front());
    const int first_count = sample_binomial(trial_count, probability, rng);
    if (half == 1)
      counts[0] = first_count;
    else
      sample_multinomial(first_count, cumulative_weights.first(half + 1), rng, counts.first(half));
    trial_count -= first_count;
    cumulative_weights = cumulative_weights.subspan(half);
    counts = counts.subspan(half);
  }
  counts[0] = trial_count;
}

/// The partial sums of `weights`, from 0 to their total.
inline std::vector<double> accumulate_weights(const Vector& weights) {
  if (!(weights.array() >= 0).all() || !(weights.sum() > 0) || !std::isfinite(weights.sum()))
    throw std::invalid_argument("weights must be finite and non-negative, with a positive sum");
  std::vector<double> cumulative_weights(weights.size() + 1);
  std::partial_sum(weights.begin(), weights.end(), cumulative_weights.begin() + 1);
  return cumulative_weights;
}

}  // namespace pyrank::study
