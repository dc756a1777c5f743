// log Z(θ) for one rank pattern, as a piecewise Chebyshev polynomial. A box of θ is built when a
// chain first enters it, from the values at its nodes, and is bisected until its highest-order
// coefficients meet the tolerance. The boxes do not depend on the order of the queries, so all
// chains share them and sample one target.
#pragma once

#include <memory>
#include <mutex>
#include <numbers>
#include <pyrank/mallows/approximation/tolerances.hpp>
#include <pyrank/mallows/distribution/normalizer.hpp>
#include <pyrank/mallows/distribution/prior.hpp>

namespace pyrank::mallows {

class ChebyshevTable {
 public:
  /// `bounds` and `tolerances` must outlive the table.
  ChebyshevTable(RankPattern pattern, const ParameterBounds& bounds,
                 const NormalizerTolerances& tolerances)
      : pattern_(std::move(pattern)),
        bounds_(bounds),
        tolerances_(tolerances),
        depends_on_gamma_(has_mixed_groups(pattern_)) {
    const auto item_count = static_cast<double>(pattern_.size());
    axis_offsets_ = {2 / item_count, 4 / (item_count * item_count), 0};
    node_counts_ = bounds.get_free_mask().select(
        Eigen::Array3i::Constant(depends_on_gamma_ ? biased_node_count : max_node_count), 1);
    if (!depends_on_gamma_) node_counts_[Gamma] = 1;
    root_.lower = convert_to_coordinates(bounds.lower);
    root_.upper = convert_to_coordinates(bounds.upper);
    root_.max_width = {depends_on_gamma_ ? biased_alpha_width : unbiased_alpha_width, beta_width,
                       gamma_width};
  }

  double interpolate_log_normalizer(const Params& params, Control& control) {
    const Eigen::Array3d point = convert_to_coordinates(params);
    Box* box = &root_;
    while (true) {
      if (!box->is_built.load(std::memory_order_acquire)) build_box(*box, control);
      if (!box->children || (tolerances_.skip_refinement && box->coefficients.size() > 0))
        return evaluate_polynomial(*box, point);
      auto& children = *box->children;
      const bool is_in_upper_half = point[box->split_axis] >= children[0].upper[box->split_axis];
      box = &children[is_in_upper_half ? 1 : 0];
    }
  }

  /// The difference from a direct calculation, which is deeper if it extrapolates.
  double measure_error(const Params& params, Control& control) {
    const int depth = tolerances_.extrapolation_depth + reference_extra_depth;
    return interpolate_log_normalizer(params, control) -
           compute_directly(params, depth, control)[0];
  }

 private:
  // Chebyshev nodes on each free axis, without and with bias.
  static constexpr int max_node_count = 7;
  static constexpr int biased_node_count = 5;
  // The initial `Box::max_width`.
  static constexpr double unbiased_alpha_width = 1.6;
  static constexpr double biased_alpha_width = 1;
  static constexpr double beta_width = 2;
  static constexpr double gamma_width = 2;

  static constexpr int max_refinements = 2;
  static constexpr double min_shrink_factor = 0.125;
  static constexpr int reference_extra_depth = 2;

  struct Box {
    Eigen::Array3d lower;
    Eigen::Array3d upper;
    Eigen::Array3d max_width;  ///< A wider box would not meet the tolerance.
    int refinement_count = 0;
    int split_axis = 0;
    std::unique_ptr<std::array<Box, 2>> children;
    ValueBatch coefficients;  ///< α varies fastest.
    std::atomic<bool> is_built = false;
    std::mutex build_mutex;
  };

  /// log Z varies on the scale of α and β themselves, down to `axis_offsets_`, so their axes are
  /// logarithmic.
  [[nodiscard]] Eigen::Array3d convert_to_coordinates(const Params& params) const {
    const auto get_log_coordinate = [&](int axis) {
      return node_counts_[axis] > 1 ? std::log(params[axis] + axis_offsets_[axis]) : 0;
    };
    return {get_log_coordinate(Alpha), get_log_coordinate(Beta), params[Gamma]};
  }

  [[nodiscard]] double convert_to_parameter(int axis, double coordinate) const {
    if (node_counts_[axis] == 1)
      return axis == Gamma && !depends_on_gamma_ ? 0 : bounds_.lower[axis];
    return axis == Gamma ? coordinate : std::exp(coordinate) - axis_offsets_[axis];
  }

  [[nodiscard]] Eigen::Array3i unravel_index(int node) const {
    return {node % node_counts_[Alpha], node / node_counts_[Alpha] % node_counts_[Beta],
            node / node_counts_[Alpha] / node_counts_[Beta]};
  }

  [[nodiscard]] double get_node_angle(int axis, int index) const {
    return std::numbers::pi * (index + 0.5) / node_counts_[axis];
  }

  void build_box(Box& box, Control& control) {
    const std::scoped_lock lock(box.build_mutex);
    if (box.is_built) return;
    const Eigen::Array3d width = (node_counts_ > 1).select(box.upper - box.lower, 0);
    if ((width <= box.max_width).all()) {
      box.coefficients = convert_to_coefficients(compute_node_values(box, control));
      // The highest-order terms scale as the width to their degree, except at a kink.
      const Eigen::Array3d excess =
          sum_highest_order_terms(box.coefficients) / tolerances_.table_tolerance;
      const Eigen::Array3d shrink_factor =
          excess.pow(-1 / (node_counts_ - 1).max(1).cast<double>()).max(min_shrink_factor);
      if (box.refinement_count < max_refinements)
        box.max_width = (excess > 1).select(shrink_factor * width, box.max_width);
      ++box.refinement_count;
    }
    if ((width / box.max_width).maxCoeff(&box.split_axis) > 1) bisect_box(box);
    box.is_built.store(true, std::memory_order_release);
  }

