// Plackett–Luce divides each chosen item's weight e^η by the total weight of the remaining items.
// Each distinct set of remaining items is stored once, as an earlier set plus or minus one member,
// so its total takes one addition. The cost then follows the distinct sets, not the ballots: top-3
// lists of 30 items have under 5,000.
#pragma once

#include <pyrank/utility/ordinal/ballots.hpp>

namespace pyrank::utility {

class ChoiceSets {
 public:
  static constexpr int empty_set = 0;

  ChoiceSets() : nodes_{{.parent = empty_set, .predictor = 0, .sign = 0}} { interner_(0); }

  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }

  int add_member(int set, int predictor) { return derive_set({set, predictor, 1}); }
  int remove_member(int set, int predictor) { return derive_set({set, predictor, -1}); }

  [[nodiscard]] std::uint64_t get_key(int set) const { return interner_.keys()[set]; }

  /// The sum of `weights` over each set. It is at least the smallest normal number, since
  /// subtraction can leave a rounding error of either sign.
  [[nodiscard]] Array compute_totals(const Array& weights) const {
    Array totals(size());
    totals[empty_set] = 0;
    for (int set = 1; set < size(); ++set) {
      const Node& node = nodes_[set];
      totals[set] = totals[node.parent] + node.sign * weights[node.predictor];
    }
    return totals.max(std::numeric_limits<double>::min());
  }

  /// The transpose of `compute_totals`: for each predictor, the sum of `values` over its sets.
  [[nodiscard]] Array sum_over_sets(Array values, int predictor_count) const {
    Array sums = Array::Zero(predictor_count);
    for (int set = size() - 1; set > empty_set; --set) {
      const Node& node = nodes_[set];
      values[node.parent] += values[set];
      sums[node.predictor] += node.sign * values[set];
    }
    return sums;
  }

 private:
  struct Node {
    int parent;
    int predictor;
    double sign;
  };

  int derive_set(const Node& node) {
    const std::uint64_t key = hash_index(node.predictor);
    const int set = interner_(get_key(node.parent) + (node.sign > 0 ? key : -key));
    if (set == size()) nodes_.push_back(node);
    return set;
  }

  std::vector<Node> nodes_;
  KeyInterner interner_;
};

/// Builds the set of items that a top list omits, by subtracting the listed items from all items.
/// An item that most ballots list may outweigh all others, so that subtracting it would lose every
/// digit. It is instead added where it is omitted.
class OmittedSetBuilder {
 public:
  OmittedSetBuilder(const DistinctBallots& ballots, int item_count, ChoiceSets& sets)
      : predictors_(&ballots.predictors), is_frequent_(item_count), has_entry_(item_count) {
    Array listed_counts = Array::Zero(item_count);
    for (int index = 0; index < ballots.size(); ++index)
      for (const RankedEntry& entry : ballots.get_ballot(index))
        listed_counts[predictors_->get_item(entry.predictor)] += ballots.counts[index];
    const double vote_count = ballots.counts.sum();
    for (int item = 0; item < item_count; ++item) {
      is_frequent_[item] = 2 * listed_counts[item] >= vote_count;
      if (is_frequent_[item])
        frequent_items_.push_back(item);
      else
        infrequent_set_ = sets.add_member(infrequent_set_, item);
    }
  }

  int build_omitted_set(std::span<const RankedEntry> ballot, ChoiceSets& sets) {
    int set = infrequent_set_;
    for (const RankedEntry& entry : ballot) {
      const int item = predictors_->get_item(entry.predictor);
      has_entry_[item] = true;
      if (!is_frequent_[item]) set = sets.remove_member(set, item);
    }
    for (const int item : frequent_items_)
      if (!has_entry_[item]) set = sets.add_member(set, item);
    for (const RankedEntry& entry : ballot) {
      has_entry_[predictors_->get_item(entry.predictor)] = false;
      if (std::isinf(entry.value)) set = sets.add_member(set, entry.predictor);
    }
    return set;
  }

 private:
  const PredictorTable* predictors_;
  std::vector<bool> is_frequent_;
  std::vector<bool> has_entry_;
  std::vector<int> frequent_items_;
  int infrequent_set_ = ChoiceSets::empty_set;
};

}  // namespace pyrank::utility
