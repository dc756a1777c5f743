// The Pólya–Eggenberger urn. It starts with one copy of each of the m! orders. Each judge draws an
// order, and returns it with `contagion` × m! more copies. A contagion of 0 is impartial culture,
// and 1 / m! is impartial anonymous culture.
#pragma once

#include <pyrank/study/generators/ballot_types.hpp>

namespace pyrank::study {

class UrnGenerator {
 public:
  UrnGenerator(int item_count, double contagion) : item_count_(item_count), contagion_(contagion) {
    if (item_count < 1 || item_count > max_item_count || !(contagion >= 0))
      throw std::invalid_argument("item_count must be in 1 to " + std::to_string(max_item_count) +
                                  ", and contagion must be non-negative");
    for (int factor = 2; factor <= item_count; ++factor) order_count_ *= factor;
  }

  void operator()(const ProfileRequest& request, Rng& rng, SimulatedProfile& profile) {
    if (item_count_ <= max_enumerated_items &&
        is_counting_faster(order_count_, request.judge_count))
      sample_counts(request.judge_count, rng, profile);
    else
      sample_sequentially(request.judge_count, rng, profile);
    if (request.needs_utilities) sample_uniform_utilities(rng, profile);
  }

 private:
  static constexpr int max_enumerated_items = 8;
  static constexpr unsigned index_bits = 10;
  static constexpr int max_item_count = 1U << index_bits;
  static constexpr double min_added_copies = 1e-15;  ///< Fewer have no effect in double precision.

  /// By de Finetti's theorem, the judges are independent given Dirichlet weights.
  void sample_counts(int judge_count, Rng& rng, SimulatedProfile& profile) {
    if (orders_.size() == 0) enumerate_orders();
    const double added_copies = contagion_ * order_count_;
    if (added_copies > min_added_copies) {
      // A gamma variate of a small shape underflows, so this samples its logarithm.
      weights_.resize(orders_.size());
      for (double& weight : weights_) {
        weight = std::log(rng.gamma(1 + 1 / added_copies));
        weight -= rng.exponential() * added_copies;
      }
      const double max_log_weight = weights_.maxCoeff();
      for (double& weight : weights_) weight = std::exp(weight - max_log_weight);
      orders_.set_weights(weights_);
    }
    orders_.sample_ballots(judge_count, rng, profile);
  }

  void enumerate_orders() {
    Matrix ranks(static_cast<int>(order_count_), item_count_);
    Order positions = make_identity_order(item_count_);
    for (auto ballot : ranks.rowwise()) {
      for (int item = 0; item < item_count_; ++item) ballot[item] = positions[item] + 1;
      std::ranges::next_permutation(positions);
    }
    orders_ = BallotTypes(ranks, Vector::Ones(ranks.rows()));
  }

  void sample_sequentially(int judge_count, Rng& rng, SimulatedProfile& profile) const {
    profile.allocate_ballots(judge_count, item_count_);
    for (int judge = 0; judge < judge_count; ++judge) {
      if (contagion_ > 0 && rng.uniform() * (1 + judge * contagion_) > 1)
        profile.ranks.row(judge) = profile.ranks.row(rng.uniform_int(judge));
      else
        sample_permutation(rng, profile.ranks.row(judge).data());
    }
  }

  /// The inside-out shuffle. Successive indices are the mixed-radix digits of one random fraction,
  /// with a relative bias below 2⁻³⁰.
  void sample_permutation(Rng& rng, double* ranks) const {
    constexpr unsigned fraction_bits = 64 - index_bits;
    constexpr std::uint64_t max_outcome_count = std::uint64_t{1} << 24U;
    std::uint64_t fraction = 0;
    std::uint64_t outcome_count = max_outcome_count;
    ranks[0] = 1;
    for (int size = 2; size <= item_count_; ++size) {
      outcome_count *= size;
      if (outcome_count > max_outcome_count) {
        fraction = rng.next_bits() >> index_bits;
        outcome_count = size;
      }
      fraction *= size;
      const std::uint64_t index = fraction >> fraction_bits;
      fraction -= index << fraction_bits;
      ranks[size - 1] = size;
      std::swap(ranks[size - 1], ranks[index]);
    }
  }

  int item_count_;
  double contagion_;
  double order_count_ = 1;
  BallotTypes orders_;  ///< Empty until first needed.
  Vector weights_;
};

}  // namespace pyrank::study