  static void bisect_box(Box& box) {
    box.children = std::make_unique<std::array<Box, 2>>();
    for (Box& child : *box.children) {
      child.lower = box.lower;
      child.upper = box.upper;
      child.max_width = box.max_width;
      child.refinement_count = box.refinement_count;
    }
    auto& [lower_half, upper_half] = *box.children;
    const double midpoint = (box.lower + box.upper)[box.split_axis] / 2;
    lower_half.upper[box.split_axis] = midpoint;
    upper_half.lower[box.split_axis] = midpoint;
  }

  ValueBatch compute_node_values(const Box& box, Control& control) const {
    const Eigen::Array3d center = (box.lower + box.upper) / 2;
    const Eigen::Array3d radius = box.upper - center;
    ParamsBatch nodes(parameter_count, node_counts_.prod());
    for (int node = 0; node < nodes.cols(); ++node)
      for (int axis = 0; axis < parameter_count; ++axis) {
        const double angle = get_node_angle(axis, unravel_index(node)[axis]);
        nodes(axis, node) =
            convert_to_parameter(axis, center[axis] + radius[axis] * std::cos(angle));
      }
    return compute_directly(nodes, tolerances_.extrapolation_depth, control);
  }

  ValueBatch compute_directly(const ParamsBatch& batch, int depth, Control& control) const {
    const int item_count = static_cast<int>(pattern_.size());
    const bool has_beta = (batch.row(Beta).array() != 0).any();
    const NormalizerForm form = classify_normalizer(pattern_, has_beta, depends_on_gamma_);
    if (form == NormalizerForm::General)
      return BatchedSubsetDp().compute_log_normalizers(pattern_, batch, control);
    if (form == NormalizerForm::Extrapolable)
      return extrapolate_log_normalizers(item_count, batch, depth, control);
    const ValueBatch alphas = batch.row(Alpha);
    return alphas.unaryExpr(
        [&](double alpha) { return compute_closed_form_log_normalizer(item_count, alpha); });
  }

  /// A discrete cosine transform along each axis.
  [[nodiscard]] ValueBatch convert_to_coefficients(ValueBatch values) const {
    for (int axis = 0; axis < parameter_count; ++axis) {
      const int node_count = node_counts_[axis];
      const Eigen::MatrixXd transform =
          Eigen::MatrixXd::NullaryExpr(node_count, node_count, [&](auto node, auto degree) {
            const double angle = get_node_angle(axis, static_cast<int>(node));
            return std::cos(static_cast<double>(degree) * angle) * (degree == 0 ? 1.0 : 2.0) /
                   node_count;
          });
      // The transpose makes the next axis vary fastest.
      const Eigen::MatrixXd transposed =
          values.matrix().reshaped(node_count, values.size() / node_count).transpose();
      values = transposed.lazyProduct(transform).reshaped();
    }
    return values;
  }

  /// For each axis, the total magnitude of its highest-order terms, which overestimates the error.
  [[nodiscard]] Eigen::Array3d sum_highest_order_terms(const ValueBatch& coefficients) const {
    Eigen::Array3d sums = Eigen::Array3d::Zero();
    for (int term = 0; term < coefficients.size(); ++term) {
      const Eigen::Array3i degrees = unravel_index(term);
      for (int axis = 0; axis < parameter_count; ++axis)
        if (node_counts_[axis] > 1 && degrees[axis] == node_counts_[axis] - 1)
          sums[axis] += std::abs(coefficients[term]);
    }
    return sums;
  }

  [[nodiscard]] double evaluate_polynomial(const Box& box, const Eigen::Array3d& point) const {
    std::array<std::array<double, max_node_count>, parameter_count> bases{{{1}, {1}, {1}}};
    for (int axis = 0; axis < parameter_count; ++axis) {
      if (node_counts_[axis] == 1) continue;
      auto& basis = bases[axis];
      basis[1] = 2 * (point[axis] - box.lower[axis]) / (box.upper[axis] - box.lower[axis]) - 1;
      for (int degree = 2; degree < node_counts_[axis]; ++degree)
        basis[degree] = 2 * basis[1] * basis[degree - 1] - basis[degree - 2];
    }
    double total = 0;
    const double* coefficient = box.coefficients.data();
    for (int gamma_degree = 0; gamma_degree < node_counts_[Gamma]; ++gamma_degree)
      for (int beta_degree = 0; beta_degree < node_counts_[Beta]; ++beta_degree) {
        double alpha_sum = 0;
        for (int alpha_degree = 0; alpha_degree < node_counts_[Alpha]; ++alpha_degree)
          alpha_sum += *coefficient++ * bases[Alpha][alpha_degree];
        total += alpha_sum * bases[Beta][beta_degree] * bases[Gamma][gamma_degree];
      }
    return total;
  }

  RankPattern pattern_;
  const ParameterBounds& bounds_;
  const NormalizerTolerances& tolerances_;
  bool depends_on_gamma_;
  Params axis_offsets_;
  Eigen::Array3i node_counts_;
  Box root_;
};

}  // namespace pyrank::mallows
