// Ratios of normalizers from simulated votes, for biased patterns that are too long to tabulate.
// In the exchange algorithm (Murray, Ghahramani and MacKay 2006), one vote per judge drawn under
// the proposal replaces the ratio, and the posterior is preserved exactly. Here each vote comes
// from a chain that is nearly independent of the previous vote, which `measure_mixing` checks.
#pragma once

#include <pyrank/core/control.hpp>
#include <pyrank/mallows/approximation/error_estimator.hpp>
#include <pyrank/mallows/distribution/vote_batch.hpp>

namespace pyrank::mallows {

class ExchangeRatioEstimator {
 public:
  explicit ExchangeRatioEstimator(double mixing_multiplier)
      : mixing_multiplier_(mixing_multiplier) {}

  void begin_proposal(const Params& old_params, const Params& new_params) {
    old_params_ = old_params;
    new_params_ = new_params;
    batch_.reset(new_params);
    terms_.clear();
    swaps_.clear();
  }

  /// The patterns differ at most in which ranks are in-group. `votes` concatenates one vote per
  /// judge. They must follow the old distribution, and will follow the new one.
  void add_term(const RankPattern& old_pattern, const RankPattern& new_pattern,
                std::span<int> votes) {
    const std::size_t first_swap = swaps_.size();
    if (&old_pattern != &new_pattern) append_group_swaps(old_pattern, new_pattern);
    terms_.push_back({&new_pattern, votes, first_swap, swaps_.size() - first_swap});
    const auto swaps = std::span(swaps_).subspan(first_swap);
    const int size = static_cast<int>(new_pattern.size());
    int begin = 0;
    int end = size;
    if (!swaps.empty() && old_params_ == new_params_) {  // only nearby positions are affected
      const int margin =
          min_margin +
          static_cast<int>(margin_per_displacement * std::max(mixing_multiplier_, 1.0) *
                           estimate_biased_displacement(size, new_params_));
      begin = std::max(std::min(swaps.front().old_rank, swaps.front().new_rank) - margin, 0);
      end = std::min(std::max(swaps.back().old_rank, swaps.back().new_rank) + margin + 1, size);
    }
    for (; !votes.empty(); votes = votes.subspan(size)) {
      const auto vote = votes.first(size);
      for (const auto [old_rank, new_rank] : swaps)
        std::swap(find_item(vote, old_rank), find_item(vote, new_rank));
      batch_.add_vote(new_pattern, vote.subspan(begin, end - begin));
    }
  }

  /// Resamples the votes, and estimates the sum over the judges of log (old Z / new Z).
  double estimate_log_ratio(Rng& rng) {
    if (terms_.empty()) return 0;
    batch_.resample_votes(rng, mixing_multiplier_);
    double total = 0;
    for (const Term& term : terms_) {
      const auto swaps = std::span(swaps_).subspan(term.first_swap, term.swap_count);
      const std::size_t size = term.pattern->size();
      for (auto votes = term.votes; !votes.empty(); votes = votes.subspan(size)) {
        const auto vote = votes.first(size);
        if (new_params_ != old_params_)
          total += (new_params_ - old_params_).dot(compute_vote_statistics(*term.pattern, vote));
        if (!swaps.empty()) total += estimate_swap_log_ratio(swaps, vote);
      }
    }
    return total;
  }

  /// Resamples a copy of the first of `votes` an expected `resample_count` times, and adds the
  /// series of its statistics to `error_estimator`.
  void measure_mixing(const RankPattern& pattern, const Params& params, std::span<const int> votes,
                      double resample_count, NormalizerErrorEstimator& error_estimator, Rng& rng,
                      Control& control) {
    constexpr int min_series_length = 500;  // centering a shorter series induces a correlation
    if (rng.uniform() * min_series_length > resample_count) return;
    Eigen::MatrixX3d series(std::max(static_cast<int>(resample_count), min_series_length),
                            parameter_count);
    Order vote(votes.begin(), votes.begin() + std::ssize(pattern));
    for (auto row : series.rowwise()) {
      control.check_cancelled();
      batch_.resample_vote(pattern, params, vote, rng, mixing_multiplier_);
      row = compute_vote_statistics(pattern, vote);
    }
    error_estimator.add_vote_series(series.rowwise() - series.colwise().mean());
  }

 private:
  // The positions that are resampled on each side of the changed ranks.
  static constexpr int min_margin = 2;
  static constexpr double margin_per_displacement = 4;

  /// An in-group flag that moves between two ranks.
  struct GroupSwap {
    int old_rank;
    int new_rank;
  };

  struct Term {
    const RankPattern* pattern;
    std::span<int> votes;
    std::size_t first_swap;
    std::size_t swap_count;
  };

  void append_group_swaps(const RankPattern& old_pattern, const RankPattern& new_pattern) {
    std::size_t next_old_index = swaps_.size();
    std::size_t next_new_index = swaps_.size();
    for (int rank = 0; rank < std::ssize(new_pattern); ++rank) {
      if (old_pattern[rank].in_group == new_pattern[rank].in_group) continue;
      const bool becomes_in_group = new_pattern[rank].in_group != 0;
      std::size_t& index = becomes_in_group ? next_new_index : next_old_index;
      if (index == swaps_.size()) swaps_.emplace_back();
      if (becomes_in_group) {
        swaps_[index].new_rank = rank;
      } else {
        swaps_[index].old_rank = rank;
      }
      ++index;
    }
  }

  /// Searches outward from the latent rank of `item`.
  static int& find_item(std::span<int> vote, int item) {
    int left = item;
    int right = item;
    while (true) {
      if (vote[left] == item) return vote[left];
      if (vote[right] == item) return vote[right];
      left = std::max(left - 1, 0);
      right = std::min(right + 1, static_cast<int>(vote.size()) - 1);
    }
  }

  /// Sums over `vote` and the vote with `swaps` reverted, which removes most of the variance.
  double estimate_swap_log_ratio(std::span<const GroupSwap> swaps, std::span<int> vote) {
    Statistics delta = Statistics::Zero();  // on reverting the swaps
    double rank_shift = 0;
    reverted_vote_.assign(vote.begin(), vote.end());
    for (const auto [old_rank, new_rank] : swaps) {
      int* const source = &find_item(reverted_vote_, new_rank);
      int* const target = &find_item(reverted_vote_, old_rank);
      const int min_rank = std::min(old_rank, new_rank);
      const int max_rank = std::max(old_rank, new_rank);
      const auto between_count =
          std::count_if(std::min(source, target), std::max(source, target),
                        [&](int item) { return min_rank < item && item < max_rank; });
      const auto distance = target - source;
      const auto gap_delta = (old_rank - new_rank) * distance;
      const auto inversion_delta = (gap_delta > 0 ? 1 : -1) * (1 + 2 * between_count);
      delta +=
          Eigen::Vector3<std::ptrdiff_t>(inversion_delta, gap_delta - inversion_delta, distance)
              .cast<double>();
      rank_shift += new_rank - old_rank;
      std::swap(*source, *target);
    }
    const double bias_energy = old_params_[Gamma] * delta[Gamma];
    return log_add_exp(-bias_energy, bias_energy - old_params_.dot(delta)) -
           old_params_[Gamma] * rank_shift - log_add_exp(0, -new_params_.dot(delta));
  }

  double mixing_multiplier_;
  Params old_params_;
  Params new_params_;
  VoteBatch batch_;
  std::vector<Term> terms_;
  std::vector<GroupSwap> swaps_;
  Order reverted_vote_;
};

}  // namespace pyrank::mallows
