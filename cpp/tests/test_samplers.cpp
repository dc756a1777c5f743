// The posterior samplers of both model families.
#include <doctest/doctest.h>

#include <map>
#include <pyrank/data/ballots.hpp>
#include <pyrank/mallows/sampler/sampler.hpp>
#include <pyrank/utility/ordinal/sampler.hpp>
#include <pyrank/utility/scores/sampler.hpp>
#include <pyrank/utility/thurstone.hpp>

using namespace pyrank;

namespace pyrank::mallows {

TEST_CASE_TEMPLATE("mallows::Sampler draws are invariant to the thread count", LikelihoodType,
                   SharedLikelihood, HierarchicalLikelihood) {
  const double missing = NAN;
  const Matrix ranks{
      {1, 2, 3, 4, 5}, {1, 2, 2, 2, 5}, {missing, 2, 1, missing, 3}, {2, 1, 3, 3, 5}};
  const Eigen::Vector4d counts(20, 1, 2, 20);
  Table<bool> in_group = Table<bool>::Zero(4, 5);
  in_group(0, 1) = true;
  in_group(1, 2) = true;
  in_group(2, 4) = true;
  BallotIndices indices;
  Prior prior{.scale = {2, 1, 2}, .bounds = make_widest_bounds(), .effect_scales = {0, 0}};
  if (std::is_same_v<LikelihoodType, HierarchicalLikelihood>) {
    // The last judge has no ballot.
    indices = {.contexts = {0, 1, 0, 1}, .judges = {0, 0, 1, 2}, .bias_groups = {0, 1, 1, 2}};
    prior.effect_scales = {0.5, 0.5};
  }
  for (const auto method : {NormalizerMethod::Tabulated, NormalizerMethod::Simulated}) {
    const auto sample_draws = [&](int thread_count) {
      Control control;
      const SamplerConfig config{
          .chain_count = 2, .thread_count = thread_count, .normalizer_method = method};
      Sampler<LikelihoodType> sampler(ranks, in_group, counts, indices, prior, config, control);
      return sampler.run({.draw_count = 50, .thinning = 1}, control).parameters;
    };
    CHECK((sample_draws(1) == sample_draws(2)));
  }
}

TEST_CASE("TieImputation swap energies sum to the change in its statistics") {
  constexpr int item_count = 9;
  constexpr int judge_count = 12;
  const Params params(0.3, 0.2, 0.7);
  Control control;
  Rng rng(0);
  Matrix scores(judge_count, item_count);
  Table<bool> in_group(judge_count, item_count);
  for (int judge = 0; judge < judge_count; ++judge)
    for (int item = 0; item < item_count; ++item) {
      // Short and long ties, with few and many in-group items.
      scores(judge, item) = rng.uniform_int(8) == 0 ? NAN : std::min(rng.uniform_int(2 + judge), 3);
      in_group(judge, item) = rng.uniform_int(4) <= judge % 3;
    }
  const Matrix ranks = compute_competition_ranks(scores, control);
  const SufficientStatistics data(
      deduplicate_ballots(ranks, in_group, Vector::Ones(judge_count), {}, control), item_count,
      /*is_beta_zero=*/false, control);
  TieImputation ties(data);
  Permutation latent_order(make_identity_order(item_count));
  ties.set_order(latent_order);
  for (int move = 0; move < 200; ++move) {
    const double old_energy = params.dot(ties.update_votes(latent_order, params, rng));
    const int item = rng.uniform_int(item_count);
    const int old_position = latent_order.positions[item];
    const int new_position = rng.uniform_int(item_count);
    const int direction = new_position > old_position ? 1 : -1;
    double energy_change = 0;
    const auto swap_energy = ties.make_swap_energy_function(item, direction, params);
    for (int position = old_position; position != new_position; position += direction)
      energy_change += swap_energy(latent_order.order[position + direction]);
    latent_order.move_item(item, new_position);
    data.for_each_crossed_item(latent_order, item, old_position,
                               [&](int other_item, int swap_direction) {
                                 ties.apply_swap(item, other_item, swap_direction);
                               });
    const double new_energy = params.dot(ties.compute_statistics(latent_order));
    CHECK(new_energy - old_energy == doctest::Approx(energy_change));
  }
}

TEST_CASE("propose_interleaving samples by energy and reports the energy change") {
  constexpr int item_count = 5;
  constexpr int draw_count = 20'000;
  Control control;
  Rng rng(0);
  const Matrix ranks{{1, 2, 3, 4, 5}, {3, 1, 5, 2, 4}};
  const SufficientStatistics data(
      deduplicate_ballots(ranks, Table<bool>::Zero(2, item_count), Vector::Ones(2), {}, control),
      item_count, /*is_beta_zero=*/false, control);
  const Params params(0.2, 0.1, 0);
  const auto compute_energy = [&](const Order& order) {
    return params.dot(data.compute_statistics(invert_permutation(order)));
  };
  const Order initial_order{4, 0, 1, 3, 2};
  const std::vector<bool> is_inside{true, false, true, false, false};
  std::map<Order, double> frequencies;
  for (int draw = 0; draw < draw_count; ++draw) {
    const auto [order, energy_change] =
        propose_interleaving(initial_order, is_inside, data, params, rng);
    if (!frequencies.contains(order))
      CHECK(energy_change ==
            doctest::Approx(compute_energy(order) - compute_energy(initial_order)));
    ++frequencies[order];
  }
  CHECK(frequencies.size() == 10);
  double total_weight = 0;
  for (const auto& [order, count] : frequencies) total_weight += std::exp(-compute_energy(order));
  for (const auto& [order, count] : frequencies)
    CHECK(std::abs(count / draw_count - std::exp(-compute_energy(order)) / total_weight) < 0.01);
}

}  // namespace pyrank::mallows

