#include <doctest/doctest.h>

#include <map>
#include <pyrank/mallows/approximation/chebyshev_table.hpp>
#include <pyrank/mallows/distribution/normalizer.hpp>
#include <pyrank/mallows/distribution/vote_sampler.hpp>

using namespace pyrank;
using namespace pyrank::mallows;

namespace {

/// Each vote's unnormalized weight, directly from the pairwise odds.
std::map<Order, double> enumerate_weights(const RankPattern& pattern, const Params& params) {
  std::map<Order, double> weights;
  Order vote = make_identity_order(static_cast<int>(pattern.size()));
  do {
    double energy = 0;
    for (std::size_t earlier = 0; earlier < vote.size(); ++earlier)
      for (std::size_t later = earlier + 1; later < vote.size(); ++later) {
        const RankedItem front = pattern[vote[earlier]];
        const RankedItem back = pattern[vote[later]];
        if (back.rank < front.rank)
          energy +=
              params.dot(Params(1, front.rank - back.rank - 1, back.in_group - front.in_group));
      }
    weights[vote] = std::exp(-energy);
  } while (std::ranges::next_permutation(vote).found);
  return weights;
}

double sum_weights(const std::map<Order, double>& weights) {
  double sum = 0;
  for (const auto& [vote, weight] : weights) sum += weight;
  return sum;
}

double run_pruned_dp(const RankPattern& pattern, const Params& params) {
  Control control;
  return PrunedSubsetDp(pattern, params).compute_log_normalizer(control).value();
}

const RankPattern gapped_pattern{{0, 0}, {1, 1}, {4, 0}, {5, 0}, {7, 1}};

}  // namespace

TEST_CASE("classify_normalizer returns the most specific form") {
  const RankPattern unbiased = make_rank_pattern(4);
  const RankPattern biased = make_rank_pattern(4, {1});
  CHECK((classify_normalizer(unbiased, Params(1, 0, 1)) == NormalizerForm::Closed));
  CHECK((classify_normalizer(gapped_pattern, Params(1, 0, 0)) == NormalizerForm::Closed));
  CHECK((classify_normalizer(make_rank_pattern(1), Params(1, 1, 1)) == NormalizerForm::Closed));
  CHECK((classify_normalizer(unbiased, Params(1, 1, 1)) == NormalizerForm::Extrapolable));
  CHECK((classify_normalizer(biased, Params(1, 1, 0)) == NormalizerForm::Extrapolable));
  CHECK((classify_normalizer(biased, Params(1, 0, 1)) == NormalizerForm::General));
  CHECK((classify_normalizer(gapped_pattern, Params(1, 1, 0)) == NormalizerForm::General));
}

TEST_CASE("both subset dynamic programs match enumeration") {
  for (const Params& params : {Params(0.4, 0.1, 0.7), Params(0.1, 0.8, -2), Params(2, 0, 5)}) {
    const double expected = std::log(sum_weights(enumerate_weights(gapped_pattern, params)));
    CHECK(run_pruned_dp(gapped_pattern, params) == doctest::Approx(expected).epsilon(1e-9));
    CHECK(ExactSubsetDp().compute_log_normalizer(gapped_pattern, params) ==
          doctest::Approx(expected).epsilon(1e-9));
  }
}

TEST_CASE("simulate_log_normalizer matches enumeration") {
  Control control;
  const Params params(0.4, 0.1, 0.7);
  const double expected = std::log(sum_weights(enumerate_weights(gapped_pattern, params)));
  CHECK(std::abs(simulate_log_normalizer(gapped_pattern, params, control) - expected) < 0.01);
}

TEST_CASE("BatchedSubsetDp matches PrunedSubsetDp when the lanes have different modal votes") {
  constexpr int column_count = 11;
  Control control;
  Rng rng(0);
  ParamsBatch batch =
      ParamsBatch::NullaryExpr(parameter_count, column_count, [&] { return rng.exponential(); });
  batch.row(Gamma) = ValueBatch::LinSpaced(column_count, -100, 100);
  const RankPattern pattern = make_rank_pattern(8, {1, 4, 6, 7});
  const ValueBatch actual = BatchedSubsetDp().compute_log_normalizers(pattern, batch, control);
  for (int column = 0; column < column_count; ++column)
    CHECK(actual[column] == doctest::Approx(run_pruned_dp(pattern, batch.col(column))));
}

