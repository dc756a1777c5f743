// The posterior for orders and pairs. Its coefficients are the utilities in the `GraphBasis`, the
// bias deviations δ, the judges' log reliabilities, γ, and last the slopes. Those before γ are
// called effects: given three scales, they are independent and normal in the prior.
#pragma once

#include <pyrank/utility/ordinal/graph_modes.hpp>
#include <pyrank/utility/ordinal/likelihood.hpp>
#include <pyrank/utility/ordinal/pair_expansion.hpp>

namespace pyrank::utility {

/// The logs of σ, of ω and of the standard deviation of δ, then γ.
using Hyperparameters = Eigen::Array4d;
enum Hyperparameter : std::uint8_t { ItemScale, GraphScale, BiasScale, SharedBias };
inline constexpr int scale_count = 3;

/// σ is exponential. ω has a diffuse log-normal density, since it must reach both 0, for equal
/// pools, and large values, for divisions. That density is multiplied by σ's, which cuts off the
/// tail that one-sided results would otherwise run into.
struct OrdinalPrior {
  static constexpr double log_graph_scale_sd = 2.5;
  static constexpr double log_reliability_sd = 0.7;

  double sigma_mean;
  double graph_scale_median;
  BiasPrior bias;
  GraphCriteria graph_criteria{.max_eigenvalue = 1, .max_explained_fraction = 1};

  /// The log density, without its constant, in the coordinates of `Hyperparameters`.
  [[nodiscard]] Hyperparameters compute_log_densities(const Hyperparameters& values) const {
    if (!bias.contains(values[SharedBias])) return Hyperparameters::Constant(impossible);
    return Hyperparameters(values[ItemScale], 0, values[BiasScale], 0) - compute_penalties(values);
  }

  [[nodiscard]] Hyperparameters compute_gradient(const Hyperparameters& values) const {
    const Hyperparameters penalties = compute_penalties(values);
    return {1 - penalties[ItemScale],
            -standardize_graph_scale(values) / log_graph_scale_sd -
                std::exp(values[GraphScale]) / sigma_mean,
            1 - 2 * penalties[BiasScale], -values[SharedBias] * bias.get_precision()};
  }

 private:
  [[nodiscard]] double standardize_graph_scale(const Hyperparameters& values) const {
    return (values[GraphScale] - std::log(graph_scale_median)) / log_graph_scale_sd;
  }

  [[nodiscard]] Hyperparameters compute_penalties(const Hyperparameters& values) const {
    const double spread = std::exp(values[BiasScale]) / bias.spread_scale;
    return {std::exp(values[ItemScale]) / sigma_mean,
            std::pow(standardize_graph_scale(values), 2) / 2 +
                std::exp(values[GraphScale]) / sigma_mean,
            spread * spread / 2,
            values[SharedBias] * values[SharedBias] * bias.get_precision() / 2};
  }
};

class OrdinalModel {
 public:
  OrdinalModel(const OrdinalData& data, const OrdinalPrior& model_prior, Control& control)
      : prior(model_prior),
        item_count(data.entries.item_count),
        bias_unit_count(data.entries.bias_unit_count),
        reliability_unit_count(data.get_reliability_unit_count()),
        covariates(data.entries.covariates),
        ballots(collect_ballots(data, control)),
        likelihood(data, ballots, control),
        statistics(likelihood.compute_statistics(ballots.counts)),
        // A top list compares all items, so its graph has no slow modes.
        basis(data.is_top_list ? GraphBasis(item_count)
                               : GraphBasis(ComparisonGraph(ballots, item_count),
                                            compute_excess_wins(), prior.graph_criteria, control)),
        loadings(Eigen::MatrixX3d::Zero(get_effect_count(), scale_count)),
        vote_shares_(Array::Zero(reliability_unit_count)) {
    loadings.col(ItemScale).head(item_count).setOnes();
    loadings.col(BiasScale).segment(item_count, bias_unit_count).setOnes();
    std::ranges::copy(basis.get_weights(), loadings.col(GraphScale).begin());
    for (int row = 0; row < data.reliability_units.size(); ++row)
      if (data.reliability_units[row] != no_index)
        vote_shares_[data.reliability_units[row]] += data.counts[row];
    vote_shares_ /= vote_shares_.sum();
  }