TEST_CASE("approximate_exp and approximate_log match the standard library") {
  for (const double x : {0.0, 1e-9, -0.3466, 0.3466, 1.0, -7.7, 36.0, -300.0, 700.0, -700.0}) {
    CHECK(std::abs(approximate_exp(x) / std::exp(x) - 1) < 1e-12);
    CHECK(std::abs(approximate_log(std::exp(x)) - x) < 1e-12);
  }
  CHECK(approximate_exp(1e6) == approximate_exp(max_exponent));
  CHECK(approximate_exp(-1e6) == approximate_exp(-max_exponent));
}

TEST_CASE("NormalSampler matches the normal, truncated normal and gamma survival functions") {
  const auto check_exceedance = [](auto sample, double threshold, double probability) {
    constexpr int draw_count = 100'000;
    int exceedance_count = 0;
    for (int draw = 0; draw < draw_count; ++draw) exceedance_count += sample() > threshold;
    const double expected = draw_count * probability;
    CHECK(std::abs(exceedance_count - expected) < 4 * std::sqrt(expected * (1 - probability)));
  };
  const auto compute_survival = [](double x) { return std::erfc(x / std::numbers::sqrt2) / 2; };
  const NormalSampler normal;
  Rng rng(0);
  for (const double threshold : {-3.0, -0.1, 1.0, 3.66})
    check_exceedance([&] { return normal.sample(rng); }, threshold, compute_survival(threshold));
  for (const double minimum : {-1.0, 0.5, 1.5, 8.0})
    check_exceedance([&] { return normal.sample_above(minimum, rng); }, minimum + 0.3,
                     compute_survival(minimum + 0.3) / compute_survival(minimum));
  check_exceedance([&] { return normal.sample_gamma(1, rng); }, 0.2, std::exp(-0.2));
  check_exceedance([&] { return normal.sample_gamma(2, rng); }, 3, 4 * std::exp(-3));
}

TEST_CASE("BucketSorter matches a stable sort, with ties and outliers") {
  Rng rng(0);
  BucketSorter sorter;
  for (const int size : {0, 1, 300, 7})
    for (const double outlier : {0.0, 1e9, -1e308}) {
      std::vector<double> values(size);
      for (double& value : values) value = rng.uniform_int(50) / 7.0;
      if (size > 0) values[size / 2] = outlier;
      Order expected = make_identity_order(size);
      std::ranges::stable_sort(expected, {}, [&](int index) { return values[index]; });
      CHECK(std::ranges::equal(sorter.sort(values), expected, {}, &BucketSorter::Element::index));
    }
}

