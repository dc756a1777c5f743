#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace pyrank {

/// Assigns 64-bit keys the ids 0, 1, 2, … in order of first occurrence. It uses open addressing:
/// the subset dynamic programs spend most of their time here, and a node-based map is slower.
class KeyInterner {
 public:
  KeyInterner() { reset(0); }

  /// Removes every key, and reserves capacity for about `expected_count` keys.
  void reset(std::size_t expected_count) {
    keys_.clear();
    rehash(std::bit_ceil(4 * expected_count + 16));
  }

  int operator()(std::uint64_t key) {
    if (2 * keys_.size() >= slots_.size()) rehash(2 * slots_.size());
    int& id = find_slot(key);
    if (id < 0) {
      id = size();
      keys_.push_back(key);
    }
    return id;
  }

  [[nodiscard]] int size() const { return static_cast<int>(keys_.size()); }
  [[nodiscard]] const std::vector<std::uint64_t>& keys() const { return keys_; }

 private:
  int& find_slot(std::uint64_t key) {
    std::size_t index = key * 0x9E3779B97F4A7C15U >> shift_;
    while (slots_[index] >= 0 && keys_[slots_[index]] != key)
      index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  void rehash(std::size_t capacity) {
    slots_.assign(capacity, -1);
    shift_ = 64 - std::countr_zero(capacity);
    for (int id = 0; id < size(); ++id) find_slot(keys_[id]) = id;
  }

  std::vector<std::uint64_t> keys_;
  std::vector<int> slots_;
  unsigned shift_ = 0;
};

}  // namespace pyrank