  /// Replaces the ballots' likelihood in sampling. They then define only the prior's graph.
  void set_expansion(LikelihoodExpansion expansion) {
    if (expansion.center.size() != get_coefficient_count())
      throw std::invalid_argument("expansion must have a value for each coefficient");
    expansion_ = std::move(expansion);
  }

  /// Also the index of γ.
  [[nodiscard]] int get_effect_count() const {
    return item_count + bias_unit_count + reliability_unit_count;
  }
  [[nodiscard]] int get_slope_count() const { return static_cast<int>(covariates.cols()); }
  [[nodiscard]] int get_coefficient_count() const {
    return get_effect_count() + 1 + get_slope_count();
  }
  [[nodiscard]] int get_mode_count() const { return static_cast<int>(basis.get_weights().size()); }

  /// 1 for each hyperparameter that the posterior depends on, and 0 for the others.
  [[nodiscard]] Hyperparameters get_free_mask() const {
    return Eigen::Array4<bool>(true, get_mode_count() > 1, bias_unit_count > 0,
                               !prior.bias.is_fixed())
        .cast<double>();
  }

  /// The prior precision of each effect.
  [[nodiscard]] Array compute_precisions(const Hyperparameters& hyperparameters) const {
    const Eigen::Vector3d variances = (2 * hyperparameters.head<scale_count>()).exp();
    Array effect_variances = loadings * variances;
    effect_variances.tail(reliability_unit_count) = std::pow(OrdinalPrior::log_reliability_sd, 2);
    return effect_variances.inverse();
  }

  /// Converts the leading coefficients to the items' utilities.
  [[nodiscard]] Vector convert_to_items(Vector coefficients) const {
    basis.convert_to_items(coefficients.head(item_count));
    return coefficients;
  }

  /// Each judge's factor of the utilities. Its mean over the votes is 1.
  [[nodiscard]] Array compute_reliabilities(const Vector& coefficients) const {
    const Array factors =
        coefficients.segment(item_count + bias_unit_count, reliability_unit_count).array().exp();
    return factors / (vote_shares_ * factors).sum();
  }

  /// From coefficients that start with the items' utilities.
  [[nodiscard]] Array compute_predictors(const Vector& coefficients) const {
    const Array reliabilities = compute_reliabilities(coefficients);
    const Vector shifts = covariates * coefficients.tail(get_slope_count());
    const double gamma = coefficients[get_effect_count()];
    Array predictors(ballots.predictors.size());
    predictors.head(item_count) = coefficients.head(item_count);
    int index = item_count;
    for (const PredictorTable::Key& key : ballots.predictors.get_keys()) {
      double predictor = coefficients[key.item];
      if (key.reliability_unit != no_index) predictor *= reliabilities[key.reliability_unit];
      if (key.covariate_row != no_index) predictor += shifts[key.covariate_row];
      if (key.bias_unit != no_index) {
        predictor += gamma;
        if (bias_unit_count > 0) predictor += coefficients[item_count + key.bias_unit];
      }
      predictors[index++] = predictor;
    }
    return predictors;
  }

  [[nodiscard]] double compute_log_likelihood(const Vector& coefficients) const {
    if (expansion_) return expansion_->compute_log_likelihood(convert_to_items(coefficients));
    return likelihood.compute_total(compute_predictors(convert_to_items(coefficients)), statistics);
  }