TEST_CASE("extrapolate_log_normalizers matches PrunedSubsetDp on a long pattern") {
  constexpr int item_count = 26;
  constexpr int depth = 16;
  Control control;
  for (const Params& params : {Params(0.8, 0.03, 0), Params(0, 0.15, 0), Params(1, 0.2, 0)}) {
    const double expected = run_pruned_dp(make_rank_pattern(item_count), params);
    const double actual = extrapolate_log_normalizers(item_count, params, depth, control)[0];
    CHECK(std::abs(actual - expected) < item_count * (params[Alpha] == 0 ? 1e-5 : 1e-6));
  }
}

TEST_CASE("ChebyshevTable stays within its tolerance") {
  Control control;
  Rng rng(0);
  const ParameterBounds bounds = make_widest_bounds();
  const RankPattern pattern = make_rank_pattern(6, {1, 4});
  const NormalizerTolerances tolerances{
      .table_tolerance = 1e-3, .extrapolation_depth = 12, .mixing_multiplier = 1};
  ChebyshevTable table(pattern, bounds, tolerances);
  for (int trial = 0; trial < 30; ++trial) {
    const Params params(rng.exponential(), rng.exponential() / 4, rng.normal());
    const double expected = ExactSubsetDp().compute_log_normalizer(pattern, params);
    CHECK(std::abs(table.interpolate_log_normalizer(params, control) - expected) < 1e-3);
  }
}

TEST_CASE("VoteBatch passes a chi-square test of its model and fails that of a perturbed model") {
  constexpr int vote_count = 40000;
  constexpr double critical_value = 175;  // the 99.9% point on 119 degrees of freedom
  const Params params(0.4, 0.1, 0.7);
  std::vector<Order> votes(vote_count, make_identity_order(5));
  VoteBatch batch;
  Rng rng(0);
  batch.reset(params);
  for (Order& vote : votes) batch.add_vote(gapped_pattern, vote);
  batch.resample_votes(rng, warmup_mixing);
  std::map<Order, int> frequencies;
  for (const Order& vote : votes) ++frequencies[vote];
  const auto compute_chi_square = [&](const Params& tested_params) {
    const auto weights = enumerate_weights(gapped_pattern, tested_params);
    const double scale = vote_count / sum_weights(weights);
    double sum = 0;
    for (const auto& [vote, weight] : weights)
      sum += std::pow(frequencies[vote] - scale * weight, 2) / (scale * weight);
    return sum;
  };
  CHECK(compute_chi_square(params) < critical_value);
  CHECK(compute_chi_square(params + Params(0.05, 0, 0)) > critical_value);
}

TEST_CASE("RepeatedInsertionSampler has the expected mean inversion count at every length") {
  constexpr int vote_count = 2000;
  Rng rng(0);
  for (const int item_count : {2, 16, 17, 32, 33}) {
    const RepeatedInsertionSampler sampler(item_count, 0.3);
    const Eigen::ArrayXd inversion_counts = Eigen::ArrayXd::NullaryExpr(vote_count, [&] {
      Order vote(item_count);
      sampler.sample_vote(vote, rng);
      return compute_vote_statistics(make_rank_pattern(item_count), vote)[Alpha];
    });
    const double mean = inversion_counts.mean();
    const double standard_error = std::sqrt((inversion_counts - mean).square().mean() / vote_count);
    const double expected = (compute_closed_form_log_normalizer(item_count, 0.2999) -
                             compute_closed_form_log_normalizer(item_count, 0.3001)) /
                            0.0002;
    CHECK(std::abs(mean - expected) < 4 * standard_error);
  }
}

TEST_CASE("count_inversions matches a direct count on both sides of the word size") {
  Rng rng(0);
  for (const int item_count : {1, 64, 65, 200}) {
    Order vote = make_identity_order(item_count);
    rng.shuffle(vote);
    int expected = 0;
    for (int earlier = 0; earlier < item_count; ++earlier)
      for (int later = earlier + 1; later < item_count; ++later)
        if (vote[earlier] > vote[later]) ++expected;
    CHECK(count_inversions(vote) == expected);
  }
}
