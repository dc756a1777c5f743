// The Plackett–Luce likelihood of partial or tied orders.
#pragma once

#include <pyrank/utility/ordinal/choice_sets.hpp>
#include <pyrank/utility/ordinal/tie_probability.hpp>

namespace pyrank::utility {

/// Its terms are minus the log total weight of each choice set, then the log probability of each
/// tie. The numerators, which are linear in η, are left to `OrdinalLikelihood`.
class OrderLikelihood {
 public:
  ChoiceSets sets;

  [[nodiscard]] int get_tie_count() const { return static_cast<int>(ties_.size()); }

  /// The index of the tie among `members` ahead of `remaining_set`.
  int find_tie(std::span<const RankedEntry> members, int remaining_set) {
    std::uint64_t key = hash_index(sets.get_key(remaining_set));
    for (const RankedEntry& member : members) key += hash_index(member.predictor);
    const int index = tie_interner_(key);
    if (index == get_tie_count()) {
      ties_.push_back({{}, remaining_set});
      for (const RankedEntry& member : members) ties_.back().predictors.push_back(member.predictor);
    }
    return index;
  }

  void compute_terms(const Array& predictors, Eigen::Ref<Array> set_terms,
                     Eigen::Ref<Array> tie_terms) const {
    const Array weights = compute_weights(predictors);
    Array totals = sets.compute_totals(weights);
    evaluate_ties(weights, totals, [&](int index, const auto& tie, std::span<double> ratios) {
      tie_terms[index] = tie.compute_log_probability(ratios);
    });
    transform_in_place(totals, [](double total) { return -approximate_log(total); });
    set_terms = totals - compute_midrange(predictors);
  }

  /// Adds the gradient of the terms' weighted sum.
  void add_gradient(const Array& predictors, const Eigen::Ref<const Array>& set_counts,
                    const Eigen::Ref<const Array>& tie_counts, Array& gradient) const {
    const Array weights = compute_weights(predictors);
    const Array totals = sets.compute_totals(weights);
    Array set_derivatives = set_counts / totals;
    evaluate_ties(weights, totals, [&](int index, const auto& tie, std::span<double> values) {
      const auto& [members, remaining_set] = ties_[index];
      tie.compute_derivatives(values);
      double sum = 0;
      for (std::size_t member = 0; member < values.size(); ++member) {
        gradient[members[member]] += tie_counts[index] * values[member];
        sum += values[member];
      }
      set_derivatives[remaining_set] += tie_counts[index] * sum / totals[remaining_set];
    });
    const auto predictor_count = static_cast<int>(predictors.size());
    gradient -= weights * sets.sum_over_sets(std::move(set_derivatives), predictor_count);
  }

  /// Whether the weights can represent these predictors.
  static bool is_in_range(const Array& predictors) {
    constexpr double max_range = 1300;
    return predictors.maxCoeff() - predictors.minCoeff() < max_range;
  }

 private:
  struct Tie {
    std::vector<int> predictors;
    int remaining_set;
  };

  static double compute_midrange(const Array& predictors) {
    return (predictors.minCoeff() + predictors.maxCoeff()) / 2;
  }

  static Array compute_weights(const Array& predictors) {
    Array weights = predictors - compute_midrange(predictors);
    transform_in_place(weights, [](double x) { return approximate_exp(x); });
    return weights;
  }

  /// Calls `visit(index, evaluator, ratios)` for each tie, after `evaluator.evaluate(ratios)`.
  template <class Visit>
  void evaluate_ties(const Array& weights, const Array& totals, Visit visit) const {
    constexpr double max_ratio = 1e50;  // so that a small tie's probability cannot underflow
    TieEnumerator enumerator;
    TieIntegrator integrator;
    std::vector<double> ratios;
    for (int index = 0; index < get_tie_count(); ++index) {
      const double inverse_total = 1 / totals[ties_[index].remaining_set];
      ratios.clear();
      for (const int predictor : ties_[index].predictors)
        ratios.push_back(std::clamp(weights[predictor] * inverse_total, 1 / max_ratio, max_ratio));
      const auto evaluate = [&](auto& evaluator) {
        evaluator.evaluate(ratios);
        visit(index, evaluator, ratios);
      };
      if (ratios.size() <= TieEnumerator::max_size)
        evaluate(enumerator);
      else
        evaluate(integrator);
    }
  }

  std::vector<Tie> ties_;
  KeyInterner tie_interner_;
};

}  // namespace pyrank::utility
