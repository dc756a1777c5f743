// Classical Mallows votes by repeated insertion: each item in turn is inserted ahead of k better
// items, with weight e^(−αk). Branch mispredictions would dominate the cost, so k comes from a
// guide table, and short votes are built in one word or one vector register.
#pragma once

#include <pyrank/core/random.hpp>
#include <pyrank/core/types.hpp>
#include <span>

namespace pyrank::mallows {

class RepeatedInsertionSampler {
 public:
  RepeatedInsertionSampler(int item_count, double alpha) {
    double total = 0;
    for (int inversion_count = 0; inversion_count < item_count; ++inversion_count) {
      total += std::exp(-alpha * inversion_count);
      cumulative_weights_.push_back(total);
    }
    for (double& weight : cumulative_weights_) weight *= bucket_count / total;
    for (int bucket = 0; bucket <= bucket_count; ++bucket)
      guide_table_[bucket] =
          std::ranges::lower_bound(cumulative_weights_, bucket) - cumulative_weights_.begin();
  }

  [[nodiscard]] const std::vector<double>& get_cumulative_weights() const {
    return cumulative_weights_;
  }

  void sample_vote(std::span<int> vote, Rng& rng) const {
    if (vote.size() <= max_word_items) {
      sample_in_word(vote, rng);
    } else if (vote.size() <= max_vector_items) {
      sample_in_vector(vote, rng);
    } else {
      for (int item = 0; item < std::ssize(vote); ++item) {
        vote[item] = item;
        move_element(vote, item, sample_position(item, rng));
      }
    }
  }

 private:
  static constexpr int bucket_count = 256;
  static constexpr int bits_per_item = 4;
  static constexpr int max_word_items = 1 << bits_per_item;
  static constexpr std::int8_t max_vector_items = 32;

  /// The position of `item` among the items 0 … `item`.
  int sample_position(int item, Rng& rng) const {
    const double threshold = rng.uniform() * cumulative_weights_[item];
    int inversion_count = guide_table_[static_cast<int>(threshold)];
    while (threshold > cumulative_weights_[inversion_count]) ++inversion_count;
    return item - inversion_count;
  }

  void sample_in_word(std::span<int> vote, Rng& rng) const {
    std::uint64_t word = 0;
    Rng local_rng = rng;  // a local copy stays in registers
    for (int item = 1; item < std::ssize(vote); ++item) {
      const int shift = bits_per_item * sample_position(item, local_rng);
      const std::uint64_t suffix = word >> shift << shift;
      word = (word ^ suffix) | suffix << bits_per_item | static_cast<std::uint64_t>(item) << shift;
    }
    rng = local_rng;
    for (int& item : vote) {
      item = static_cast<int>(word % max_word_items);
      word >>= bits_per_item;
    }
  }

  void sample_in_vector(std::span<int> vote, Rng& rng) const {
    const auto item_count = static_cast<std::int8_t>(vote.size());
    std::array<std::int8_t, max_vector_items> insertion_positions{};
    for (int item = 1; item < item_count; ++item)
      insertion_positions[item] = static_cast<std::int8_t>(sample_position(item, rng));
    std::array<std::int8_t, max_vector_items> positions = insertion_positions;
    for (std::int8_t item = 1; item < item_count; ++item) {
      const std::int8_t insertion_position = insertion_positions[item];
      for (std::int8_t other_item = 0; other_item < max_vector_items; ++other_item)
        positions[other_item] +=
            (other_item < item) & (positions[other_item] >= insertion_position);
    }
    for (int item = 0; item < item_count; ++item) vote[positions[item]] = item;
  }

  std::vector<double> cumulative_weights_;  ///< Of at most 0, 1, 2, … inversions.
  std::array<int, bucket_count + 1> guide_table_{};
};

}  // namespace pyrank::mallows
