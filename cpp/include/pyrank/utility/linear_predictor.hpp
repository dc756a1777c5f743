// The latent-utility family. Each item has a utility u, and a judge perceives it as
//
//     η = u[item] + (γ + δ[bias unit]) × [the item is in the judge's group] + covariates · slopes.
//
// A bias unit is a judge or a group of judges; with a shared bias there is no δ. The slopes are
// standard normal in the prior, so the caller scales the covariates. Scores, orders and pairs are
// three likelihoods of η.
#pragma once

#include <limits>
#include <pyrank/core/bucket_sort.hpp>
#include <pyrank/core/vector_math.hpp>
#include <pyrank/mcmc/chain_runner.hpp>
#include <stdexcept>

namespace pyrank::utility {

using Indices = Eigen::VectorXi;

/// Single precision, since a draw has a value for each item and several for each judge.
using Draws = mcmc::BasicDraws<float>;

/// The bias unit of an entry that is outside the judge's group, or the context of one without any.
inline constexpr int no_index = -1;

inline constexpr double impossible = -std::numeric_limits<double>::infinity();

/// Long-form observations, and the indices that define the linear predictor of each entry.
struct Entries {
  int item_count;
  int bias_unit_count;  ///< 0 with a shared bias, where each in-group entry has bias unit 0.
  Indices offsets;      ///< Row `r` has the entries from `offsets[r]` to `offsets[r + 1]`.
  Indices items;
  Indices bias_units;
  Vector values;
  Matrix covariates{};       ///< Distinct rows, with a column for each slope.
  Indices covariate_rows{};  ///< Each entry's row, or `no_index` for zeros. Empty without slopes.

  [[nodiscard]] int get_slope_count() const { return static_cast<int>(covariates.cols()); }
  [[nodiscard]] int get_covariate_row(int entry) const {
    return get_slope_count() == 0 ? no_index : covariate_rows[entry];
  }
  [[nodiscard]] int get_row_count() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] bool has_in_group_entry() const { return bias_units.maxCoeff() != no_index; }

  void validate() const {
    if (item_count < 1 || item_count > INT16_MAX || bias_unit_count < 0)
      throw std::invalid_argument("item_count must be 1 to 32,767, and bias_unit_count 0 or more");
    if (items.size() == 0 || bias_units.size() != items.size() || values.size() != items.size())
      throw std::invalid_argument("items, bias_units and values must have one length, above 0");
    if (offsets.size() < 2 || offsets[0] != 0 || offsets[get_row_count()] != items.size() ||
        !std::ranges::is_sorted(offsets))
      throw std::invalid_argument("offsets must increase from 0 to the entry count");
    if (items.minCoeff() < 0 || items.maxCoeff() >= item_count ||
        bias_units.minCoeff() < no_index || bias_units.maxCoeff() >= std::max(bias_unit_count, 1))
      throw std::invalid_argument("an index in items or bias_units is out of range");
    if (get_slope_count() > 0 &&
        (covariate_rows.size() != items.size() || covariate_rows.minCoeff() < no_index ||
         covariate_rows.maxCoeff() >= covariates.rows() || !covariates.allFinite()))
      throw std::invalid_argument("covariate_rows must select finite covariates for each entry");
  }
};

/// γ is normal about 0, truncated to a range. A range of one point fixes it. The standard deviation
/// of δ is half-normal with scale `spread_scale`.
struct BiasPrior {
  double standard_deviation;
  double minimum;
  double maximum;
  double spread_scale;

  [[nodiscard]] bool is_fixed() const { return minimum == maximum; }
  [[nodiscard]] bool contains(double gamma) const { return minimum <= gamma && gamma <= maximum; }
  [[nodiscard]] double get_midpoint() const { return (minimum + maximum) / 2; }
  [[nodiscard]] double get_precision() const {
    return 1 / (standard_deviation * standard_deviation);
  }
};

struct SamplerConfig {
  int chain_count;
  std::uint64_t seed;
  int thread_count;

  /// Evenly spaced from −1 to 1 over the chains, for dispersing their initial values.
  [[nodiscard]] double get_dispersion(int chain_index) const {
    return chain_count == 1 ? 0 : 2.0 * chain_index / (chain_count - 1) - 1;
  }
};

/// Writes 1-based ranks, highest utility first.
inline void write_ranks(const Vector& utilities, BucketSorter& sorter,
                        Table<std::int16_t>::RowXpr ranks) {
  if (!utilities.allFinite()) throw std::overflow_error("a utility is not finite");
  auto rank = static_cast<std::int16_t>(utilities.size());
  for (const auto& element : sorter.sort(std::span(utilities.data(), utilities.size())))
    ranks[element.index] = rank--;
}

}  // namespace pyrank::utility
