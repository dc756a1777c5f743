// Each judge's offset, scale and noise have a conjugate prior:
//
//     1 / noise²  ~ Gamma(shape, rate = shape × typical noise²),     shape = 1 / (2 × noise
//     spread)² offset      ~ Normal(intercept, offset spread × noise / typical noise) scale       ~
//     Normal(1,         scale spread × noise / typical noise)
//
// So the spreads are updated with all three integrated out, and mix even where most judges give
// one score.
#pragma once

#include <map>
#include <pyrank/mcmc/adaptive_metropolis.hpp>
#include <pyrank/utility/scores/model.hpp>

namespace pyrank::utility {

/// Warm-up first moves to the posterior's bulk, and then adapts the proposals to it.
enum class Phase : std::uint8_t { Transient, Adaptation, Sampling };

struct Judge {
  double offset = 0;
  double scale = 1;
  double precision = 1;  ///< 1 / noise².
};

/// One judge's weighted sums of 1, u, u², r, r u and r², where r = score − intercept − u.
struct JudgeSums {
  double weight = 0;
  double utility = 0;
  double utility_square = 0;
  double residual = 0;
  double product = 0;
  double residual_square = 0;

  void add(double entry_weight, double entry_utility, double entry_residual) {
    const double weighted_utility = entry_weight * entry_utility;
    const double weighted_residual = entry_weight * entry_residual;
    weight += entry_weight;
    utility += weighted_utility;
    utility_square += weighted_utility * entry_utility;
    residual += weighted_residual;
    product += weighted_residual * entry_utility;
    residual_square += weighted_residual * entry_residual;
  }
};

using JudgeSpreads = Eigen::Vector4d;
enum JudgeSpread : std::uint8_t { TypicalNoise, OffsetSpread, ScaleSpread, NoiseSpread };

/// The prior of one judge's regression, with variances in units of that judge's noise².
struct JudgePrior {
  explicit JudgePrior(const JudgeSpreads& spreads)
      : offset_variance(std::pow(spreads[OffsetSpread] / spreads[TypicalNoise], 2)),
        scale_variance(std::pow(spreads[ScaleSpread] / spreads[TypicalNoise], 2)),
        shape(std::pow(2 * spreads[NoiseSpread], -2)),
        rate(shape * spreads[TypicalNoise] * spreads[TypicalNoise]) {}

  double offset_variance;
  double scale_variance;
  double shape;
  double rate;
};

/// The posterior covariance of one judge's offset and scale, in units of noise².
struct JudgeCovariance {
  JudgeCovariance(const JudgePrior& prior, double weight, double utility, double utility_square) {
    const double offset_term = 1 + prior.offset_variance * weight;
    const double scale_term = 1 + prior.scale_variance * utility_square;
    const double cross_term = prior.offset_variance * prior.scale_variance * utility;
    determinant = offset_term * scale_term - cross_term * utility;
    const double inverse = 1 / determinant;
    offset = prior.offset_variance * scale_term * inverse;
    scale = prior.scale_variance * offset_term * inverse;
    cross = -cross_term * inverse;
  }

  [[nodiscard]] double multiply_offset_row(double first, double second) const {
    return offset * first + cross * second;
  }

  [[nodiscard]] double multiply_scale_row(double first, double second) const {
    return cross * first + scale * second;
  }

  [[nodiscard]] double compute_quadratic_form(double first, double second) const {
    return first * multiply_offset_row(first, second) + second * multiply_scale_row(first, second);
  }

  double offset;
  double scale;
  double cross;
  double determinant;  ///< Of the prior covariance over this one.
};

/// log Γ(x) for x ≥ 1, up to a constant. `std::lgamma` writes to a global variable.
inline double compute_log_gamma(double x) {
  constexpr double min_stirling_argument = 8;
  double product = 1;
  while (x < min_stirling_argument) product *= x++;
  const double series = (1 - (1 - 2 / (7 * x * x)) / (30 * x * x)) / (12 * x);
  return (x - 0.5) * std::log(x) - x + series - std::log(product);
}

class JudgeEffects {
 public:
  /// The range of the noise spread. At its maximum the shape is 1.
  static constexpr double min_noise_spread = 1e-3;
  static constexpr double max_noise_spread = 0.5;

