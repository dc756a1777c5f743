// One `ChebyshevTable` for each rank pattern, shared by all threads.
#pragma once

#include <map>
#include <pyrank/mallows/approximation/chebyshev_table.hpp>

namespace pyrank::mallows {

class LogNormalizerCache {
 public:
  LogNormalizerCache(const ParameterBounds& bounds, const NormalizerTolerances& tolerances)
      : bounds_(bounds), tolerances_(tolerances) {}

  [[nodiscard]] const NormalizerTolerances& get_tolerances() const { return tolerances_; }

  /// Call it only while no thread reads a table.
  void set_skip_refinement(bool skip_refinement) { tolerances_.skip_refinement = skip_refinement; }

  /// The ranks of `pattern` must be contiguous.
  ChebyshevTable& get_table(const RankPattern& pattern) {
    if (pattern.size() > max_indexed_size) return find_or_create_table(pattern);
    std::size_t key = 1;
    for (const RankedItem& item : pattern) key = 2 * key + item.in_group;
    if (lock_free_index_[key] == nullptr) lock_free_index_[key] = &find_or_create_table(pattern);
    return *lock_free_index_[key];
  }

 private:
  static constexpr unsigned max_indexed_size = 11;

  ChebyshevTable& find_or_create_table(const RankPattern& pattern) {
    const std::scoped_lock lock(mutex_);
    return tables_.try_emplace(pattern, pattern, bounds_, tolerances_).first->second;
  }

  ParameterBounds bounds_;
  NormalizerTolerances tolerances_;
  std::map<RankPattern, ChebyshevTable> tables_;
  std::array<std::atomic<ChebyshevTable*>, 2U << max_indexed_size> lock_free_index_{};
  std::mutex mutex_;
};

}  // namespace pyrank::mallows
