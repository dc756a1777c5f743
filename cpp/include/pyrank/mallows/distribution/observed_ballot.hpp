// The likelihood of observed ballots, which may have ties and missing items.
#pragma once

#include <map>
#include <pyrank/mallows/distribution/normalizer.hpp>

namespace pyrank::mallows {

/// The observed items of one ballot, in the latent order. The model applies to those items alone.
struct ObservedBallot {
  Order items;
  RankPattern pattern;
  std::vector<double> ranks;  ///< On the ballot.

  void assign(const auto& ballot_ranks, const auto& in_group, const Order& latent_order) {
    items.clear();
    pattern.clear();
    ranks.clear();
    for (const int item : latent_order) {
      if (std::isnan(ballot_ranks[item])) continue;
      pattern.push_back({.rank = static_cast<int>(items.size()), .in_group = in_group[item]});
      items.push_back(item);
      ranks.push_back(ballot_ranks[item]);
    }
  }

  /// `get_log_normalizer(pattern, params)` returns log Z. The sum over the orders of a tie is the Z
  /// of a pattern with gaps.
  double compute_log_likelihood(const Params& params, const auto& get_log_normalizer) const {
    const Order vote =
        argsort_by_key(static_cast<int>(ranks.size()), [&](int index) { return ranks[index]; });
    double total =
        -params.dot(compute_vote_statistics(pattern, vote)) - get_log_normalizer(pattern, params);
    RankPattern tie;
    for (std::size_t position = 0; position < vote.size(); ++position) {
      tie.push_back(pattern[vote[position]]);
      if (position + 1 < vote.size() && ranks[vote[position + 1]] == ranks[vote[position]])
        continue;
      if (tie.size() > 1) total += get_log_normalizer(tie, params);
      tie.clear();
    }
    return total;
  }
};

/// Each ballot's log probability. The columns of `ranks` and `in_group` are in the latent order.
inline Vector compute_log_likelihood(const TableView<double>& ranks,
                                     const TableView<bool>& in_group, const Params& params,
                                     Control& control) {
  std::map<RankPattern, double> cache;
  const auto get_log_normalizer = [&](const RankPattern& pattern, const Params& /*params*/) {
    const auto [entry, is_new] = cache.try_emplace(pattern);
    if (is_new) entry->second = compute_log_normalizer(pattern, params, control);
    return entry->second;
  };
  const Order latent_order = make_identity_order(static_cast<int>(ranks.cols()));
  Vector log_likelihoods(ranks.rows());
  ObservedBallot ballot;
  for (int row = 0; row < ranks.rows(); ++row) {
    control.check_cancelled();
    ballot.assign(ranks.row(row), in_group.row(row), latent_order);
    log_likelihoods[row] = ballot.compute_log_likelihood(params, get_log_normalizer);
  }
  return log_likelihoods;
}

}  // namespace pyrank::mallows
