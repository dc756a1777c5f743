#include <doctest/doctest.h>

#include <map>
#include <pyrank/core/control.hpp>
#include <pyrank/core/random.hpp>
#include <pyrank/core/types.hpp>
#include <stdexcept>

using namespace pyrank;

namespace {

template <class Sample>
void check_moments(Sample sample, double expected_mean, double expected_variance) {
  constexpr int sample_count = 100000;
  const Eigen::ArrayXd values = Eigen::ArrayXd::NullaryExpr(sample_count, sample);
  const double standard_error = std::sqrt(expected_variance / sample_count);
  const double variance = (values - expected_mean).square().mean();
  CHECK(std::abs(values.mean() - expected_mean) < 4 * standard_error);
  CHECK(variance / expected_variance == doctest::Approx(1).epsilon(0.03));
}

}  // namespace

TEST_CASE("Rng distributions have the expected mean and variance") {
  Rng rng(1);
  check_moments([&] { return rng.uniform(); }, 0.5, 1.0 / 12);
  check_moments([&] { return rng.exponential(); }, 1, 1);
  check_moments([&] { return rng.normal(); }, 0, 1);
  check_moments([&] { return rng.gamma(0.5); }, 0.5, 0.5);
  check_moments([&] { return rng.gamma(7); }, 7, 7);
}

TEST_CASE("Rng::shuffle is uniform over the first call of each stream") {
  constexpr int permutation_count = 6;
  constexpr int expected_count = 10000;
  std::map<Order, int> counts;
  for (int stream = 0; stream < permutation_count * expected_count; ++stream) {
    Order order = make_identity_order(3);
    Rng(0, stream).shuffle(order);
    ++counts[order];
  }
  CHECK(counts.size() == permutation_count);
  for (const auto& [order, count] : counts) CHECK(std::abs(count - expected_count) < 400);
}

TEST_CASE("Control::parallel_for stops every thread when poll throws") {
  Control control(no_timeout, [] { throw std::runtime_error("cancelled by poll"); });
  const auto run_until_cancelled = [&](int /*task_index*/) {
    while (true) control.check_cancelled();
  };
  CHECK_THROWS_AS(control.parallel_for(4, 2, run_until_cancelled), std::runtime_error);
}
