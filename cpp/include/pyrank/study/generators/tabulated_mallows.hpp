// Classical Mallows ballots of a few items. It draws the same ballots from a random stream as
// `RepeatedInsertionSampler`, with integer comparisons and one table lookup for each ballot.
#pragma once

#include <pyrank/mallows/distribution/repeated_insertion.hpp>
#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

template <int ItemCount>
class TabulatedMallowsGenerator {
 public:
  explicit TabulatedMallowsGenerator(double alpha) {
    const mallows::RepeatedInsertionSampler sampler(ItemCount, alpha);
    const std::vector<double>& weights = sampler.get_cumulative_weights();
    int order_count = 1;
    for (int item = 1; item < ItemCount; ++item) {
      order_count *= item + 1;
      for (int inversion_count = 0; inversion_count < item; ++inversion_count)
        cutoffs_[item][inversion_count] = find_cutoff(weights[item], weights[inversion_count]);
    }
    ranks_.resize(order_count);
    for (int index = 0; index < order_count; ++index) {
      Order vote = make_identity_order(ItemCount);
      int digit_weight = order_count;
      for (int item = 1; item < ItemCount; ++item) {
        digit_weight /= item + 1;
        move_element(vote, item, item - index / digit_weight % (item + 1));
      }
      for (int position = 0; position < ItemCount; ++position)
        ranks_[index][vote[position]] = position + 1;
    }
  }

  void operator()(const ProfileRequest& request, Rng& rng, SimulatedProfile& profile) const {
    if (request.get_item_count() != ItemCount)
      throw std::invalid_argument("true_order must have " + std::to_string(ItemCount) + " items");
    profile.allocate_ballots(request.judge_count, ItemCount);
    Rng local_rng = rng;  // A local copy stays in registers.
    for (int judge = 0; judge < request.judge_count; ++judge) {
      int index = 0;
      for (int item = 1; item < ItemCount; ++item) {
        const std::uint64_t fraction = local_rng.next_bits() >> (64 - fraction_bits);
        index *= item + 1;
        for (int inversion_count = 0; inversion_count < item; ++inversion_count)
          index += fraction >= cutoffs_[item][inversion_count];
      }
      double* const ballot = profile.ranks.data() + std::ptrdiff_t{judge} * ItemCount;
      for (int position = 0; position < ItemCount; ++position)
        ballot[request.true_order[position]] = ranks_[index][position];
    }
    rng = local_rng;
  }

 private:
  static constexpr int fraction_bits = 52;  ///< As in `Rng::uniform`.

  /// The smallest fraction whose uniform variate, times `total_weight`, exceeds `weight`.
  static std::uint64_t find_cutoff(double total_weight, double weight) {
    std::uint64_t cutoff = 0;
    for (std::uint64_t step = std::uint64_t{1} << fraction_bits; step > 0; step /= 2) {
      const double uniform = std::ldexp(static_cast<double>(cutoff + step) - 0.5, -fraction_bits);
      if (uniform * total_weight <= weight) cutoff += step;
    }
    return cutoff;
  }

  std::array<std::array<std::uint64_t, ItemCount>, ItemCount> cutoffs_{};
  /// By the items' inversion counts as a mixed-radix number, then by true position.
  std::vector<std::array<double, ItemCount>> ranks_;
};

}  // namespace pyrank::study
