// Markov chains on many votes at once. The votes are concatenated, and a round proposes a
// Metropolis swap for every even pair of adjacent items and then for every odd pair. That is one
// flat loop, which vectorizes. An item keeps its direction until a swap is rejected, so it
// traverses its range in few rounds.
#pragma once

#include <bit>
#include <pyrank/core/random.hpp>
#include <pyrank/mallows/distribution/model.hpp>
#include <span>

namespace pyrank::mallows {

// Values of `mixing_multiplier` in `VoteBatch::resample_votes`.
inline constexpr double incremental_mixing = 0.5;  ///< Between the correlated draws of one chain.
inline constexpr double warmup_mixing = 2;         ///< From the modal vote.
inline constexpr double thorough_mixing = 4;  ///< From the modal vote, replacing an exact draw.

namespace detail {

inline constexpr int skip_resolution = 1 << 16;

/// Wellons's lowbias32 hash.
inline std::uint32_t hash_counter(std::uint32_t bits) {
  bits = (bits ^ bits >> 16U) * 0x7FEB352DU;
  bits = (bits ^ bits >> 15U) * 0x846CA68BU;
  return bits ^ bits >> 16U;
}

/// −log of the uniform variate `bits` / 2³², from its exponent and a series about 1 for its
/// mantissa. The error is 1e-6.
inline float convert_to_exponential(std::uint32_t bits) {
  constexpr int sqrt_half_bits = 0x3F3504F3;
  constexpr int mantissa_bit_count = 23;
  constexpr float log_two = 0.69314718F;
  const int word = std::bit_cast<int>(static_cast<float>(static_cast<int>(bits >> 1U | 1U)));
  const int exponent = (word - sqrt_half_bits) >> mantissa_bit_count;
  const float mantissa = std::bit_cast<float>(word - exponent * (1 << mantissa_bit_count));
  const float z = (mantissa - 1) / (mantissa + 1);
  const float z_squared = z * z;
  return static_cast<float>(31 - exponent) * log_two -
         z * (2 + z_squared * (0.6666F + z_squared * 0.4087F));
}

/// Applies a Metropolis swap to `pair_count` pairs of items (pattern indices) and their utilities.
/// A fraction `skip_threshold / skip_resolution` of the proposals is skipped, because pairs with
/// zero swap energy would otherwise cycle forever. The loop is branchless so that it vectorizes.
PYRANK_TARGET_CLONES inline void update_pairs(int* __restrict front_items,
                                              float* __restrict front_utilities,
                                              int* __restrict back_items,
                                              float* __restrict back_utilities, int pair_count,
                                              float inversion_energy, int skip_threshold,
                                              std::uint32_t seed) {
  for (int pair = 0; pair < pair_count; ++pair) {
    const std::uint32_t bits = hash_counter(seed + static_cast<std::uint32_t>(pair));
    const float max_energy = convert_to_exponential(bits);
    const int front_item = front_items[pair];
    const int back_item = back_items[pair];
    const float front_utility = front_utilities[pair];
    const float back_utility = back_utilities[pair];
    const float energy = back_utility - front_utility +
                         (front_item < back_item ? inversion_energy : -inversion_energy);
    const bool is_proposed = static_cast<int>(bits * 0x9E3779B1U >> 16U) >= skip_threshold;
    const bool is_swapped = (energy < max_energy) & is_proposed;
    front_items[pair] = is_swapped ? back_item : front_item;
    back_items[pair] = is_swapped ? front_item : back_item;
    front_utilities[pair] = is_swapped ? back_utility : front_utility;
    back_utilities[pair] = is_swapped ? front_utility : back_utility;
  }
}

}  // namespace detail

/// The typical distance, in positions, between an item's latent rank and its rank in a vote.
inline double estimate_displacement(int item_count, const Params& params) {
  const double decay_rate = estimate_decay_rate(params[Alpha], params[Beta]);
  // In a uniformly random vote it is about item_count / 4.
  return 1 / std::sqrt(decay_rate * decay_rate + 16.0 / item_count / item_count);
}

/// `estimate_displacement` for the worse of the two groups. It is largest where γ cancels α.
inline double estimate_biased_displacement(int item_count, const Params& params) {
  const double alpha = std::min(params[Alpha], std::abs(params[Alpha] - std::abs(params[Gamma])));
  return estimate_displacement(item_count, Params(alpha, params[Beta], 0));
}

class VoteBatch {
 public:
  /// Removes every vote, and sets the parameters of the stationary distribution.
  void reset(const Params& params) {
    params_ = params;
    pair_count_ = 0;
    max_vote_size_ = 1;
    votes_.clear();
  }