namespace pyrank::utility {
namespace {

constexpr BiasPrior bias_prior{2, -5, 5, 0.5};

/// A ladder: row `r` has `row_size` consecutive items from item `r`, with tied values, 2 bias
/// units and 2 covariates.
Entries make_ladder_entries(int row_size) {
  constexpr int row_count = 8;
  const int entry_count = row_count * row_size;
  Entries entries{.item_count = row_count + row_size - 1,
                  .bias_unit_count = 2,
                  .offsets = Indices::LinSpaced(row_count + 1, 0, entry_count),
                  .items = Indices(entry_count),
                  .bias_units = Indices(entry_count),
                  .values = Vector(entry_count)};
  Rng rng(0);
  for (int entry = 0; entry < entry_count; ++entry) {
    const int row = entry / row_size;
    entries.items[entry] = row + entry % row_size;
    entries.bias_units[entry] = entry % 3 == 0 ? row % 2 : no_index;
    entries.values[entry] = rng.uniform_int(3) - 1;
  }
  entries.covariates = Matrix::NullaryExpr(3, 2, [&] { return rng.normal(); });
  entries.covariate_rows =
      Indices::NullaryExpr(entry_count, [&] { return rng.uniform_int(4) - 1; });
  return entries;
}

/// Pairs, partial orders and top lists.
std::vector<OrdinalData> make_ordinal_cases() {
  const Vector counts = Vector::LinSpaced(8, 1, 8);
  const Indices judges{{0, 0, 1, 1, 2, 2, no_index, no_index}};
  return {{make_ladder_entries(2), counts, true, false, /*reliability_units=*/judges},
          {make_ladder_entries(3), counts, false, false},
          {make_ladder_entries(3), counts, false, true}};
}

}  // namespace

TEST_CASE("the gradient of Reparameterization matches finite differences") {
  constexpr double step_size = 1e-5;
  Control control;
  Rng rng(0);
  for (const OrdinalData& data : make_ordinal_cases()) {
    const OrdinalModel model(data, {2, 1, bias_prior}, control);
    CHECK((model.get_mode_count() > 1) != data.is_top_list);
    const Reparameterization coordinates =
        make_reparameterization(model, find_posterior_mode(model, control), 1, control);
    const auto compute_log_posterior = [&](const Vector& position) {
      const State state = coordinates.compute_state(position);
      return model.compute_log_likelihood(state.coefficients) +
             coordinates.compute_log_prior(state);
    };
    Vector position(coordinates.get_dimension());
    for (double& value : position) value = rng.normal();
    const Vector gradient = coordinates.compute_state(position).gradient;
    for (int axis = 0; axis < position.size(); ++axis) {
      const Vector step = step_size * Vector::Unit(position.size(), axis);
      const double change =
          compute_log_posterior(position + step) - compute_log_posterior(position - step);
      // The tolerance allows for the quadrature error of the ties.
      CHECK(gradient[axis] == doctest::Approx(change / (2 * step_size)).epsilon(2e-3));
    }
  }
}

TEST_CASE("OrdinalSampler draws are invariant to the thread count") {
  for (const OrdinalData& data : make_ordinal_cases()) {
    const auto sample_draws = [&](int thread_count) {
      Control control;
      const OrdinalModel model(data, {2, 1, bias_prior}, control);
      OrdinalSampler sampler(model, {2, 0, thread_count}, control);
      return sampler.run({.draw_count = 10, .thinning = 2}, control).parameters;
    };
    CHECK((sample_draws(1) == sample_draws(2)));
  }
}

TEST_CASE("ScoreSampler draws are invariant to the thread count") {
  ScoreData data{make_ladder_entries(3), {}, Indices::LinSpaced(24, 0, 2)};
  data.censoring = data.entries.values.cast<int>();
  data.entries.items.tail(3).array() += 2;  // a second component
  data.entries.item_count += 3;             // the last item has no score
  data.entries.values[4] = 30;              // an outlier
  for (const double scale_spread_scale : {0.0, 0.3}) {
    const ScoreModel model(data, {2, 1.5, 0.5, scale_spread_scale, 1, 0.25, 0.1, bias_prior});
    const auto sample_draws = [&](int thread_count) {
      Control control;
      ScoreSampler sampler(model, {2, 0, thread_count}, /*records_judges=*/true);
      return sampler.run({.draw_count = 20, .thinning = 2}, control).parameters;
    };
    CHECK((sample_draws(1) == sample_draws(2)));
  }
}

TEST_CASE("sample_thurstone draws are invariant to the thread count") {
  // The second ballot has a tie, the third is empty, and no ballot has the last item.
  const ThurstoneData data{.item_count = 4,
                           .bias_unit_count = 2,
                           .offsets = Indices{{0, 3, 6, 6}},
                           .items = Indices{{0, 1, 2, 1, 0, 2}},
                           .bias_units = Indices{{0, no_index, no_index, 1, no_index, no_index}},
                           .initial_scores = Vector{{1, 0, -1, 0.5, 0.5, -1}},
                           .scales = Vector{{1, 0.5, 1}}};
  const auto sample_draws = [&](int thread_count) {
    Control control;
    return sample_thurstone(data, {2, 0, thread_count}, {20, 1}, control).coefficients;
  };
  CHECK((sample_draws(1) == sample_draws(2)));
}

}  // namespace pyrank::utility
