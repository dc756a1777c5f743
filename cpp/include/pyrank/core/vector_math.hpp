// Branch-free exp and log, accurate to about 1e-13, for loops that the compiler vectorizes. Eigen
// fixes its vector width at compile time, and the standard library's functions are scalar.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>
#include <pyrank/core/types.hpp>

namespace pyrank {

using Array = Eigen::ArrayXd;

/// `approximate_exp` clamps its argument to ± this value.
inline constexpr double max_exponent = 700;

/// A power of two times a Taylor series in the remainder.
inline double approximate_exp(double x) {
  constexpr double rounding_shift = 0x1.8p52;  // adding it leaves an integer in the lowest bits
  x = x > max_exponent ? max_exponent : x;
  x = x < -max_exponent ? -max_exponent : x;
  const double shifted = x * std::numbers::log2e + rounding_shift;
  const double remainder = x - (shifted - rounding_shift) * std::numbers::ln2;
  double series = 1;
  for (int degree = 11; degree > 0; --degree) series = 1 + series * (remainder * (1.0 / degree));
  return series * std::bit_cast<double>((1023 + std::bit_cast<std::uint64_t>(shifted)) << 52U);
}

/// For a positive normal number: its binary exponent, plus the atanh series of its mantissa.
inline double approximate_log(double x) {
  constexpr auto offset =
      std::bit_cast<std::uint64_t>(1.0) - std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const auto bits = std::bit_cast<std::uint64_t>(x);
  const std::uint64_t biased_exponent = (bits + offset) >> 52U;
  const auto mantissa = std::bit_cast<double>(bits - ((biased_exponent - 1023) << 52U));
  const double exponent =
      std::bit_cast<double>(biased_exponent | std::bit_cast<std::uint64_t>(0x1p52)) -
      (0x1p52 + 1023);
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int degree = 15; degree > 0; degree -= 2) series = series * (ratio * ratio) + 1.0 / degree;
  return exponent * std::numbers::ln2 + 2 * ratio * series;
}

/// Replaces each element `x` by `function(x)`.
template <class Function>
PYRANK_TARGET_CLONES void transform_in_place(Array& values, Function function) {
  double* data = values.data();
  for (Eigen::Index index = 0, size = values.size(); index < size; ++index)
    data[index] = function(data[index]);
}

/// The sum of `term(0)` … `term(count − 1)`. Each vector width adds them in the same order.
template <class Term>
PYRANK_TARGET_CLONES double sum_terms(Eigen::Index count, Term term) {
  constexpr Eigen::Index block_size = 256;
  Eigen::Array<double, block_size, 1> block;
  double sum = 0;
  for (Eigen::Index first = 0; first < count; first += block_size) {
    const Eigen::Index size = std::min(block_size, count - first);
    double* data = block.data();
    for (Eigen::Index index = 0; index < size; ++index) data[index] = term(first + index);
    sum += block.head(size).sum();
  }
  return sum;
}

}  // namespace pyrank