  JudgeEffects(const ScoreModel& model, const JudgeSpreads& initial_spreads)
      : judges(model.get_judge_count()),
        spreads(initial_spreads),
        model_(&model),
        sums_(model.get_judge_count(), sum_count),
        half_counts_(model.get_judge_count()),
        step_sizes_(compute_step_sizes(model)),
        metropolis_(step_sizes_) {
    const Indices& offsets = model.data.entries.offsets;
    std::map<int, int> histogram;
    for (int judge = 0; judge < model.get_judge_count(); ++judge) {
      const int score_count = offsets[judge + 1] - offsets[judge];
      half_counts_[judge] = score_count / 2.0;
      ++histogram[score_count];
      judges[judge].precision = std::pow(spreads[TypicalNoise], -2);
    }
    count_histogram_.assign(histogram.begin(), histogram.end());
  }

  void set_sums(int judge, const JudgeSums& sums) {
    sums_.row(judge) << sums.weight, sums.utility, sums.utility_square, sums.residual, sums.product,
        sums.residual_square;
  }

  /// Updates the spreads, the intercept and the judges, given the sums.
  void update(Phase phase, Rng& rng) {
    const auto compute_log_density = [&](const JudgeSpreads& point) {
      const double log_prior = compute_log_prior(point);
      return log_prior == impossible ? impossible : log_prior + compute_log_likelihood(point);
    };
    if (phase == Phase::Transient) {
      for (int index = 0; index < spreads.size(); ++index)
        update_spread(index, compute_log_density, rng);
      metropolis_ = mcmc::AdaptiveMetropolis<4>(step_sizes_ / 2);
    } else {
      const bool is_adapting = phase == Phase::Adaptation;
      const bool overrelaxes = std::ssize(judges) >= min_overrelaxed_judge_count &&
                               (is_adapting || rejection_rates_.maxCoeff() < max_rejection_rate);
      if (overrelaxes) {
        double current = compute_log_density(spreads);
        for (int index = 0; index < spreads.size(); ++index) {
          const double rejection = 1 - overrelax_spread(index, compute_log_density, current, rng);
          if (is_adapting)
            rejection_rates_[index] += rejection_decay * (rejection - rejection_rates_[index]);
        }
      }
      if (is_adapting || !overrelaxes)
        metropolis_.update(spreads, compute_log_density, count_steps(), is_adapting, model_->normal,
                           rng);
    }
    if (phase != Phase::Sampling)
      reference_spreads_ += reference_rate * (spreads - reference_spreads_);
    const JudgePrior prior(spreads);
    sample_precisions(prior, judges, rng);
    const double shift = sample_intercept_shift(prior, rng);
    sample_regressions(prior, shift, judges, rng);
    intercept += shift;
  }

  /// Each judge's effects given the sums under other spreads, leaving the chain's state as it is.
  [[nodiscard]] std::vector<Judge> sample_judges(const JudgeSpreads& other_spreads,
                                                 Rng& rng) const {
    std::vector<Judge> sample(judges.size());
    const JudgePrior prior(other_spreads);
    sample_precisions(prior, sample, rng);
    sample_regressions(prior, 0, sample, rng);
    return sample;
  }

  /// The prior precision of a judge's offset or scale.
  [[nodiscard]] double compute_prior_precision(int judge, JudgeSpread spread) const {
    const double ratio = spreads[TypicalNoise] / spreads[spread];
    return judges[judge].precision * ratio * ratio;
  }

  std::vector<Judge> judges;
  JudgeSpreads spreads;
  double intercept = 0;

 private:
  enum Sum : std::uint8_t { Weight, Utility, UtilitySquare, Residual, Product, ResidualSquare };
  static constexpr int sum_count = 6;
  static constexpr int min_overrelaxed_judge_count = 500;
  // Overrelaxation replaces the random walk only if it was rarely rejected in warm-up, which shows
  // that each spread's conditional distribution is close to normal.
  static constexpr double max_rejection_rate = 0.12;
  static constexpr double rejection_decay = 0.03;
  static constexpr double reference_rate = 0.1;

  static JudgeSpreads compute_step_sizes(const ScoreModel& model) {
    const double judge_step = 0.5 / std::sqrt(model.get_judge_count());
    const double unequal_step = model.prior.scale_spread_scale > 0 ? judge_step : 0;
    return {0.5 / std::sqrt(model.data.entries.values.size()), judge_step, unequal_step,
            unequal_step};
  }

