// Judges who score: offset[judge] + scale[judge] × utility[item] + noise[judge] × ε, where the
// utilities and ε are standard normal.
#pragma once

#include <pyrank/core/normal_sampler.hpp>
#include <pyrank/study/generators/ballot_generator.hpp>

namespace pyrank::study {

struct ScorePanelConfig {
  double median_noise;
  double offset_sd;
  double log_scale_sd;
  double log_noise_sd;
  double step;  ///< Scores are rounded to its multiples, unless it is 0.
};

inline BallotGenerator make_score_panel_generator(const ScorePanelConfig& config) {
  const auto generate_ballots = [config, normal_sampler = NormalSampler()](
                                    const ProfileRequest& request, Rng& rng,
                                    SimulatedProfile& profile) {
    const int item_count = request.get_item_count();
    std::vector<double> sorted_utilities(item_count);
    for (double& utility : sorted_utilities) utility = normal_sampler.sample(rng);
    std::ranges::sort(sorted_utilities, std::greater());
    profile.utilities.resize(item_count);
    for (int position = 0; position < item_count; ++position)
      profile.utilities[request.true_order[position]] = sorted_utilities[position];

    profile.allocate_ballots(request.judge_count, item_count);
    profile.scores.resize(request.judge_count, item_count);
    for (auto scores : profile.scores.rowwise()) {
      const double offset = config.offset_sd * normal_sampler.sample(rng);
      const double scale = std::exp(config.log_scale_sd * normal_sampler.sample(rng));
      const double noise =
          config.median_noise * std::exp(config.log_noise_sd * normal_sampler.sample(rng));
      for (int item = 0; item < item_count; ++item) {
        const double score =
            offset + scale * profile.utilities[item] + noise * normal_sampler.sample(rng);
        scores[item] = config.step > 0 ? config.step * std::round(score / config.step) : score;
      }
    }
    profile.ranks = convert_keys_to_ranks(-profile.scores);
  };
  return {.generate_ballots = generate_ballots, .yields_permutations = false};
}

}  // namespace pyrank::study
