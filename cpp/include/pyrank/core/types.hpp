// The conventions of the whole engine. Items are 0 … m − 1, and position 0 is best.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

// Compiles a function's plain loops for several vector widths, and picks one at run time. A build
// for a given processor needs no clones, and could not inline its other code into them.
// GCC 11 cannot dispatch on these architecture levels, so it builds the default target alone.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12 && \
    !defined(__SANITIZE_ADDRESS__) && !defined(__AVX2__)
#define PYRANK_TARGET_CLONES \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PYRANK_TARGET_CLONES
#endif

namespace pyrank {

/// Row-major, as in NumPy, so that a ballot or a draw is contiguous.
template <class T>
using Table = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using TableView = Eigen::Ref<const Table<T>>;
using Matrix = Table<double>;
using Vector = Eigen::VectorXd;

using Order = std::vector<int>;      ///< The item at each position.
using Positions = std::vector<int>;  ///< The 0-based position of each item.

inline Order make_identity_order(int item_count) {
  Order order(item_count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Converts an `Order` to `Positions`, or the reverse.
inline std::vector<int> invert_permutation(const std::vector<int>& permutation) {
  std::vector<int> result(permutation.size());
  for (int i = 0; i < std::ssize(permutation); ++i) result[permutation[i]] = i;
  return result;
}

/// Items by increasing `key(item)`. Equal keys keep their index order.
template <class Key>
Order argsort_by_key(int item_count, Key key) {
  Order order = make_identity_order(item_count);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

/// log(e^a + e^b).
inline double log_add_exp(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// Moves the element at index `from` to index `to`, shifting those between by one.
template <class Sequence>
void move_element(Sequence& sequence, int from, int to) {
  const auto moved = sequence[from];
  for (; from < to; ++from) sequence[from] = sequence[from + 1];
  for (; from > to; --from) sequence[from] = sequence[from - 1];
  sequence[to] = moved;
}

}  // namespace pyrank
