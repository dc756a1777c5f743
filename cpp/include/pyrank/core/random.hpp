// xoshiro256++ (Blackman and Vigna) and the few distributions that the engine needs.
// The standard library's distributions differ between platforms, so seeds would not be portable.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <utility>

namespace pyrank {

class Rng {
 public:
  /// Each (seed, stream) is an independent generator: use one stream for each chain or replicate.
  explicit Rng(std::uint64_t seed, std::uint64_t stream = 0) {
    seed = mix_bits(mix_bits(seed) + stream);
    for (auto& word : state_) word = mix_bits(seed += 0x9E3779B97F4A7C15U);
  }

  std::uint64_t next_bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a, carry = b << 17U;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= carry;
    d = std::rotl(d, 45);
    return result;
  }

  /// In (0, 1), ends excluded.
  double uniform() { return (static_cast<double>(next_bits() >> 12U) + 0.5) * 0x1p-52; }

  /// In 0 … end − 1, with a relative bias below end / 2³².
  int uniform_int(int end) {
    return static_cast<int>((next_bits() >> 32U) * static_cast<unsigned>(end) >> 32U);
  }

  double exponential() { return -std::log(uniform()); }

  /// Marsaglia's polar method.
  double normal() {
    while (true) {
      const double x = 2 * uniform() - 1, y = 2 * uniform() - 1, square = x * x + y * y;
      if (square < 1) return x * std::sqrt(-2 * std::log(square) / square);
    }
  }

  /// Marsaglia and Tsang's method, with unit scale.
  double gamma(double shape) {
    if (shape < 1) {
      const double boost = std::pow(uniform(), 1 / shape);
      return boost * gamma(shape + 1);
    }
    const double d = shape - 1.0 / 3;
    while (true) {
      const double x = normal(), root = 1 + x / std::sqrt(9 * d), v = root * root * root;
      if (v > 0 && -exponential() < x * x / 2 + d * (1 - v + std::log(v))) return d * v;
    }
  }

  /// The Metropolis test. A NaN `log_ratio` is rejected.
  bool accept(double log_ratio) { return log_ratio >= 0 || -exponential() < log_ratio; }

  template <class Sequence>
  void shuffle(Sequence&& sequence) {
    for (int i = static_cast<int>(std::size(sequence)); i > 1; --i)
      std::swap(sequence[i - 1], sequence[uniform_int(i)]);
  }

  /// SplitMix64's finaliser.
  static std::uint64_t mix_bits(std::uint64_t z) {
    z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
    return z ^ z >> 31U;
  }

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace pyrank
