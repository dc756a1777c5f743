#pragma once

#include <array>
#include <cmath>
#include <pyrank/core/random.hpp>

namespace pyrank {

/// Normal variates by Marsaglia and Tsang's ziggurat, for samplers that draw one for each
/// observation. It is several times faster than `Rng::normal`, which needs no table.
class NormalSampler {
 public:
  NormalSampler() {
    edges_[0] = layer_area / compute_density(tail_start);
    edges_[1] = tail_start;
    for (int layer = 2; layer < layer_count; ++layer) {
      const double previous = edges_[layer - 1];
      edges_[layer] = std::sqrt(-2 * std::log(layer_area / previous + compute_density(previous)));
    }
  }

  double sample(Rng& rng) const {
    while (true) {
      const std::uint64_t bits = rng.next_bits();
      const std::uint64_t layer = bits % layer_count;
      const double x =
          static_cast<double>(static_cast<std::int64_t>(bits) >> 11U) * 0x1p-52 * edges_[layer];
      if (std::abs(x) < edges_[layer + 1]) return x;
      if (layer == 0) return std::copysign(sample_tail(tail_start, rng), x);
      const double bottom = compute_density(edges_[layer]);
      const double top = compute_density(edges_[layer + 1]);
      if (bottom + rng.uniform() * (top - bottom) < compute_density(x)) return x;
    }
  }

  /// A standard normal variate, given that it exceeds `minimum`.
  double sample_above(double minimum, Rng& rng) const {
    if (minimum > max_rejection_minimum) return sample_tail(minimum, rng);
    while (true) {
      const double x = minimum > 0 ? std::abs(sample(rng)) : sample(rng);
      if (!(x <= minimum)) return x;
    }
  }

  /// Marsaglia and Tsang's method with its squeeze test, for a `shape` of at least 1.
  double sample_gamma(double shape, Rng& rng) const {
    constexpr double squeeze = 0.0331;
    const double mode = shape - 1.0 / 3;
    const double slope = 1 / std::sqrt(9 * mode);
    while (true) {
      const double x = sample(rng);
      const double root = 1 + slope * x;
      const double cube = root * root * root;
      if (cube <= 0) continue;
      const double uniform = rng.uniform();
      if (uniform < 1 - squeeze * (x * x) * (x * x) ||
          std::log(uniform) < x * x / 2 + mode * (1 - cube + std::log(cube)))
        return mode * cube;
    }
  }

 private:
  static constexpr int layer_count = 256;
  static constexpr double tail_start = 3.6541528853610088;
  static constexpr double layer_area = 4.92867323399e-3;
  static constexpr double max_rejection_minimum = 0.4;

  static double compute_density(double x) { return std::exp(-x * x / 2); }

  /// Robert's rejection from an exponential distribution.
  static double sample_tail(double minimum, Rng& rng) {
    const double rate = (minimum + std::sqrt(minimum * minimum + 4)) / 2;
    while (true) {
      const double x = minimum + rng.exponential() / rate;
      const double penalty = (x - rate) * (x - rate) / 2;
      const double uniform = rng.uniform();
      if (uniform < 1 - penalty || !(uniform >= std::exp(-penalty))) return x;
    }
  }

  std::array<double, layer_count + 1> edges_{};
};

}  // namespace pyrank