  /// Adds a vote, or a contiguous range of its positions. `resample_votes` overwrites it.
  void add_vote(const RankPattern& pattern, std::span<int> vote) {
    const int size = static_cast<int>(vote.size());
    const int first_pair = pair_count_;
    votes_.push_back(vote);
    max_vote_size_ = std::max(max_vote_size_, size);
    pair_count_ += size / 2 + 1;
    for (Slots& slots : slots_) slots.reserve(pair_count_ + vector_width);
    for (int position = 0; position < size; ++position) {
      const auto [rank, in_group] = pattern[vote[position]];
      Slots& slots = slots_[position % 2];
      slots.items[first_pair + position / 2] = vote[position];
      slots.utilities[first_pair + position / 2] =
          static_cast<float>(params_[Beta] * rank - params_[Gamma] * in_group);
    }
    // A NaN utility rejects every swap, and so separates consecutive votes.
    slots_[size % 2].utilities[pair_count_ - 1] = NAN;
    slots_[1].utilities[pair_count_ - 1] = NAN;
  }

  /// A `mixing_multiplier` of 1 leaves an autocorrelation of about 2% in the votes' statistics, as
  /// measured from 2 to 100 items and from random to near-unanimous votes.
  void resample_votes(Rng& rng, double mixing_multiplier) {
    if (votes_.empty()) return;
    const double displacement = estimate_displacement(max_vote_size_, params_);
    const double biased_displacement = estimate_biased_displacement(max_vote_size_, params_);
    const double round_count =
        mixing_multiplier *
        (base_round_count + std::max(rounds_per_displacement * displacement,
                                     rounds_per_biased_displacement * biased_displacement));
    const double skip_rate = std::min(
        max_skip_rate,
        std::max(skips_per_displacement / displacement, skips_per_vote_length / max_vote_size_));
    run_rounds(round_count, static_cast<int>(detail::skip_resolution * skip_rate), rng);
    std::size_t first_pair = 0;
    for (const auto vote : votes_) {
      for (std::size_t position = 0; position < vote.size(); ++position)
        vote[position] = slots_[position % 2].items[first_pair + position / 2];
      first_pair += vote.size() / 2 + 1;
    }
  }

  /// Resets the batch, and resamples `vote` alone.
  void resample_vote(const RankPattern& pattern, const Params& params, std::span<int> vote,
                     Rng& rng, double mixing_multiplier) {
    reset(params);
    add_vote(pattern, vote);
    resample_votes(rng, mixing_multiplier);
  }

 private:
  static constexpr int vector_width = 16;  ///< Of the widest registers: loops need no remainder.
  static constexpr double base_round_count = 3;
  static constexpr double rounds_per_displacement = 8;
  static constexpr double rounds_per_biased_displacement = 3;
  static constexpr double max_skip_rate = 0.2;
  static constexpr double skips_per_displacement = 0.08;
  static constexpr double skips_per_vote_length = 0.8;

  /// The positions of one parity.
  struct Slots {
    std::vector<int> items;
    std::vector<float> utilities;

    void reserve(int size) {
      if (std::ssize(items) >= size) return;
      items.resize(2 * size);
      utilities.resize(2 * size);
    }
  };

  void run_rounds(double round_count, int skip_threshold, Rng& rng) {
    auto& [even, odd] = slots_;
    for (Slots& slots : slots_)
      std::fill_n(slots.utilities.begin() + pair_count_, vector_width, NAN);
    const int padded_count = (pair_count_ + vector_width - 1) / vector_width * vector_width;
    const auto inversion_energy = static_cast<float>(params_[Alpha] - params_[Beta]);
    for (int round = 0; round < round_count; ++round) {
      const std::uint64_t seeds = rng.next_bits();
      detail::update_pairs(even.items.data(), even.utilities.data(), odd.items.data(),
                           odd.utilities.data(), padded_count, inversion_energy, skip_threshold,
                           static_cast<std::uint32_t>(seeds));
      detail::update_pairs(odd.items.data(), odd.utilities.data(), &even.items[1],
                           &even.utilities[1], padded_count, inversion_energy, skip_threshold,
                           static_cast<std::uint32_t>(seeds >> 32U));
    }
  }

  Params params_;
  std::array<Slots, 2> slots_;  ///< The even positions, then the odd positions.
  int pair_count_ = 0;
  int max_vote_size_ = 1;
  std::vector<std::span<int>> votes_;
};

}  // namespace pyrank::mallows
