// Each judge independently follows one of several generators.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>
#include <pyrank/study/multinomial.hpp>

namespace pyrank::study {

class MixtureGenerator {
 public:
  /// Unless `shares_order`, each component has a uniformly random central order of its own.
  MixtureGenerator(std::vector<BallotGenerator> components, const Vector& weights,
                   bool shares_order)
      : components_(std::move(components)),
        cumulative_weights_(accumulate_weights(weights)),
        shares_order_(shares_order),
        judge_counts_(components_.size()),
        parts_(components_.size()) {
    if (weights.size() != std::ssize(components_))
      throw std::invalid_argument("weights must have one value for each component");
  }

  void operator()(const ProfileRequest& request, Rng& rng, SimulatedProfile& profile) {
    sample_multinomial(request.judge_count, cumulative_weights_, rng, judge_counts_);
    Eigen::Index row_count = 0;
    for (std::size_t index = 0; index < components_.size(); ++index) {
      if (judge_counts_[index] == 0) continue;
      central_order_ = request.true_order;
      if (!shares_order_) rng.shuffle(central_order_);
      components_[index].generate_ballots({central_order_, static_cast<int>(judge_counts_[index])},
                                          rng, parts_[index]);
      row_count += parts_[index].ranks.rows();
    }
    // The ballots are sorted by component, which `expand_counts` undoes if their sequence matters.
    profile.has_unit_counts = false;
    profile.ranks.resize(row_count, request.get_item_count());
    profile.counts.resize(row_count);
    Eigen::Index first_row = 0;
    for (std::size_t index = 0; index < components_.size(); ++index) {
      if (judge_counts_[index] == 0) continue;
      const SimulatedProfile& part = parts_[index];
      profile.ranks.middleRows(first_row, part.ranks.rows()) = part.ranks;
      profile.counts.segment(first_row, part.ranks.rows()) = part.counts;
      first_row += part.ranks.rows();
    }
  }

 private:
  std::vector<BallotGenerator> components_;
  std::vector<double> cumulative_weights_;
  bool shares_order_;
  std::vector<double> judge_counts_;
  std::vector<SimulatedProfile> parts_;
  Order central_order_;
};

inline BallotGenerator make_mixture_generator(const std::vector<BallotGenerator>& components,
                                              const Vector& weights, bool shares_order) {
  return {.generate_ballots = MixtureGenerator(components, weights, shares_order),
          .yields_permutations =
              std::ranges::all_of(components, &BallotGenerator::yields_permutations)};
}

}  // namespace pyrank::study
