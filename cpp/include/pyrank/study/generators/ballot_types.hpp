// A distribution over a table of distinct ballots. Where the judges far outnumber the ballots, a
// profile is a multinomial count of each, and its cost does not depend on the number of judges.
#pragma once

#include <pyrank/study/generators/ballot_generator.hpp>
#include <pyrank/study/multinomial.hpp>

namespace pyrank::study {

/// Whether counting `type_count` distinct ballots is faster than sampling each judge's.
inline bool is_counting_faster(double type_count, int judge_count) {
  constexpr double judges_per_type = 2;
  return judges_per_type * type_count <= judge_count;
}

class BallotTypes {
 public:
  BallotTypes() = default;
  BallotTypes(Matrix ranks, const Vector& weights) : ranks_(std::move(ranks)) {
    set_weights(weights);
  }

  [[nodiscard]] int size() const { return static_cast<int>(ranks_.rows()); }
  [[nodiscard]] int get_item_count() const { return static_cast<int>(ranks_.cols()); }

  void set_weights(const Vector& weights) {
    if (weights.size() != size())
      throw std::invalid_argument("weights has " + std::to_string(weights.size()) +
                                  " values; ranks has " + std::to_string(size()) + " ballots");
    cumulative_weights_ = accumulate_weights(weights);
  }

  /// Samples `judge_count` independent ballots.
  void sample_ballots(int judge_count, Rng& rng, SimulatedProfile& profile) const {
    if (is_counting_faster(size(), judge_count)) {
      profile.ranks = ranks_;
      if (profile.counts.size() != size()) profile.counts.resize(size());
      profile.has_unit_counts = false;
      sample_multinomial(judge_count, cumulative_weights_, rng,
                         std::span(profile.counts.data(), size()));
      return;
    }
    profile.allocate_ballots(judge_count, get_item_count());
    const auto upper_ends = std::span(cumulative_weights_).subspan(1);
    for (auto ballot : profile.ranks.rowwise()) {
      const auto type = std::ranges::lower_bound(upper_ends, rng.uniform() * upper_ends.back());
      ballot = ranks_.row(type - upper_ends.begin());
    }
  }

 private:
  Matrix ranks_;
  std::vector<double> cumulative_weights_;
};

/// Sets the utilities of ballots that are permutations. Each judge's utilities are independent and
/// uniform on (0, 1), given that they agree with the ballot. The caller's stream does not advance.
inline void sample_uniform_utilities(Rng parent_rng, SimulatedProfile& profile) {
  Rng rng(parent_rng.next_bits(), 1);
  const auto item_count = profile.ranks.cols();
  profile.utilities.setZero(item_count);
  std::vector<double> sorted_utilities(item_count);
  for (int ballot = 0; ballot < profile.ranks.rows(); ++ballot) {
    for (int copy = 0; copy < profile.counts[ballot]; ++copy) {
      for (double& utility : sorted_utilities) utility = rng.uniform();
      std::ranges::sort(sorted_utilities, std::greater());
      for (int item = 0; item < item_count; ++item)
        profile.utilities[item] +=
            sorted_utilities[static_cast<int>(profile.ranks(ballot, item)) - 1];
    }
  }
}

}  // namespace pyrank::study
