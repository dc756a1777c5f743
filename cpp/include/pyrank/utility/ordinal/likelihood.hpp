// The log-likelihood of orders and pairs is a weighted sum of terms that ballots share: one for
// each predictor, distinct pair, choice set and tie. The weights are the sufficient statistics.
#pragma once

#include <optional>
#include <pyrank/utility/ordinal/order_likelihood.hpp>
#include <pyrank/utility/ordinal/pair_likelihood.hpp>

namespace pyrank::utility {

class OrdinalLikelihood {
 public:
  OrdinalLikelihood(const OrdinalData& data, const DistinctBallots& ballots, Control& control)
      : ballot_count_(ballots.size()) {
    constexpr int ballots_per_check = 1024;
    std::optional<OmittedSetBuilder> omitted;
    if (data.is_top_list) omitted.emplace(ballots, data.entries.item_count, orders_.sets);
    for (int index = 0; index < ballots.size(); ++index) {
      if (index % ballots_per_check == 0) control.check_cancelled();
      const auto ballot = ballots.get_ballot(index);
      if (omitted)
        add_order(index, ballot, omitted->build_omitted_set(ballot, orders_.sets));
      else if (ballot.size() == 2)
        add_pair(index, ballot[0], ballot[1], data.is_pairwise);
      else
        add_order(index, ballot, ChoiceSets::empty_set);
    }
    offsets_[Pair] = ballots.predictors.size();
    offsets_[Set] = offsets_[Pair] + pairs_.size();
    offsets_[Tie] = offsets_[Set] + orders_.sets.size();
  }

  [[nodiscard]] int get_term_count() const { return offsets_[Tie] + orders_.get_tie_count(); }

  /// The weight of each term, given that of each distinct ballot.
  [[nodiscard]] Array compute_statistics(const Vector& ballot_weights) const {
    Array statistics = Array::Zero(get_term_count());
    for (const Occurrence& occurrence : occurrences_)
      statistics[offsets_[occurrence.kind] + occurrence.index] +=
          occurrence.weight * ballot_weights[occurrence.ballot];
    return statistics;
  }

  [[nodiscard]] double compute_total(const Array& predictors, const Array& statistics) const {
    if (has_orders() && !OrderLikelihood::is_in_range(predictors)) return impossible;
    return (statistics * compute_terms(predictors)).sum();
  }

  /// The log-likelihood of each distinct ballot.
  [[nodiscard]] Vector compute_pointwise(const Array& predictors) const {
    const Array terms = compute_terms(predictors);
    Vector values = Vector::Zero(ballot_count_);
    for (const Occurrence& occurrence : occurrences_)
      values[occurrence.ballot] +=
          occurrence.weight * terms[offsets_[occurrence.kind] + occurrence.index];
    return values;
  }

  /// The gradient of `compute_total` by the predictors.
  [[nodiscard]] Array compute_gradient(const Array& predictors, const Array& statistics) const {
    Array gradient = statistics.head(predictors.size());
    pairs_.add_gradient(predictors, statistics.segment(offsets_[Pair], pairs_.size()), gradient);
    if (has_orders())
      orders_.add_gradient(predictors, statistics.segment(offsets_[Set], orders_.sets.size()),
                           statistics.tail(orders_.get_tie_count()), gradient);
    return gradient;
  }

 private:
  enum TermKind : std::uint8_t { Win, Pair, Set, Tie };

  struct Occurrence {
    int ballot;
    TermKind kind;
    int index;
    double weight;
  };

  [[nodiscard]] bool has_orders() const { return orders_.sets.size() > 1; }

  [[nodiscard]] Array compute_terms(const Array& predictors) const {
    Array terms = Array::Zero(get_term_count());
    terms.head(predictors.size()) = predictors;
    pairs_.compute_terms(predictors, terms.segment(offsets_[Pair], pairs_.size()));
    if (has_orders())
      orders_.compute_terms(predictors, terms.segment(offsets_[Set], orders_.sets.size()),
                            terms.tail(orders_.get_tie_count()));
    return terms;
  }

  void add_pair(int ballot, RankedEntry first, RankedEntry second, bool is_pairwise) {
    if (first.value == second.value && !is_pairwise) return;
    const double share = is_pairwise ? compute_win_share(first, second) : 1;
    occurrences_.push_back({ballot, Pair, pairs_.find_pair(first.predictor, second.predictor), 1});
    occurrences_.push_back({ballot, Win, first.predictor, share});
    if (share < 1) occurrences_.push_back({ballot, Win, second.predictor, 1 - share});
  }

  /// Works from the last group of tied entries to the first, growing the choice set.
  void add_order(int ballot, std::span<const RankedEntry> entries, int set) {
    auto end =
        std::ranges::find_if(entries, [](auto entry) { return !std::isfinite(entry.value); });
    while (end != entries.begin()) {
      const auto first =
          std::ranges::lower_bound(entries.begin(), end, end[-1].value, {}, &RankedEntry::value);
      const std::span<const RankedEntry> group(first, end);
      const int remaining_set = set;
      for (const RankedEntry& entry : group) set = orders_.sets.add_member(set, entry.predictor);
      end = first;
      if (remaining_set == ChoiceSets::empty_set) continue;
      if (group.size() > 1) {
        occurrences_.push_back({ballot, Tie, orders_.find_tie(group, remaining_set), 1});
      } else {
        occurrences_.push_back({ballot, Win, first->predictor, 1});
        occurrences_.push_back({ballot, Set, set, 1});
      }
    }
  }

  int ballot_count_;
  PairLikelihood pairs_;
  OrderLikelihood orders_;
  std::array<int, 4> offsets_{};  ///< The first term of each kind.
  std::vector<Occurrence> occurrences_;
};

}  // namespace pyrank::utility
