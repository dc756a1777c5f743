// A tie is missing data: the judge holds one of the orders that agree with it. Under Plackett–Luce
// each item has an exponential arrival time with rate e^η, so the probability that tied items all
// precede a remaining set is
//
//     ∫ e^−t Π (1 − e^(−ratio × t)) dt,      ratio = the item's weight / the set's total weight.
//
// The integrand is log-concave in log t, where the trapezoid rule about its mode gives a relative
// error of about 1e-4 or less. A small tie is instead summed exactly over its subsets.
#pragma once

#include <array>
#include <pyrank/core/vector_math.hpp>
#include <span>

namespace pyrank::utility {

/// The probability of a small tie, by dynamic programming over the subsets that are already placed.
class TieEnumerator {
 public:
  static constexpr std::size_t max_size = 5;

  void evaluate(std::span<const double> ratios) {
    size_ = ratios.size();
    const unsigned all = (1U << size_) - 1;
    Subsets totals;
    totals[all] = 1;
    suffixes_[all] = 1;
    for (unsigned placed = all; placed-- > 0;) {
      const unsigned next = std::countr_one(placed);
      totals[placed] = totals[placed | 1U << next] + ratios[next];
      inverse_totals_[placed] = 1 / totals[placed];
      double sum = 0;
      for (unsigned rest = all & ~placed; rest != 0; rest &= rest - 1)
        sum += ratios[std::countr_zero(rest)] * suffixes_[placed | (rest & -rest)];
      suffixes_[placed] = sum * inverse_totals_[placed];
    }
  }

  /// The log probability of the last `evaluate(ratios)`.
  [[nodiscard]] double compute_log_probability(std::span<const double> /*ratios*/) const {
    return std::log(suffixes_[0]);
  }

  /// The derivatives of the log probability by the logs of `ratios`, which it overwrites.
  void compute_derivatives(std::span<double> ratios) const {
    const unsigned all = (1U << size_) - 1;
    Subsets prefixes;
    std::fill_n(prefixes.begin(), all + 1, 0.0);
    prefixes[0] = 1 / suffixes_[0];
    std::array<double, max_size> expected_wins{};
    for (unsigned placed = 0; placed < all; ++placed)
      for (unsigned rest = all & ~placed; rest != 0; rest &= rest - 1) {
        const int member = std::countr_zero(rest);
        const double flow = prefixes[placed] * inverse_totals_[placed] * ratios[member];
        prefixes[placed | (rest & -rest)] += flow;
        expected_wins[member] += flow * suffixes_[placed];
      }
    for (std::size_t member = 0; member < size_; ++member)
      ratios[member] = 1 - expected_wins[member];
  }

 private:
  using Subsets = std::array<double, std::size_t{1} << max_size>;

  std::size_t size_ = 0;
  Subsets inverse_totals_{};
  Subsets suffixes_{};  ///< The probability that the unplaced members come next.
};

/// The probability of a tie of any size, with the interface of `TieEnumerator`.
class TieIntegrator {
 public:
  void evaluate(std::span<const double> ratios) {
    locate_mode(ratios);
    elasticities_.resize(ratios.size());
    evaluate_integrand(ratios);
    sum_ = std::accumulate(integrand_.begin(), integrand_.end(), 0.0);
  }

  [[nodiscard]] double compute_log_probability(std::span<const double> ratios) const {
    double log_probability = std::log(sum_ * log_step_ * mode_) - mode_;
    for (const double ratio : ratios) log_probability += std::log(-std::expm1(-ratio * mode_));
    return log_probability;
  }

  void compute_derivatives(std::span<double> ratios) const {
    using NodeVector = Eigen::Map<const Eigen::Matrix<double, node_count, 1>>;
    for (std::size_t index = 0; index < ratios.size(); ++index)
      ratios[index] =
          NodeVector(integrand_.data()).dot(NodeVector(elasticities_[index].data())) / sum_;
  }

 private:
  static constexpr int node_count = 32;
  static constexpr int mode_node = 19;
  static constexpr double step_in_standard_deviations = 0.55;
  using Nodes = std::array<double, node_count>;

  /// Newton's method on t − 1 − Σ y / (e^y − 1), where y = ratio × t, with a cubic series for e^y.
  void locate_mode(std::span<const double> ratios) {
    constexpr int max_iterations = 50;
    constexpr double tolerance = 0.01;
    constexpr double max_argument = 1e6;
    mode_ = 1;
    double slope = 1;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      double residual = mode_ - 1;
      slope = 1;
      for (const double ratio : ratios) {
        const double y = std::min(ratio * mode_, max_argument);
        const double term = 1 / (1 + y * (1.0 / 2 + y * (1.0 / 6 + y / 24)));
        residual -= term;
        slope += y / mode_ * term * term * (1.0 / 2 + y * (1.0 / 3 + y / 8));
      }
      mode_ -= residual / slope;
      if (std::abs(residual / slope) < tolerance * mode_) break;
    }
    log_step_ = step_in_standard_deviations / std::sqrt(mode_ * slope);
  }

  /// The integrand is scaled to 1 at the mode.
  PYRANK_TARGET_CLONES void evaluate_integrand(std::span<const double> ratios) {
    constexpr double max_series_argument = 1e-3;
    const double mode = mode_;
    const double log_step = log_step_;
    Nodes times;
    Nodes integrand;
    for (int node = 0; node < node_count; ++node) {
      const double growth = approximate_exp((node - mode_node) * log_step);
      times[node] = mode * growth;
      integrand[node] = growth * approximate_exp(mode - times[node]);
    }
    for (std::size_t index = 0; index < ratios.size(); ++index) {
      const double ratio = ratios[index];
      Nodes factors;
      Nodes elasticities;
      for (int node = 0; node < node_count; ++node) {
        const double y = ratio * times[node];
        const double survival = approximate_exp(-y);
        const double series = y * (1 - y * (1.0 / 2 - y * (1.0 / 6)));
        factors[node] = y < max_series_argument ? series : 1 - survival;
        elasticities[node] = y * survival / factors[node];
      }
      const double scale = 1 / factors[mode_node];
      for (int node = 0; node < node_count; ++node) integrand[node] *= factors[node] * scale;
      elasticities_[index] = elasticities;
    }
    integrand_ = integrand;
  }

  double mode_ = 1;
  double log_step_ = 1;
  double sum_ = 1;
  Nodes integrand_{};
  std::vector<Nodes> elasticities_;
};

}  // namespace pyrank::utility
