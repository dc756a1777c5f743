// Pairwise wins of ballots that are permutations with a count of 1. One word holds an item's ranks
// on eight ballots, so one subtraction compares two items on all of them.
#pragma once

#include <cstdint>
#include <pyrank/core/types.hpp>

namespace pyrank::rules {

class PackedWinCounter {
 public:
  static constexpr int max_item_count = 127;  ///< A rank leaves the high bit of its byte free.

  /// Overwrites `wins`, which must be items × items.
  template <class Ranks>
  void count_wins(const Ranks& ranks, Matrix& wins) {
    const auto ballot_count = ranks.rows();
    const auto item_count = ranks.cols();
    const auto word_count = (ballot_count + ranks_per_word - 1) / ranks_per_word;
    words_.resize(item_count * word_count);
    const auto pack_word = [&](Eigen::Index word, Eigen::Index packed_count) {
      for (Eigen::Index item = 0; item < item_count; ++item) {
        std::uint64_t packed = 0;
        for (Eigen::Index index = 0; index < packed_count; ++index)
          packed =
              packed << 8U | static_cast<std::int64_t>(ranks(word * ranks_per_word + index, item));
        words_[item * word_count + word] = packed;
      }
    };
    // A constant count lets the compiler unroll the loop for the full words.
    const auto full_word_count = ballot_count / ranks_per_word;
    for (Eigen::Index word = 0; word < full_word_count; ++word) pack_word(word, ranks_per_word);
    if (full_word_count < word_count) pack_word(full_word_count, ballot_count % ranks_per_word);
    for (Eigen::Index item = 0; item < item_count; ++item) {
      wins(item, item) = 0;
      for (Eigen::Index other_item = 0; other_item < item; ++other_item) {
        std::int64_t win_count = 0;
        for (Eigen::Index word = 0; word < word_count; ++word)
          win_count += count_smaller_bytes(words_[item * word_count + word],
                                           words_[other_item * word_count + word]);
        wins(item, other_item) = static_cast<double>(win_count);
        wins(other_item, item) = static_cast<double>(ballot_count - win_count);
      }
    }
  }

 private:
  static constexpr int ranks_per_word = 8;

  static int count_smaller_bytes(std::uint64_t word, std::uint64_t other_word) {
    constexpr std::uint64_t low_bits = 0x0101010101010101U;
    constexpr std::uint64_t high_bits = low_bits << 7U;
    const std::uint64_t borrows = ~((word | high_bits) - other_word) & high_bits;
    return static_cast<int>((borrows >> 7U) * low_bits >> 56U);  // The top byte sums all bytes.
  }

  std::vector<std::uint64_t> words_;  ///< By item, then by group of ballots.
};

}  // namespace pyrank::rules
