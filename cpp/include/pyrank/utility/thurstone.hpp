// Thurstone's model of rank ballots. A judge sorts the latent scores
//
//     z = scale[ballot] × u[item] + (γ + δ[bias unit]) × [the item is in the judge's group] + ε,
//
// where ε is standard normal. A Gibbs sampler imputes z, so its cost follows the number of entries.
#pragma once

#include <pyrank/core/normal_sampler.hpp>
#include <pyrank/utility/linear_predictor.hpp>

namespace pyrank::utility {

/// The entries of each ballot are sorted, best first.
struct ThurstoneData {
  int item_count;
  int bias_unit_count;  ///< 0 with a shared bias, where each in-group entry has bias unit 0.
  Indices offsets;      ///< Ballot `b` has the entries from `offsets[b]` to `offsets[b + 1]`.
  Indices items;
  Indices bias_units;
  Vector initial_scores;  ///< They decrease within a ballot, and equal ones are a tie.
  Vector scales;          ///< For each ballot.

  void validate() const {
    const Eigen::Index entry_count = items.size();
    if (entry_count == 0 || bias_units.size() != entry_count ||
        initial_scores.size() != entry_count || !initial_scores.allFinite())
      throw std::invalid_argument("items, bias_units and initial_scores must have one length");
    if (offsets.size() != scales.size() + 1 || offsets[0] != 0 ||
        offsets[scales.size()] != entry_count || !std::ranges::is_sorted(offsets))
      throw std::invalid_argument("offsets must increase from 0 to the entry count");
    if (!(scales.array() > 0).all()) throw std::invalid_argument("scales must be above 0");
    if (bias_unit_count < 0 || items.minCoeff() < 0 || items.maxCoeff() >= item_count ||
        bias_units.minCoeff() < no_index || bias_units.maxCoeff() >= std::max(bias_unit_count, 1))
      throw std::invalid_argument("an index in items or bias_units is out of range");
  }
};

class ThurstoneChain {
 public:
  ThurstoneChain(const ThurstoneData& data, Rng rng)
      : data_(&data),
        rng_(rng),
        scores_(data.initial_scores),
        utilities_(Vector::Zero(data.item_count)),
        biases_(Vector::Zero(std::max(data.bias_unit_count, 1))),
        occurrences_(data.item_count) {
    for (int ballot = 0; ballot < data.scales.size(); ++ballot)
      for (int entry = data.offsets[ballot]; entry < data.offsets[ballot + 1]; ++entry)
        occurrences_[data.items[entry]].push_back({ballot, entry});
  }

  void sweep() {
    update_utilities();
    update_biases();
    for (int item = 0; item < data_->item_count; ++item)
      if (occurrences_[item].size() <= max_translated_scores) translate_item(item);
    for (int ballot = 0; ballot < data_->scales.size(); ++ballot) update_scores(ballot);
    update_scale();
  }

  /// The centered utilities, γ + δ for each bias unit, then γ.
  void write_coefficients(Table<float>::RowXpr row) const {
    row.head(data_->item_count) = (utilities_.array() - utilities_.mean()).cast<float>();
    row.segment(data_->item_count, data_->bias_unit_count) =
        biases_.head(data_->bias_unit_count).cast<float>();
    row[row.size() - 1] = static_cast<float>(gamma_);
  }

  /// ε for each entry, as of the last sweep.
  [[nodiscard]] const Vector& get_residuals() const { return residuals_; }

 private:
  // The variances of u and δ have scaled inverse χ² priors, which count as `prior_count` values.
  static constexpr double prior_count = 2;
  static constexpr double prior_utility_variance = 0.5;
  static constexpr double prior_bias_variance = 0.1;
  static constexpr double gamma_variance = 2;
  static constexpr double unbounded = 1e9;
  static constexpr std::size_t max_translated_scores = 4;

  struct Occurrence {
    int ballot;
    int entry;
  };

  template <class Visit>
  void visit_entries(Visit visit) const {
    for (int ballot = 0; ballot < data_->scales.size(); ++ballot)
      for (int entry = data_->offsets[ballot]; entry < data_->offsets[ballot + 1]; ++entry)
        visit(entry, data_->items[entry], data_->scales[ballot]);
  }

