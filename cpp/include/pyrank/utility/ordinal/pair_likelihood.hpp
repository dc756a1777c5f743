// The Bradley–Terry likelihood: the log-odds that one side wins are the difference of their η.
#pragma once

#include <pyrank/utility/ordinal/ballots.hpp>

namespace pyrank::utility {

/// Its terms are −log(e^η + e^η′) for each distinct pair, so its cost does not follow the number of
/// comparisons. The numerators, which are linear in η, are left to `OrdinalLikelihood`.
class PairLikelihood {
 public:
  [[nodiscard]] int size() const { return static_cast<int>(pairs_.size()); }

  int find_pair(int predictor, int other_predictor) {
    const int index = interner_(hash_index(predictor) + hash_index(other_predictor));
    if (index == size()) pairs_.push_back({predictor, other_predictor});
    return index;
  }

  void compute_terms(const Array& predictors, Eigen::Ref<Array> terms) const {
    Array softplus = compute_differences(predictors);
    transform_in_place(softplus, [](double x) {
      return (x > 0 ? x : 0) + approximate_log(1 + approximate_exp(-std::abs(x)));
    });
    for (int index = 0; index < size(); ++index)
      terms[index] = -softplus[index] - predictors[pairs_[index].second];
  }

  /// Adds the gradient of the terms' weighted sum.
  void add_gradient(const Array& predictors, const Eigen::Ref<const Array>& counts,
                    Array& gradient) const {
    Array probabilities = compute_differences(predictors);
    transform_in_place(probabilities, [](double x) { return 1 / (1 + approximate_exp(-x)); });
    for (int index = 0; index < size(); ++index) {
      const double expected_wins = counts[index] * probabilities[index];
      gradient[pairs_[index].first] -= expected_wins;
      gradient[pairs_[index].second] -= counts[index] - expected_wins;
    }
  }

 private:
  [[nodiscard]] Array compute_differences(const Array& predictors) const {
    Array differences(size());
    for (int index = 0; index < size(); ++index)
      differences[index] = predictors[pairs_[index].first] - predictors[pairs_[index].second];
    return differences;
  }

  std::vector<std::pair<int, int>> pairs_;
  KeyInterner interner_;
};

}  // namespace pyrank::utility