  /// Draws × input ballots. A row of `draws` holds coefficients with the items' utilities.
  [[nodiscard]] Matrix compute_pointwise_log_likelihood(const TableView<double>& draws,
                                                        Control& control) const {
    if (draws.cols() != get_coefficient_count())
      throw std::invalid_argument("draws must have a column for each coefficient");
    Matrix values(draws.rows(), ballots.indices.size());
    for (Eigen::Index row = 0; row < draws.rows(); ++row) {
      control.check_cancelled();
      const Vector distinct = likelihood.compute_pointwise(compute_predictors(draws.row(row)));
      for (Eigen::Index ballot = 0; ballot < values.cols(); ++ballot)
        values(row, ballot) = distinct[ballots.indices[ballot]];
    }
    return values;
  }

  [[nodiscard]] Vector compute_gradient(const Vector& coefficients) const {
    if (!expansion_) return compute_gradient(coefficients, statistics);
    Vector gradient = expansion_->compute_gradient(convert_to_items(coefficients));
    basis.convert_to_modes(gradient.head(item_count));
    return gradient;
  }

  /// The gradient of the log-likelihood that has these sufficient statistics.
  [[nodiscard]] Vector compute_gradient(const Vector& coefficients, const Array& weights) const {
    const Vector values = convert_to_items(coefficients);
    const Array derivatives = likelihood.compute_gradient(compute_predictors(values), weights);
    const Array reliabilities = compute_reliabilities(values);
    Array by_reliability = Array::Zero(reliability_unit_count);
    Vector by_shift = Vector::Zero(covariates.rows());
    Vector gradient = Vector::Zero(coefficients.size());
    gradient.head(item_count) = derivatives.head(item_count);
    int index = item_count;
    for (const PredictorTable::Key& key : ballots.predictors.get_keys()) {
      const double derivative = derivatives[index++];
      if (key.reliability_unit == no_index) {
        gradient[key.item] += derivative;
      } else {
        gradient[key.item] += derivative * reliabilities[key.reliability_unit];
        by_reliability[key.reliability_unit] += derivative * values[key.item];
      }
      if (key.covariate_row != no_index) by_shift[key.covariate_row] += derivative;
      if (key.bias_unit != no_index) {
        gradient[get_effect_count()] += derivative;
        if (bias_unit_count > 0) gradient[item_count + key.bias_unit] += derivative;
      }
    }
    gradient.segment(item_count + bias_unit_count, reliability_unit_count) =
        reliabilities * (by_reliability - vote_shares_ * (reliabilities * by_reliability).sum());
    gradient.tail(get_slope_count()) = covariates.transpose() * by_shift;
    basis.convert_to_modes(gradient.head(item_count));
    return gradient;
  }

  OrdinalPrior prior;
  int item_count;
  int bias_unit_count;
  int reliability_unit_count;
  Eigen::MatrixXd covariates;
  DistinctBallots ballots;
  OrdinalLikelihood likelihood;
  Array statistics;
  GraphBasis basis;
  Eigen::MatrixX3d loadings;  ///< Each effect's prior variance for each unit of a squared scale.

 private:
  /// The gradient of the log-likelihood by each item's utility, where all predictors are 0.
  [[nodiscard]] Vector compute_excess_wins() const {
    const Array gradient =
        likelihood.compute_gradient(Array::Zero(ballots.predictors.size()), statistics);
    Vector excess_wins = Vector::Zero(item_count);
    for (int predictor = 0; predictor < gradient.size(); ++predictor)
      excess_wins[ballots.predictors.get_item(predictor)] += gradient[predictor];
    return excess_wins;
  }

  static DistinctBallots collect_ballots(const OrdinalData& data, Control& control) {
    data.entries.validate();
    const Indices& units = data.reliability_units;
    if (units.size() > 0 && (data.is_top_list || units.size() != data.entries.get_row_count() ||
                             units.minCoeff() < no_index))
      throw std::invalid_argument("reliability_units must have a valid value for each ballot");
    return {data, control};
  }

  std::optional<LikelihoodExpansion> expansion_;
  Array vote_shares_;  ///< Of each reliability unit.
};

}  // namespace pyrank::utility