  [[nodiscard]] double get_bias(int entry) const {
    const int unit = data_->bias_units[entry];
    return unit == no_index ? 0 : biases_[unit];
  }

  double sample_coefficient(double weighted_sum, double precision) {
    return weighted_sum / precision + normal_.sample(rng_) / std::sqrt(precision);
  }

  double sample_variance(double square_sum, Eigen::Index count, double prior_variance) {
    const double shape = (prior_count + static_cast<double>(count)) / 2;
    return (prior_count * prior_variance + square_sum) / (2 * normal_.sample_gamma(shape, rng_));
  }

  /// A standard normal value from `low` to `high` (Robert, 1995).
  double sample_between(double low, double high) {
    constexpr double max_uniform_log_ratio = 1.5;
    if (high < -low) return -sample_between(-high, -low);
    const double mode = std::max(low, 0.0);
    if (high * high - mode * mode > 2 * max_uniform_log_ratio) {
      while (true) {
        const double value = low < 0 ? normal_.sample(rng_) : normal_.sample_above(low, rng_);
        if (low <= value && value <= high) return value;
      }
    }
    while (true) {
      const double value = low + (high - low) * rng_.uniform();
      const double log_ratio = (mode * mode - value * value) / 2;
      const double threshold = rng_.uniform();
      if (threshold < 1 + log_ratio || threshold < std::exp(log_ratio)) return value;
    }
  }

  void update_utilities() {
    Vector precisions = Vector::Constant(data_->item_count, 1 / utility_variance_);
    Vector sums = Vector::Zero(data_->item_count);
    visit_entries([&](int entry, int item, double scale) {
      precisions[item] += scale * scale;
      sums[item] += scale * (scores_[entry] - get_bias(entry));
    });
    for (int item = 0; item < data_->item_count; ++item)
      utilities_[item] = sample_coefficient(sums[item], precisions[item]);
    utility_variance_ =
        sample_variance(utilities_.squaredNorm(), utilities_.size(), prior_utility_variance);
  }

  void update_biases() {
    Vector counts = Vector::Zero(biases_.size());
    Vector sums = Vector::Zero(biases_.size());
    visit_entries([&](int entry, int item, double scale) {
      if (const int unit = data_->bias_units[entry]; unit != no_index) {
        counts[unit] += 1;
        sums[unit] += scores_[entry] - scale * utilities_[item];
      }
    });
    const double variance = data_->bias_unit_count > 0 ? bias_variance_ : 0;
    const Vector weights = (1 + variance * counts.array()).inverse();  // δ is integrated out
    gamma_ = sample_coefficient(weights.dot(sums), weights.dot(counts) + 1 / gamma_variance);
    biases_.setConstant(gamma_);
    if (data_->bias_unit_count == 0) return;
    for (int unit = 0; unit < biases_.size(); ++unit)
      biases_[unit] +=
          sample_coefficient(sums[unit] - counts[unit] * gamma_, counts[unit] + 1 / variance);
    bias_variance_ = sample_variance((biases_.array() - gamma_).square().sum(), biases_.size(),
                                     prior_bias_variance);
  }

  /// Moves a utility together with its scores, as far as their ballots allow. With few scores, its
  /// posterior is much wider than its conditional distribution.
  void translate_item(int item) {
    double low = -unbounded;
    double high = unbounded;
    for (const auto [ballot, entry] : occurrences_[item])
      for (int other = data_->offsets[ballot]; other < data_->offsets[ballot + 1]; ++other) {
        const double gap = (scores_[other] - scores_[entry]) / data_->scales[ballot];
        if (data_->initial_scores[other] > data_->initial_scores[entry]) high = std::min(high, gap);
        if (data_->initial_scores[other] < data_->initial_scores[entry]) low = std::max(low, gap);
      }
    const double sigma = std::sqrt(utility_variance_);
    const double previous = utilities_[item];
    utilities_[item] = sigma * sample_between((previous + low) / sigma, (previous + high) / sigma);
    for (const auto [ballot, entry] : occurrences_[item])
      scores_[entry] += data_->scales[ballot] * (utilities_[item] - previous);
  }

