// Which items were compared is evidence. Items that meet only their equals win half of the time, so
// an exchangeable prior concludes that all items are equal. The prior covariance is therefore
//
//     σ² I + ω² Σ (1 / λ − 2) v vᵀ,
//
// summed over the slow modes v of the comparison graph: the eigenvectors of its normalized
// Laplacian with 0 < λ < ½. Divisions and ladders have such modes, and a well-mixed design has
// none.
//
// The prior must not repeat the results. Where opponents are matched by earlier results, as in a
// Swiss tournament, a mode copies those results' noise and seems to predict the utilities exactly.
// Such a graph is well linked, or has a mode that follows the win record, and gets no modes.
#pragma once

#include <Eigen/Eigenvalues>
#include <pyrank/utility/ordinal/ballots.hpp>

namespace pyrank::utility {

/// Each ballot of n items joins every two of them with weight 1 / n.
class ComparisonGraph {
 public:
  ComparisonGraph(const DistinctBallots& ballots, int item_count)
      : degrees_(Array::Zero(item_count)), roots_(make_identity_order(item_count)) {
    KeyInterner interner;
    for (int index = 0; index < ballots.size(); ++index) {
      const auto ballot = ballots.get_ballot(index);
      if (ballot.size() < 2) continue;
      std::uint64_t key = 0;
      for (const RankedEntry& entry : ballot)
        key += hash_index(ballots.predictors.get_item(entry.predictor));
      const int clique = interner(key);
      if (clique == std::ssize(counts_)) add_clique(ballot, ballots.predictors);
      counts_[clique] += ballots.counts[index];
    }
    for (std::size_t clique = 0; clique < counts_.size(); ++clique) {
      const auto items = get_clique(clique);
      for (const int item : items) degrees_[item] += counts_[clique] * (1 - 1.0 / items.size());
    }
    degrees_ = (degrees_ > 0).select(degrees_, 1);
    for (int item = 0; item < item_count; ++item) roots_[item] = find_root(item);
  }

  [[nodiscard]] const Array& get_degrees() const { return degrees_; }

  /// D⁻¹ L `values`, which is self-adjoint in the inner product that the degrees weigh.
  [[nodiscard]] Vector apply_laplacian(const Vector& values) const {
    Array result = Array::Zero(values.size());
    for (std::size_t clique = 0; clique < counts_.size(); ++clique) {
      const auto items = get_clique(clique);
      double mean = 0;
      for (const int item : items) mean += values[item];
      mean /= static_cast<double>(items.size());
      for (const int item : items) result[item] += counts_[clique] * (values[item] - mean);
    }
    return result / degrees_;
  }

  /// Projects out the Laplacian's null space: the mean of each connected component.
  void center_components(Vector& values) const {
    Array sums = Array::Zero(values.size());
    Array volumes = Array::Zero(values.size());
    for (int item = 0; item < values.size(); ++item) {
      sums[roots_[item]] += degrees_[item] * values[item];
      volumes[roots_[item]] += degrees_[item];
    }
    for (int item = 0; item < values.size(); ++item)
      values[item] -= sums[roots_[item]] / volumes[roots_[item]];
  }

 private:
  void add_clique(std::span<const RankedEntry> ballot, const PredictorTable& predictors) {
    const int root = find_root(predictors.get_item(ballot[0].predictor));
    for (const RankedEntry& entry : ballot) {
      items_.push_back(predictors.get_item(entry.predictor));
      roots_[find_root(items_.back())] = root;
    }
    offsets_.push_back(items_.size());
    counts_.push_back(0);
  }

  [[nodiscard]] std::span<const int> get_clique(std::size_t clique) const {
    return std::span(items_).subspan(offsets_[clique], offsets_[clique + 1] - offsets_[clique]);
  }

  int find_root(int item) {
    while (roots_[item] != item) {
      roots_[item] = roots_[roots_[item]];
      item = roots_[item];
    }
    return item;
  }

  Array degrees_;
  std::vector<int> roots_;
  std::vector<int> items_;
  std::vector<std::size_t> offsets_{0};
  std::vector<double> counts_;
};

/// The conditions under which the prior follows the graph.
struct GraphCriteria {
  double max_eigenvalue;          ///< Of the slowest mode.
  double max_explained_fraction;  ///< Of the win record's variance, by any one mode.
};

/// An orthonormal basis of the utilities in which the prior covariance is diagonal. Its first
/// vectors are the constant and the slow modes, and the rest are close to the items' own axes.
class GraphBasis {
 public:
  /// A basis without slow modes.
  explicit GraphBasis(int item_count) { add_mode(Vector::Ones(item_count), 0); }

