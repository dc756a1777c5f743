// The likelihood of scores, in standardized units:
//
//     score = offset[judge] + scale[judge] × u[item] + context effect + bias
//             + covariates · slopes + noise[judge] × ε.
//
// ε is a mixture of normals with heavy tails. A score at either end of a bounded scale is censored:
// it says only that the latent score is beyond a threshold.
//
// Where the items fall into communities that share few judges or none, u is normal about a mean for
// each. Otherwise a topic with better items would be taken for a panel of lenient judges.
#pragma once

#include <array>
#include <pyrank/core/normal_sampler.hpp>
#include <pyrank/utility/linear_predictor.hpp>
#include <pyrank/utility/scores/communities.hpp>

namespace pyrank::utility {

/// A row of `entries` is a judge. The value of a censored entry is its threshold.
struct ScoreData {
  Entries entries;
  Indices censoring;  ///< 1 at the top of the scale, −1 at the bottom, otherwise 0.
  Indices contexts;   ///< For each entry, or empty.

  [[nodiscard]] int get_context_count() const {
    return contexts.size() == 0 ? 0 : contexts.maxCoeff() + 1;
  }

  void validate() const {
    entries.validate();
    const Eigen::Index entry_count = entries.items.size();
    if (censoring.size() != entry_count || (contexts.size() != 0 && contexts.size() != entry_count))
      throw std::invalid_argument("censoring and contexts must have a value for each entry");
    if (!entries.values.allFinite() || censoring.cwiseAbs().maxCoeff() > 1 ||
        (contexts.array() < no_index).any())
      throw std::invalid_argument("an element of values, censoring or contexts is out of range");
  }
};

/// The intercept is normal about 0. Every other `_scale` is that of a half-normal prior on a
/// standard deviation; the communities' means share `offset_spread_scale` with the offsets and the
/// context effects. A `scale_spread_scale` of 0 gives all judges the same scale and noise.
struct ScorePrior {
  double intercept_scale;
  double sigma_scale;
  double offset_spread_scale;
  double scale_spread_scale;
  double noise_scale;
  double noise_spread_scale;
  double min_noise;  ///< Of the typical judge.
  BiasPrior bias;
};

inline double compute_half_normal_log_density(double value, double scale) {
  return value < 0 ? impossible : -value * value / (2 * scale * scale);
}

/// The distribution of ε. Normal data lose about 1% of their information to it, and one score that
/// is far from the others has little influence.
class NoiseMixture {
 public:
  static constexpr int component_count = 3;
  using Components = std::array<double, component_count>;
  static constexpr Components probabilities{0.968, 0.03, 0.002};
  static constexpr Components standard_deviations{1, 3, 15};

  /// Each component's precision, for a standardized residual with this square.
  static double sample_precision(double square, Rng& rng) {
    double uniform = rng.uniform();
    if (square < max_typical_square && uniform < min_typical_share) return 1;
    const Components densities = compute_densities(square);
    uniform *= densities[0] + densities[1] + densities[2];
    if (uniform < densities[0]) return 1;
    return get_precision(uniform < densities[0] + densities[1] ? 1 : 2);
  }

  /// Without the constant −log √(2π).
  static double compute_log_density(double square) {
    const Components densities = compute_densities(square);
    return std::log(densities[0] + densities[1] + densities[2]) - square * get_precision(2) / 2;
  }

 private:
  // Below this square the first component has at least this share, so no density is needed.
  static constexpr double max_typical_square = 4;
  static constexpr double min_typical_share = 0.94;

  static constexpr double get_precision(int index) {
    return 1 / (standard_deviations[index] * standard_deviations[index]);
  }

  /// Relative to the widest component's kernel, so that their sum never underflows.
  static Components compute_densities(double square) {
    const auto compute_density = [&](int index) {
      return probabilities[index] / standard_deviations[index] *
             std::exp(square * (get_precision(2) - get_precision(index)) / 2);
    };
    return {compute_density(0), compute_density(1), probabilities[2] / standard_deviations[2]};
  }
};

/// The data with the indices that every chain shares.
class ScoreModel {
 public:
  struct ItemEntry {
    int entry;
    int judge;
  };

