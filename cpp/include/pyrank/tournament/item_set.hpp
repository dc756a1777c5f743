// A fixed-capacity set of items, stored as bits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>

namespace pyrank::tournament {

template <int WordCount>
class ItemSet {
 public:
  static constexpr int word_bits = 64;
  static constexpr int capacity = word_bits * WordCount;
  /// The interval between a search's cancellation checks. A step is slower with wider sets.
  static constexpr unsigned steps_per_check = WordCount == 1 ? 1024 : 4;

  void toggle_item(unsigned item) {
    words_[item / word_bits] ^= std::uint64_t{1} << item % word_bits;
  }

  [[nodiscard]] bool contains(unsigned item) const {
    return (words_[item / word_bits] >> item % word_bits) & 1U;
  }

  /// Whether the set is not empty.
  explicit operator bool() const {
    return std::ranges::any_of(words_, [](std::uint64_t word) { return word != 0; });
  }

  /// Faster than the comparison of `std::array`, which calls `memcmp`.
  bool operator==(const ItemSet& other) const { return !(*this ^ other); }
  bool operator<(const ItemSet& other) const { return words_ < other.words_; }

  /// The set must not be empty.
  [[nodiscard]] int get_lowest() const {
    int word = 0;
    while (word < WordCount - 1 && words_[word] == 0) ++word;
    return word_bits * word + std::countr_zero(words_[word]);
  }

  /// The set must not be empty.
  int pop_lowest() {
    const int item = get_lowest();
    toggle_item(item);
    return item;
  }

  /// The set must contain `item`.
  [[nodiscard]] ItemSet copy_without(int item) const {
    ItemSet result = *this;
    result.toggle_item(item);
    return result;
  }

  ItemSet operator&(const ItemSet& other) const { return combine_words(other, std::bit_and()); }
  ItemSet operator|(const ItemSet& other) const { return combine_words(other, std::bit_or()); }
  ItemSet operator^(const ItemSet& other) const { return combine_words(other, std::bit_xor()); }

 private:
  ItemSet combine_words(ItemSet other, auto operation) const {
    for (int i = 0; i < WordCount; ++i) other.words_[i] = operation(words_[i], other.words_[i]);
    return other;
  }

  std::array<std::uint64_t, WordCount> words_{};
};

}  // namespace pyrank::tournament
