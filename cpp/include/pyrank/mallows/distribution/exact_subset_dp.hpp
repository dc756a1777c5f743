// Z for a few items, by dynamic programming over all subsets. The total weight of the votes on a
// subset is the sum, over its possible first items, of that item's odds against the rest times the
// total weight of the rest.
#pragma once

#include <array>
#include <pyrank/core/control.hpp>
#include <pyrank/mallows/distribution/model.hpp>

namespace pyrank::mallows {

using ParamsBatch = Eigen::Matrix3Xd;  ///< One θ in each column.
using ValueBatch = Eigen::ArrayXd;     ///< One value for each column of a `ParamsBatch`.

/// Evaluates `LaneCount` values of θ at once, one in each SIMD lane.
template <int LaneCount = 1>
class ExactSubsetDp {
 public:
  /// log Z at each column of `batch`.
  Eigen::Array<double, LaneCount, 1> compute_log_normalizers(
      const RankPattern& pattern, const Eigen::Matrix<double, parameter_count, LaneCount>& batch) {
    const auto item_count = static_cast<unsigned>(pattern.size());
    const unsigned subset_count = 1U << item_count;
    if (weights_.size() < subset_count) {
      odds_.resize(subset_count);
      weights_.resize(subset_count);
    }
    Eigen::Array<double, LaneCount, 1> log_normalizers;
    for (int lane = 0; lane < LaneCount; ++lane)
      log_normalizers[lane] = initialize_pair_odds(pattern, batch.col(lane), lane);
    accumulate_weights(item_count, odds_.data(), weights_.data());
    for (int lane = 0; lane < LaneCount; ++lane)
      log_normalizers[lane] += std::log(weights_[subset_count - 1].lanes[lane]);
    return log_normalizers;
  }

  /// log Z at any number of columns.
  ValueBatch compute_log_normalizers(const RankPattern& pattern, const ParamsBatch& batch,
                                     Control& control) {
    const int column_count = static_cast<int>(batch.cols());
    if (column_count == 1) return ExactSubsetDp<>().compute_log_normalizers(pattern, batch);
    ValueBatch log_normalizers(column_count);
    for (int first = 0; first < column_count; first += LaneCount) {
      control.check_cancelled();
      const auto columns =
          Eigen::ArrayXi::LinSpaced(LaneCount, first, first + LaneCount - 1).min(column_count - 1);
      log_normalizers(columns) =
          compute_log_normalizers(pattern, batch(Eigen::indexing::all, columns));
    }
    return log_normalizers;
  }

  double compute_log_normalizer(const RankPattern& pattern, const Params& params)
    requires(LaneCount == 1)
  {
    return compute_log_normalizers(pattern, params)[0];
  }

 private:
  struct alignas(LaneCount * sizeof(double)) Packet {
    std::array<double, LaneCount> lanes;
  };

  /// Indexes the items by their position in the modal vote, so that no odds exceed 1. Returns the
  /// log weight of that vote.
  double initialize_pair_odds(const RankPattern& pattern, const Params& params, int lane) {
    const auto fill_odds = [&](const auto& get_item) {
      for (unsigned later = 0; later < pattern.size(); ++later)
        for (unsigned earlier = 0; earlier < later; ++earlier)
          odds_[1U << later | 1U << earlier].lanes[lane] =
              std::exp(-compute_log_odds(params, get_item(earlier), get_item(later)));
    };
    if (std::abs(params[Gamma]) <= params[Alpha]) {  // the modal vote is the latent order
      fill_odds([&](int position) { return pattern[position]; });
      return 0;
    }
    const Order modal_vote = find_modal_vote(pattern, params);
    fill_odds([&](int position) { return pattern[modal_vote[position]]; });
    return -params.dot(compute_vote_statistics(pattern, modal_vote));
  }

  /// `odds[subset]` is the weight of putting the subset's last item ahead of its other items. The
  /// caller sets it for subsets of two items.
  PYRANK_TARGET_CLONES static void accumulate_weights(unsigned item_count, Packet* __restrict odds,
                                                      Packet* __restrict weights) {
    weights[0].lanes.fill(1);
    for (unsigned subset = 1; subset < 1U << item_count; ++subset) {
      const unsigned highest_bit = std::bit_floor(subset);
      const unsigned lowest_bit = subset & (0U - subset);
      Packet product = weights[0];
      if (lowest_bit != highest_bit) {
        const Packet& pair_odds = odds[highest_bit | lowest_bit];
        const Packet& other_odds = odds[subset ^ lowest_bit];
        for (int lane = 0; lane < LaneCount; ++lane)
          product.lanes[lane] = pair_odds.lanes[lane] * other_odds.lanes[lane];
      }
      odds[subset] = product;
      Packet total{};
      for (unsigned remaining = subset; remaining != 0; remaining &= remaining - 1) {
        const unsigned leader_bit = remaining & (0U - remaining);
        const Packet& leader_odds = odds[subset & (2 * leader_bit - 1)];
        const Packet& suffix_weight = weights[subset ^ leader_bit];
        for (int lane = 0; lane < LaneCount; ++lane)
          total.lanes[lane] += leader_odds.lanes[lane] * suffix_weight.lanes[lane];
      }
      weights[subset] = total;
    }
  }

  std::vector<Packet> odds_;
  std::vector<Packet> weights_;
};

/// Fills the widest vector registers.
using BatchedSubsetDp = ExactSubsetDp<8>;

}  // namespace pyrank::mallows