  ScoreModel(ScoreData score_data, const ScorePrior& score_prior)
      : data(std::move(score_data)), prior(score_prior) {
    data.validate();
    const Entries& entries = data.entries;
    item_entries.resize(entries.item_count);
    for (int judge = 0; judge < get_judge_count(); ++judge)
      for (int entry = entries.offsets[judge]; entry < entries.offsets[judge + 1]; ++entry)
        item_entries[entries.items[entry]].push_back({entry, judge});
    const auto is_censored = [&](ItemEntry entry) { return data.censoring[entry.entry] != 0; };
    for (int item = 0; item < entries.item_count; ++item)
      if (!item_entries[item].empty() && std::ranges::all_of(item_entries[item], is_censored))
        censored_items.push_back(item);
    whole = {make_identity_order(entries.item_count), make_identity_order(get_judge_count())};
    find_components();
    assign_communities();
  }

  [[nodiscard]] int get_item_count() const { return data.entries.item_count; }
  [[nodiscard]] int get_judge_count() const { return data.entries.get_row_count(); }

  /// Items and judges that are connected through scores.
  struct Component {
    std::vector<int> items;
    std::vector<int> judges;
    int first_community = 0;
    int community_count = 0;
  };

  /// The members of a community, and the entries that link it to others.
  struct Community {
    std::vector<int> items;
    std::vector<int> judges;
    std::vector<ItemEntry> links;
  };

  ScoreData data;
  ScorePrior prior;
  NormalSampler normal;
  std::vector<std::vector<ItemEntry>> item_entries;
  std::vector<int> censored_items;  ///< Those that have only censored scores.
  Component whole;                  ///< All items and judges, with those that have no score.
  std::vector<Component> components;
  int community_count = 0;  ///< 0 if there is only one, which then has no mean of its own.
  std::vector<Community> communities;
  std::vector<int> item_communities;  ///< `no_index` for an item whose prior mean is 0.

 private:
  /// Numbers the communities component by component.
  void assign_communities() {
    const int item_count = get_item_count();
    Graph graph(item_count + get_judge_count());
    for (int item = 0; item < item_count; ++item)
      for (const ItemEntry& entry : item_entries[item]) {
        graph[item].push_back({item_count + entry.judge, 1});
        graph[item_count + entry.judge].push_back({item, 1});
      }
    const std::vector<int> labels = find_communities(std::move(graph));
    std::vector<int> numbers(labels.size(), no_index);
    item_communities.assign(item_count, no_index);
    for (Component& component : components) {
      component.first_community = community_count;
      for (const int item : component.items) {
        if (numbers[labels[item]] == no_index) numbers[labels[item]] = community_count++;
        item_communities[item] = numbers[labels[item]];
      }
      component.community_count = community_count - component.first_community;
    }
    if (community_count > 1) {
      std::vector<int> judge_communities(get_judge_count());
      for (int judge = 0; judge < get_judge_count(); ++judge)
        judge_communities[judge] = numbers[labels[item_count + judge]];
      collect_members(judge_communities);
      return;
    }
    community_count = 0;
    item_communities.assign(item_count, no_index);
  }

  void collect_members(const std::vector<int>& judge_communities) {
    communities.resize(community_count);
    for (int judge = 0; judge < get_judge_count(); ++judge)
      if (judge_communities[judge] != no_index)
        communities[judge_communities[judge]].judges.push_back(judge);
    for (int item = 0; item < get_item_count(); ++item) {
      const int community = item_communities[item];
      if (community == no_index) continue;
      communities[community].items.push_back(item);
      for (const ItemEntry& entry : item_entries[item]) {
        const int other = judge_communities[entry.judge];
        if (other == community) continue;
        communities[community].links.push_back(entry);
        if (other != no_index) communities[other].links.push_back(entry);
      }
    }
  }

  void find_components() {
    const Entries& entries = data.entries;
    std::vector<bool> is_item_visited(get_item_count());
    std::vector<bool> is_judge_visited(get_judge_count());
    for (int first_item = 0; first_item < get_item_count(); ++first_item) {
      if (is_item_visited[first_item] || item_entries[first_item].empty()) continue;
      Component component{{first_item}, {}};
      is_item_visited[first_item] = true;
      for (std::size_t next = 0; next < component.items.size(); ++next)
        for (const ItemEntry& item_entry : item_entries[component.items[next]]) {
          const int judge = item_entry.judge;
          if (is_judge_visited[judge]) continue;
          is_judge_visited[judge] = true;
          component.judges.push_back(judge);
          for (int entry = entries.offsets[judge]; entry < entries.offsets[judge + 1]; ++entry) {
            const int item = entries.items[entry];
            if (!is_item_visited[item]) component.items.push_back(item);
            is_item_visited[item] = true;
          }
        }
      components.push_back(std::move(component));
    }
  }
};

}  // namespace pyrank::utility