  /// By the Lanczos method. Up to `max_lanczos_steps` items the modes are exact; beyond it they are
  /// the smoothest vectors found, with their Rayleigh quotients. `excess_wins` is each item's wins
  /// less those that equal utilities predict.
  GraphBasis(const ComparisonGraph& graph, const Vector& excess_wins, const GraphCriteria& criteria,
             Control& control)
      : GraphBasis(static_cast<int>(graph.get_degrees().size())) {
    const Array& degrees = graph.get_degrees();
    const Eigen::Index max_steps = std::min<Eigen::Index>(degrees.size(), max_lanczos_steps);
    Eigen::MatrixXd vectors(degrees.size(), max_steps);
    Eigen::MatrixXd projection = Eigen::MatrixXd::Zero(max_steps, max_steps);
    Rng rng(0);
    Eigen::Index size = 0;
    for (Vector next = Vector::Zero(degrees.size()); size < max_steps; ++size) {
      control.check_cancelled();
      if (!orthonormalize(next, graph, vectors.leftCols(size))) {
        for (double& value : next) value = rng.normal();
        if (!orthonormalize(next, graph, vectors.leftCols(size))) break;
      }
      vectors.col(size) = next;
      next = graph.apply_laplacian(next);
      const Vector weighted = degrees * next.array();
      projection(size, size) = vectors.col(size).dot(weighted);
      if (size > 0) projection(size, size - 1) = vectors.col(size - 1).dot(weighted);
    }
    if (size == 0) return;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
        projection.topLeftCorner(size, size));
    constexpr double tolerance = 1e-9;  // for a record in which all items are equal
    if (solver.eigenvalues()[0] > criteria.max_eigenvalue) return;
    const double max_explained_square =
        criteria.max_explained_fraction * (excess_wins.array().square() / degrees).sum();
    for (int index = 0; index < std::min<Eigen::Index>(size, max_mode_count); ++index) {
      const double weight = 1 / std::max(solver.eigenvalues()[index], min_eigenvalue) - 2;
      if (weight < min_weight) break;
      const Vector mode = vectors.leftCols(size) * solver.eigenvectors().col(index);
      if (std::pow(mode.dot(excess_wins), 2) > max_explained_square + tolerance) {
        *this = GraphBasis(static_cast<int>(degrees.size()));
        return;
      }
      add_mode(mode, weight);
    }
  }

  /// The prior weight of each leading vector: 0 for the constant, then 1 / λ − 2.
  [[nodiscard]] const std::vector<double>& get_weights() const { return weights_; }

  void convert_to_modes(Eigen::Ref<Vector> values) const {
    for (const Vector& normal : reflections_) values -= normal * normal.dot(values);
  }

  void convert_to_items(Eigen::Ref<Vector> values) const {
    for (std::size_t index = reflections_.size(); index-- > 0;)
      values -= reflections_[index] * reflections_[index].dot(values);
  }

 private:
  static constexpr int max_lanczos_steps = 200;
  static constexpr int max_mode_count = 48;
  static constexpr double min_eigenvalue = 1e-9;
  static constexpr double min_weight = 1e-3;

  /// Returns false if `vector` lies in the span of `previous` and the null space.
  static bool orthonormalize(Vector& vector, const ComparisonGraph& graph,
                             const Eigen::Ref<const Eigen::MatrixXd>& previous) {
    constexpr double min_norm = 1e-7;
    const Array& degrees = graph.get_degrees();
    for (int pass = 0; pass < 2; ++pass) {
      graph.center_components(vector);
      const Vector weighted = degrees * vector.array();
      const Vector overlaps = previous.transpose() * weighted;
      vector -= previous * overlaps;
    }
    const double norm = std::sqrt((degrees * vector.array().square()).sum());
    if (norm < min_norm) return false;
    vector /= norm;
    return true;
  }

  /// Appends the Householder reflection that maps `mode`, less its earlier modes, to the next axis.
  void add_mode(Vector mode, double weight) {
    const Eigen::Index axis = std::ssize(reflections_);
    convert_to_modes(mode);
    mode.head(axis).setZero();
    mode[axis] += std::copysign(mode.norm(), mode[axis]);
    reflections_.emplace_back(mode * (std::numbers::sqrt2 / mode.norm()));
    weights_.push_back(weight);
  }

  std::vector<Vector> reflections_;  ///< Each has length √2.
  std::vector<double> weights_;
};

}  // namespace pyrank::utility