  /// Draws each score between its neighbors, then translates them together.
  void update_scores(int ballot) {
    const int begin = data_->offsets[ballot];
    const int end = data_->offsets[ballot + 1];
    if (begin == end) return;
    const auto find_tie_end = [&](int first) {
      int entry = first;
      while (entry < end && data_->initial_scores[entry] == data_->initial_scores[first]) ++entry;
      return entry;
    };
    double high = unbounded;
    for (int first = begin, next = find_tie_end(first); first < end;) {
      const int next_end = find_tie_end(next);
      const double low =
          next == end ? -unbounded : scores_.segment(next, next_end - next).maxCoeff();
      for (int entry = first; entry < next; ++entry) {
        const double mean =
            data_->scales[ballot] * utilities_[data_->items[entry]] + get_bias(entry);
        residuals_[entry] = sample_between(low - mean, high - mean);
        scores_[entry] = mean + residuals_[entry];
      }
      high = scores_.segment(first, next - first).minCoeff();
      first = std::exchange(next, next_end);
    }
    auto residuals = residuals_.segment(begin, end - begin).array();
    const double shift = sample_coefficient(-residuals.sum(), end - begin);
    residuals += shift;
    scores_.segment(begin, end - begin).array() += shift;
  }

  /// Multiplies z, u, their prior's scale and the biases by one factor, which keeps every order
  /// (Liu and Sabatti, 2000). The scale is otherwise the slowest direction.
  void update_scale() {
    const double square_sum = residuals_.squaredNorm() + gamma_ * gamma_ / gamma_variance +
                              (biases_.array() - gamma_).square().sum() / bias_variance_;
    const auto count = static_cast<double>(scores_.size() + data_->bias_unit_count + 1);
    if (count - prior_count < 2) return;
    const double square = 2 * normal_.sample_gamma((count - prior_count) / 2, rng_) / square_sum;
    const double penalty = prior_count * prior_utility_variance / (2 * utility_variance_);
    if (!rng_.accept(penalty * (1 - 1 / square))) return;
    const double factor = std::sqrt(square);
    scores_ *= factor;
    residuals_ *= factor;
    utilities_ *= factor;
    biases_ *= factor;
    gamma_ *= factor;
    utility_variance_ *= square;
  }

  const ThurstoneData* data_;
  Rng rng_;
  NormalSampler normal_;
  Vector scores_;
  Vector residuals_ = Vector::Zero(scores_.size());
  Vector utilities_;
  Vector biases_;
  std::vector<std::vector<Occurrence>> occurrences_;  ///< For each item.
  double gamma_ = 0;
  double utility_variance_ = 1;
  double bias_variance_ = prior_bias_variance;
};

struct ThurstoneDraws {
  Table<float> coefficients;  ///< As in `ThurstoneChain::write_coefficients`, chain by chain.
  Vector mean_residuals;      ///< For each entry: the log-likelihood's derivative by its mean.
};

inline ThurstoneDraws sample_thurstone(const ThurstoneData& data, const SamplerConfig& config,
                                       mcmc::RunLength length, Control& control) {
  constexpr int warm_up_sweeps = 200;
  data.validate();
  const Eigen::Index row_count = Eigen::Index{config.chain_count} * length.draw_count;
  Table<float> coefficients(row_count, data.item_count + data.bias_unit_count + 1);
  Eigen::MatrixXd residual_sums = Eigen::MatrixXd::Zero(data.items.size(), config.chain_count);
  control.parallel_for(config.chain_count, config.thread_count, [&](int chain_index) {
    ThurstoneChain chain(data, Rng(~config.seed, chain_index));
    const auto advance = [&](int sweep_count) {
      for (int sweep = 0; sweep < sweep_count; ++sweep) {
        control.check_cancelled();
        chain.sweep();
      }
    };
    advance(warm_up_sweeps);
    for (int draw = 0; draw < length.draw_count; ++draw) {
      advance(length.thinning);
      chain.write_coefficients(
          coefficients.row(Eigen::Index{chain_index} * length.draw_count + draw));
      residual_sums.col(chain_index) += chain.get_residuals();
    }
  });
  return {std::move(coefficients), residual_sums.rowwise().sum() / static_cast<double>(row_count)};
}

}  // namespace pyrank::utility
