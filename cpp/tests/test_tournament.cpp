#include <doctest/doctest.h>

#include <pyrank/core/random.hpp>
#include <pyrank/tournament/path_counter.hpp>
#include <pyrank/tournament/path_enumerator.hpp>
#include <pyrank/tournament/triads.hpp>

using namespace pyrank;
using namespace pyrank::tournament;

namespace {

/// Each pair has no arc with `tie_probability`, and otherwise an arc in a random direction.
Table<bool> sample_arcs(int item_count, double tie_probability, Rng& rng) {
  Table<bool> arcs = Table<bool>::Zero(item_count, item_count);
  for (int item = 0; item < item_count; ++item) {
    for (int other_item = 0; other_item < item; ++other_item) {
      if (rng.uniform() < tie_probability) continue;
      if (rng.uniform_int(2) == 0)
        arcs(item, other_item) = true;
      else
        arcs(other_item, item) = true;
    }
  }
  return arcs;
}

bool is_path(const Table<bool>& arcs, const Order& order) {
  const auto lacks_arc = [&](int item, int next_item) { return !arcs(item, next_item); };
  return std::ranges::adjacent_find(order, lacks_arc) == order.end();
}

}  // namespace

TEST_CASE("merge_sort_items finds a path in at most m log m comparisons") {
  constexpr int log2_item_count = 8;
  constexpr int item_count = 1 << log2_item_count;
  Rng rng(3);
  const Table<bool> arcs = sample_arcs(item_count, 0, rng);
  int comparison_count = 0;
  const auto beats = [&](int item, int other_item) {
    ++comparison_count;
    return arcs(item, other_item);
  };
  const Order path = merge_sort_items(make_identity_order(item_count), beats);
  CHECK(is_path(arcs, path));
  CHECK(std::ranges::is_permutation(path, make_identity_order(item_count)));
  CHECK(comparison_count <= item_count * log2_item_count);
}

TEST_CASE("PathEnumerator and count_hamiltonian_paths match brute force") {
  Rng rng(4);
  Control control;
  for (int item_count = 1; item_count <= 9; ++item_count) {
    for (const double tie_probability : {0.0, 0.2}) {
      const Table<bool> arcs = sample_arcs(item_count, tie_probability, rng);
      std::uint64_t expected_count = 0;
      Order order = make_identity_order(item_count);
      do {
        if (is_path(arcs, order)) ++expected_count;
      } while (std::ranges::next_permutation(order).found);

      std::uint64_t path_count = 1;
      for (const Digits& digits : count_hamiltonian_paths(arcs, control))
        path_count *= digits.front();
      CHECK(path_count == expected_count);
      CHECK(PathEnumerator(arcs).take_paths(10'000, control).rows() == expected_count);
    }
  }
}

TEST_CASE("A cycle has one path for each item, with single-word and multi-word sets") {
  Control control;
  for (const int item_count : {64, 65}) {
    Table<bool> arcs = Table<bool>::Zero(item_count, item_count);
    for (int item = 0; item < item_count; ++item) arcs(item, (item + 1) % item_count) = true;
    const Digits expected_count{static_cast<std::uint64_t>(item_count)};
    CHECK(count_hamiltonian_paths(arcs, control) == std::vector<Digits>{expected_count});
    const Table<int> paths = PathEnumerator(arcs).take_paths(3, control);
    REQUIRE(paths.rows() == 3);
    for (const auto& path : paths.rowwise()) CHECK(is_path(arcs, {path.begin(), path.end()}));
  }
}

TEST_CASE("find_intransitive_triads returns the number of 3-cycles that the scores imply") {
  constexpr int item_count = 12;
  Rng rng(6);
  const Matrix wins = sample_arcs(item_count, 0, rng).cast<double>();
  const Matrix margins = wins - wins.transpose();
  const Eigen::ArrayXd scores = wins.rowwise().sum();
  const double triple_count = item_count * (item_count - 1) * (item_count - 2) / 6.0;
  const double transitive_count = (scores * (scores - 1)).sum() / 2;
  double triad_count = 0;
  for (int item = 0; item < item_count; ++item)
    triad_count += find_intransitive_triads(margins, item, /*is_strong=*/false).size();
  CHECK(triad_count == triple_count - transitive_count);
}

TEST_CASE("count_hamiltonian_paths throws when cancelled") {
  Rng rng(5);
  Control control(no_timeout, [] { throw Cancelled(); });
  CHECK_THROWS_AS(count_hamiltonian_paths(sample_arcs(24, 0, rng), control), Cancelled);
}
