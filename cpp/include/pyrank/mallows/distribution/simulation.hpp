// Simulations of many judges at one θ.
#pragma once

#include <map>
#include <pyrank/mallows/distribution/vote_sampler.hpp>

namespace pyrank::mallows {

/// Judges × items, 1-based. The columns of `in_group` and of the result are in the latent order.
inline Matrix sample_ballots(const TableView<bool>& in_group, const Params& params,
                             std::uint64_t seed, Control& control) {
  // A large dynamic program costs more than it saves for a few votes.
  constexpr double transitions_per_observation = 20;
  constexpr double min_transitions = 5e5;
  const int item_count = static_cast<int>(in_group.cols());
  std::map<RankPattern, std::vector<int>> judges_by_pattern;
  RankPattern judge_pattern = make_rank_pattern(item_count);
  for (int judge = 0; judge < in_group.rows(); ++judge) {
    for (int item = 0; item < item_count; ++item)
      judge_pattern[item].in_group = in_group(judge, item) && params[Gamma] != 0;
    judges_by_pattern[judge_pattern].push_back(judge);
  }
  Matrix ranks(in_group.rows(), item_count);
  Order vote(item_count);
  for (const auto& [pattern, judges] : judges_by_pattern) {
    const double max_transitions =
        std::clamp(transitions_per_observation * item_count * static_cast<double>(judges.size()),
                   min_transitions, VoteSampler::default_max_transitions);
    const VoteSampler sampler(pattern, params, control, max_transitions);
    for (const int judge : judges) {
      control.check_cancelled();
      Rng rng(seed, judge);
      sampler.draw(vote, rng);
      for (int position = 0; position < item_count; ++position)
        ranks(judge, vote[position]) = position + 1;
    }
  }
  return ranks;
}

/// For each of `gaps`, the probability that a judge puts an in-group item of median latent rank
/// ahead of the item `gap` positions behind it. It is simulated, to within 0.003, because it must
/// be fast for any θ.
inline Vector estimate_precedence_probabilities(int item_count, const Params& params,
                                                const std::vector<int>& gaps, Control& control) {
  constexpr int vote_count = 1000;
  constexpr int iteration_count = 40;
  // Only a window of items around the median is simulated.
  constexpr int min_window_size = 16;
  constexpr int max_window_size = 200;
  constexpr double window_size_per_displacement = 8;
  const int margin = static_cast<int>(window_size_per_displacement *
                                      estimate_biased_displacement(item_count, params));
  const int window_size = std::min({item_count, min_window_size + margin, max_window_size});
  const int median_item = (window_size - 1) / 2;
  const RankPattern pattern = make_rank_pattern(window_size, {median_item});
  std::vector<Order> votes(vote_count, find_modal_vote(pattern, params));
  Vector ahead_counts = Vector::Zero(std::ssize(gaps));
  VoteBatch batch;
  Rng rng(0);
  for (int iteration = 0; iteration < iteration_count; ++iteration) {
    control.check_cancelled();
    batch.reset(params);
    for (Order& vote : votes) batch.add_vote(pattern, vote);
    batch.resample_votes(rng, iteration == 0 ? warmup_mixing : incremental_mixing);
    for (const Order& vote : votes)
      for (int index = 0; index < ahead_counts.size(); ++index)
        if (std::ranges::find(vote, median_item) <
            std::ranges::find(vote, median_item + gaps[index]))
          ahead_counts[index] += 1;
  }
  return ahead_counts / (vote_count * iteration_count);
}

}  // namespace pyrank::mallows