  /// Together the steps take about a third of a sweep.
  [[nodiscard]] int count_steps() const {
    constexpr Eigen::Index min_step_count = 8;
    constexpr Eigen::Index max_step_count = 32;
    const Eigen::Index scores_per_judge = model_->data.entries.values.size() / sums_.rows();
    return static_cast<int>(std::clamp(scores_per_judge + 6, min_step_count, max_step_count));
  }

  /// Metropolis steps in one spread, whose size adapts fast enough to follow a distant start.
  void update_spread(int index, const auto& compute_log_density, Rng& rng) {
    constexpr int step_count = 4;
    // On a slope half of the steps are accepted. With many scores the initial step is tiny, so it
    // must then grow; with few, equal factors give a smaller step, which suits the later phases.
    constexpr double decay = 1.3;
    constexpr double fast_growth = 1.6;
    constexpr int min_fast_growth_scores = 15000;  // from which constant steps are too short
    const bool is_large = model_->data.entries.values.size() >= min_fast_growth_scores;
    const double growth = is_large ? fast_growth : decay;
    if (step_sizes_[index] == 0) return;
    double current = compute_log_density(spreads);
    for (int step = 0; step < step_count; ++step) {
      JudgeSpreads proposal = spreads;
      proposal[index] += step_sizes_[index] * model_->normal.sample(rng);
      const double proposed = compute_log_density(proposal);
      if (rng.accept(proposed - current)) {
        spreads = proposal;
        current = proposed;
        step_sizes_[index] *= growth;
      } else {
        step_sizes_[index] /= decay;
      }
    }
  }

  /// Proposes a value on the far side of the conditional mean (Adler, 1981), which offsets the
  /// autocorrelation that the latent variables cause. The mean and variance come from a parabola
  /// through three fixed points; with many judges it is close. `current` is the log density.
  /// Returns the acceptance probability, or 0 if the parabola has no maximum to use.
  double overrelax_spread(int index, const auto& compute_log_density, double& current, Rng& rng) {
    constexpr double correlation = -0.8;
    const double step = step_sizes_[index] / 2;
    if (step == 0) return 1;
    const double center = std::max(reference_spreads_[index], step + min_noise_spread * 2);
    const auto evaluate = [&](double value) {
      JudgeSpreads point = spreads;
      point[index] = value;
      return compute_log_density(point);
    };
    const double below = evaluate(center - step);
    const double above = evaluate(center + step);
    const double precision = (2 * evaluate(center) - below - above) / (step * step);
    const double value = spreads[index];
    const double mean = center + (above - below) / (2 * step * precision);
    double proposal = value + 2 * step * model_->normal.sample(rng);
    double log_proposal_ratio = 0;
    const bool has_maximum = precision > 0 && std::isfinite(mean) && mean > 0;
    if (has_maximum) {
      proposal =
          mean + correlation * (value - mean) +
          std::sqrt((1 - correlation * correlation) / precision) * model_->normal.sample(rng);
      log_proposal_ratio =
          precision * (std::pow(proposal - mean, 2) - std::pow(value - mean, 2)) / 2;
    }
    const double proposed = evaluate(proposal);
    const double log_ratio = proposed - current + log_proposal_ratio;
    if (rng.accept(log_ratio)) {
      spreads[index] = proposal;
      current = proposed;
    }
    return has_maximum ? std::exp(std::min(log_ratio, 0.0)) : 0;
  }

  [[nodiscard]] double compute_log_prior(const JudgeSpreads& point) const {
    const ScorePrior& prior = model_->prior;
    if (point[TypicalNoise] < prior.min_noise || point[NoiseSpread] < min_noise_spread ||
        point[NoiseSpread] > max_noise_spread)
      return impossible;
    const double shared_terms =
        compute_half_normal_log_density(point[TypicalNoise], prior.noise_scale) +
        compute_half_normal_log_density(point[OffsetSpread], prior.offset_spread_scale);
    if (prior.scale_spread_scale == 0) return shared_terms;
    return shared_terms +
           compute_half_normal_log_density(point[ScaleSpread], prior.scale_spread_scale) +
           compute_half_normal_log_density(point[NoiseSpread], prior.noise_spread_scale);
  }

