// Ballots from the Mallows family. With bias, the in-group item of judge j is item j mod
// item_count.
#pragma once

#include <memory>
#include <pyrank/mallows/distribution/normalizer.hpp>
#include <pyrank/mallows/distribution/vote_sampler.hpp>
#include <pyrank/study/generators/tabulated_mallows.hpp>

namespace pyrank::study {

class MallowsGenerator {
 public:
  /// With bias, there is one sampler for each true position of the in-group item. Without bias, all
  /// judges share one sampler.
  MallowsGenerator(int item_count, const Params& params, Control& control)
      : sampled_order_(item_count), sampler_indices_(item_count) {
    if (item_count < 1)
      throw std::invalid_argument("item_count must be at least 1; got " +
                                  std::to_string(item_count));
    auto samplers = std::make_shared<std::vector<VoteSampler>>();
    if (params[Gamma] == 0) {
      samplers->emplace_back(lineup_of(item_count), params, control);
    } else {
      for (int position = 0; position < item_count; ++position)
        samplers->emplace_back(lineup_of(item_count, {position}), params, control,
                               total_step_budget / item_count);
    }
    samplers_ = std::move(samplers);
  }

  void operator()(const ProfileRequest& request, Rng& rng, SimulatedProfile& profile) {
    const Order& true_order = request.true_order;
    const int item_count = static_cast<int>(sampled_order_.size());
    if (std::ssize(true_order) != item_count)
      throw std::invalid_argument("true_order has " + std::to_string(true_order.size()) +
                                  " items; the generator has " + std::to_string(item_count));
    if (samplers_->size() > 1)
      for (int position = 0; position < item_count; ++position)
        sampler_indices_[true_order[position]] = position;
    profile.allocate_ballots(request.judge_count, item_count);
    Matrix& ranks = profile.ranks;
    int in_group_item = 0;  // judge % item_count, without a division.
    for (int judge = 0; judge < ranks.rows(); ++judge) {
      (*samplers_)[sampler_indices_[in_group_item]].draw(sampled_order_, rng);
      for (int position = 0; position < item_count; ++position)
        ranks(judge, true_order[sampled_order_[position]]) = position + 1;
      in_group_item = in_group_item + 1 < item_count ? in_group_item + 1 : 0;
    }
  }

 private:
  /// The limit on dynamic programming steps for exact sampling, which the samplers share equally.
  static constexpr double total_step_budget = 2e7;

  std::shared_ptr<const std::vector<VoteSampler>> samplers_;
  Order sampled_order_;               ///< Of true positions.
  std::vector<int> sampler_indices_;  ///< By in-group item.
};

/// The fastest generator for these arguments. All of them draw the same ballots.
template <int TabulatedItemCount = 6>
BallotGenerator make_mallows_generator(int item_count, const Params& params, Control& control) {
  if (item_count == TabulatedItemCount && params[Beta] == 0 && params[Gamma] == 0)
    return {TabulatedMallowsGenerator<TabulatedItemCount>(params[Alpha])};
  if constexpr (TabulatedItemCount > 3)
    return make_mallows_generator<TabulatedItemCount - 1>(item_count, params, control);
  return {MallowsGenerator(item_count, params, control)};
}

/// [item, position] is the in-group bias term of −log Pr(ballots) when the item has that true
/// position.
inline Matrix compute_bias_costs(int item_count, int judge_count, const Params& params,
                                 Control& control) {
  Matrix costs = Matrix::Zero(item_count, item_count);
  if (params[Gamma] == 0) return costs;
  for (int position = 0; position < item_count; ++position) {
    const double log_normalizer =
        compute_log_normalizer(lineup_of(item_count, {position}), params, control);
    for (int judge = 0; judge < judge_count; ++judge)
      costs(judge % item_count, position) += log_normalizer - params[Gamma] * position;
  }
  return costs;
}

}  // namespace pyrank::study
