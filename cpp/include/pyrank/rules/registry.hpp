// The native rules that need no search, by name. The library and the studies both use this
// registry.
#pragma once

#include <functional>
#include <map>
#include <pyrank/rules/baldwin.hpp>
#include <pyrank/rules/black.hpp>
#include <pyrank/rules/borda.hpp>
#include <pyrank/rules/copeland.hpp>
#include <pyrank/rules/instant_runoff.hpp>
#include <pyrank/rules/isu94.hpp>
#include <pyrank/rules/isu98.hpp>
#include <pyrank/rules/median_rank.hpp>
#include <pyrank/rules/minimax.hpp>
#include <pyrank/rules/nanson.hpp>
#include <pyrank/rules/plurality_with_runoff.hpp>
#include <pyrank/rules/rank_fusion.hpp>
#include <pyrank/rules/ranked_pairs.hpp>
#include <pyrank/rules/schulze.hpp>
#include <pyrank/rules/scoring_rule.hpp>
#include <string>

namespace pyrank::rules {

/// Refines a weak order in which all items are tied. A rule may keep buffers, so each thread needs
/// its own copy.
using Rule = std::function<void(BallotView&, WeakOrderBuilder&)>;

inline std::map<std::string, Rule> make_registry() {
  return {
      {"baldwin", Baldwin()},
      {"baldwin_simultaneous", Baldwin(TiePolicy::Simultaneous)},
      {"black", Black()},
      {"borda", Borda()},
      {"copeland", Copeland()},
      {"instant_runoff", InstantRunoff()},
      {"instant_runoff_simultaneous", InstantRunoff(TiePolicy::Simultaneous)},
      {"isu94", Isu94()},
      {"isu98", Isu98()},
      {"median_rank", MedianRank()},
      {"minimax", Minimax()},
      {"nanson", Nanson()},
      {"plurality", ScoringRule(std::vector{1.0})},
      {"plurality_with_runoff", PluralityWithRunoff()},
      {"ranked_pairs", RankedPairs()},
      {"reciprocal_rank_fusion", RankFusion()},
      {"schulze", Schulze()},
  };
}

inline WeakOrderBuilder apply_rule(const Rule& rule, BallotView& ballots) {
  WeakOrderBuilder ranking;
  ranking.reset(ballots.get_item_count());
  rule(ballots, ranking);
  return ranking;
}

}  // namespace pyrank::rules
