// How a fit is run, and which of its normalizers are simulated.
#pragma once

#include <pyrank/mallows/data/sufficient_statistics.hpp>

namespace pyrank::mallows {

/// How the normalizers of biased patterns are evaluated.
enum class NormalizerMethod : std::uint8_t { Automatic, Tabulated, Simulated };

struct SamplerConfig {
  int chain_count = 4;
  std::uint64_t seed = 0;
  int thread_count = 1;
  NormalizerMethod normalizer_method = NormalizerMethod::Automatic;
  int precision_level = 0;  ///< As in `select_tolerances`.
};

/// The size of the longest biased pattern that is tabulated. A table's cost doubles with each item,
/// for any number of judges; the cost of simulation is proportional to the number of judges.
inline int select_max_tabulated_size(const SufficientStatistics& data, NormalizerMethod method) {
  constexpr double dp_states_per_judge = 16;
  constexpr int max_automatic_size = 18;
  if (method == NormalizerMethod::Tabulated) return data.item_count;
  if (method == NormalizerMethod::Simulated) return 0;
  double judge_count = 1;
  for (const ItemSubset& subset : data.biased_subsets) judge_count += subset.count;
  return std::min(static_cast<int>(std::log2(dp_states_per_judge * judge_count)),
                  max_automatic_size);
}

/// The number of judges whose normalizer uses the exchange algorithm.
inline double count_simulated_judges(const SufficientStatistics& data, int max_tabulated_size) {
  double judge_count = 0;
  for (const ItemSubset& subset : data.biased_subsets)
    if (subset.count_members() > max_tabulated_size) judge_count += subset.count;
  return judge_count;
}

}  // namespace pyrank::mallows