  /// Each judge's scores are multivariate t.
  [[nodiscard]] double compute_log_likelihood(const JudgeSpreads& point) const {
    const JudgePrior prior(point);
    const auto compute_term = [prior, sums = sums_.data(), stride = sums_.rows(),
                               half_counts = half_counts_.data(),
                               inverse_rate = 1 / prior.rate](Eigen::Index judge) {
      const auto get_sum = [&](Sum sum) { return sums[sum * stride + judge]; };
      const JudgeCovariance covariance(prior, get_sum(Weight), get_sum(Utility),
                                       get_sum(UtilitySquare));
      const double unexplained = get_sum(ResidualSquare) - covariance.compute_quadratic_form(
                                                               get_sum(Residual), get_sum(Product));
      return approximate_log(covariance.determinant) / 2 +
             (prior.shape + half_counts[judge]) *
                 approximate_log(1 + unexplained * inverse_rate / 2);
    };
    double log_likelihood = -sum_terms(sums_.rows(), compute_term);
    const double log_gamma = compute_log_gamma(prior.shape);
    const double log_rate = std::log(prior.rate);
    for (const auto& [score_count, judge_count] : count_histogram_)
      log_likelihood += judge_count * (compute_log_gamma(prior.shape + score_count / 2.0) -
                                       log_gamma - score_count / 2.0 * log_rate);
    return log_likelihood;
  }

  [[nodiscard]] JudgeCovariance compute_covariance(const JudgePrior& prior, int judge) const {
    return {prior, sums_(judge, Weight), sums_(judge, Utility), sums_(judge, UtilitySquare)};
  }

  void sample_precisions(const JudgePrior& prior, std::vector<Judge>& sample, Rng& rng) const {
    for (int judge = 0; judge < std::ssize(sample); ++judge) {
      const double explained =
          compute_covariance(prior, judge)
              .compute_quadratic_form(sums_(judge, Residual), sums_(judge, Product));
      sample[judge].precision =
          model_->normal.sample_gamma(prior.shape + half_counts_[judge], rng) /
          (prior.rate + (sums_(judge, ResidualSquare) - explained) / 2);
    }
  }

  /// Given the precisions, with the offsets and scales integrated out.
  double sample_intercept_shift(const JudgePrior& prior, Rng& rng) const {
    double precision = std::pow(model_->prior.intercept_scale, -2);
    double weighted_sum = -intercept * precision;
    for (int judge = 0; judge < std::ssize(judges); ++judge) {
      const JudgeCovariance covariance = compute_covariance(prior, judge);
      const double weight = sums_(judge, Weight);
      const double utility = sums_(judge, Utility);
      const double offset_gain = covariance.multiply_offset_row(weight, utility);
      const double scale_gain = covariance.multiply_scale_row(weight, utility);
      precision += judges[judge].precision * (weight * (1 - offset_gain) - utility * scale_gain);
      weighted_sum += judges[judge].precision * (sums_(judge, Residual) * (1 - offset_gain) -
                                                 sums_(judge, Product) * scale_gain);
    }
    return weighted_sum / precision + model_->normal.sample(rng) / std::sqrt(precision);
  }

  void sample_regressions(const JudgePrior& prior, double intercept_shift,
                          std::vector<Judge>& sample, Rng& rng) const {
    for (int index = 0; index < std::ssize(sample); ++index) {
      const JudgeCovariance covariance = compute_covariance(prior, index);
      const double residual = sums_(index, Residual) - intercept_shift * sums_(index, Weight);
      const double product = sums_(index, Product) - intercept_shift * sums_(index, Utility);
      Judge& judge = sample[index];
      const double variance = 1 / judge.precision;
      const double offset_error =
          std::sqrt(variance * covariance.offset) * model_->normal.sample(rng);
      // Given the offset, the scale is a regression on one variable.
      const double scale_variance =
          prior.scale_variance / (1 + prior.scale_variance * sums_(index, UtilitySquare));
      const double offset = covariance.multiply_offset_row(residual, product) + offset_error;
      judge.offset = intercept + intercept_shift + offset;
      judge.scale = 1 + scale_variance * (product - offset * sums_(index, Utility)) +
                    std::sqrt(variance * scale_variance) * model_->normal.sample(rng);
    }
  }

  const ScoreModel* model_;
  Eigen::Matrix<double, Eigen::Dynamic, sum_count> sums_;
  Array half_counts_;
  std::vector<std::pair<int, int>> count_histogram_;  ///< Score counts, and judges with each.
  JudgeSpreads reference_spreads_ = spreads;          ///< A moving average over the warm-up.
  JudgeSpreads rejection_rates_ = JudgeSpreads::Zero();
  JudgeSpreads step_sizes_;
  mcmc::AdaptiveMetropolis<4> metropolis_;
};

}  // namespace pyrank::utility
