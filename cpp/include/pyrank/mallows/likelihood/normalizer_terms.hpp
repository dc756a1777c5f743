// The terms of the log posterior that are not sums over pairs: −log Z for each judge, and log F for
// each summed tie. A move is proposed without them, and they then accept or reject it.
#pragma once

#include <pyrank/mallows/approximation/exchange_ratio.hpp>
#include <pyrank/mallows/likelihood/likelihood.hpp>

namespace pyrank::mallows {

class NormalizerTerms {
 public:
  explicit NormalizerTerms(const SamplerContext& context)
      : cache_(&context.cache),
        terms_by_item_(context.data.item_count),
        exchange_(context.cache.get_tolerances().mixing_multiplier) {
    for (const auto& [size, count] : context.data.unbiased_counts)
      if (count != 0)
        terms_.push_back({Method::Tabulated, nullptr, count, {.pattern = make_rank_pattern(size)}});
    for (const ItemSubset& subset : context.data.biased_subsets) {
      const bool is_tabulated = subset.count_members() <= context.max_tabulated_size;
      add_term(is_tabulated ? Method::Tabulated : Method::Simulated, subset);
    }
    for (const ItemSubset& tie : context.data.summed_ties) add_term(Method::Summed, tie);
  }

  [[nodiscard]] bool depends_on_order() const { return depends_on_order_; }

  void initialize(const Permutation& latent_order, const Params& params, Rng& rng,
                  Control& control) {
    exchange_.begin_proposal(params, params);
    for (Term& term : terms_) {
      State& state = term.current;
      if (term.subset != nullptr) term.subset->fill_rank_pattern(latent_order, state.pattern);
      if (term.method == Method::Tabulated) state.table = &cache_->get_table(state.pattern);
      term.value = evaluate_term(term, state, params, control);
      if (term.method != Method::Simulated) continue;
      const Order modal_vote = find_modal_vote(state.pattern, params);
      state.votes.clear();
      for (int judge = 0; judge < term.count; ++judge)
        state.votes.insert(state.votes.end(), modal_vote.begin(), modal_vote.end());
      exchange_.add_term(state.pattern, state.pattern, state.votes);
    }
    exchange_.estimate_log_ratio(rng);  // warms up the votes
  }

  /// The log ratio for `new_params`, and for `latent_order` unless it is null.
  double propose_state(const Permutation* latent_order, const Params& old_params,
                       const Params& new_params, Rng& rng, Control& control) {
    begin_proposal(old_params, new_params);
    double log_ratio = 0;
    for (Term& term : terms_) {
      const bool has_new_pattern = latent_order != nullptr && term.subset != nullptr &&
                                   update_rank_pattern(term, *latent_order, latent_order->order);
      if (has_new_pattern || new_params != old_params)
        log_ratio += propose_term(term, has_new_pattern, new_params, control);
    }
    return log_ratio + exchange_.estimate_log_ratio(rng);
  }

  /// The log ratio for `item` having moved from `old_position` to its position in `latent_order`.
  double propose_move(const Permutation& latent_order, int item, int old_position,
                      const Params& params, Rng& rng, Control& control) {
    begin_proposal(params, params);
    const int new_position = latent_order.positions[item];
    const auto moved_items = std::span(latent_order.order)
                                 .subspan(std::min(old_position, new_position),
                                          std::abs(new_position - old_position) + 1);
    double log_ratio = 0;
    for (const int index : terms_by_item_[item]) {
      Term& term = terms_[index];
      const auto affects_term = [&](int other_item) {
        return term.subset->is_affected_by_swap(item, other_item);
      };
      const bool may_change = moved_items.size() > term.subset->observed_items.size() ||
                              std::ranges::any_of(moved_items, affects_term);
      if (may_change && update_rank_pattern(term, latent_order, moved_items))
        log_ratio += propose_term(term, /*has_new_pattern=*/true, params, control);
    }
    return log_ratio + exchange_.estimate_log_ratio(rng);
  }

  /// Commits the last proposal of either kind.
  void accept_proposal() {
    for (const auto& [index, has_new_pattern, value] : pending_updates_) {
      Term& term = terms_[index];
      term.value = value;
      if (has_new_pattern) {
        std::swap(term.current, term.proposed);
      } else {
        term.current.votes.swap(term.proposed.votes);
      }
    }
  }

  /// An approximate bound on the absolute log ratio for swapping two adjacent items.
  [[nodiscard]] double estimate_max_log_ratio(int item, int other_item,
                                              const Params& params) const {
    const double bias = std::abs(params[Gamma]);
    double total = 0;
    for (const int index : terms_by_item_[item]) {
      const Term& term = terms_[index];
      if (!term.subset->is_affected_by_swap(item, other_item)) continue;
      const auto size = static_cast<double>(term.current.pattern.size());
      const double bound =
          term.method == Method::Summed ? (bias + params[Beta]) * size / 2 : bias / 2;
      total += term.count * bound;
    }
    return total;
  }

  /// What the tables' errors add to the log posterior.
  double measure_table_error(const Params& params, Control& control) {
    double total = 0;
    for (Term& term : terms_)
      if (term.method == Method::Tabulated)
        total -= term.count * term.current.table->measure_error(params, control);
    return total;
  }

  /// Tests the exchange algorithm, with about `resample_count` votes for each judge that uses it.
  void measure_mixing(const Params& params, double resample_count,
                      NormalizerErrorEstimator& error_estimator, Rng& rng, Control& control) {
    for (const Term& term : terms_)
      if (term.method == Method::Simulated)
        exchange_.measure_mixing(term.current.pattern, params, term.current.votes,
                                 resample_count * term.count, error_estimator, rng, control);
  }

 private:
  enum class Method : std::uint8_t { Tabulated, Simulated, Summed };

  struct State {
    RankPattern pattern{};
    ChebyshevTable* table = nullptr;
    std::vector<int> votes{};  ///< One simulated vote per judge, concatenated.
  };

  struct Term {
    Method method;
    const ItemSubset* subset;  ///< Null if the term does not depend on the order.
    double count;
    State current{};
    State proposed{};
    double value = 0;  ///< 0 if it is simulated.
  };

  struct PendingUpdate {
    std::ptrdiff_t term_index;
    bool has_new_pattern;
    double value;
  };

  void add_term(Method method, const ItemSubset& subset) {
    for (const int item : subset.observed_items)
      terms_by_item_[item].push_back(static_cast<int>(terms_.size()));
    terms_.push_back({method, &subset, subset.count});
    depends_on_order_ = true;
  }

  void begin_proposal(const Params& old_params, const Params& new_params) {
    pending_updates_.clear();
    exchange_.begin_proposal(old_params, new_params);
  }

  /// Sets `term.proposed` for `latent_order`, and returns whether its pattern has changed.
  bool update_rank_pattern(Term& term, const Permutation& latent_order,
                           std::span<const int> moved_items) {
    RankPattern& pattern = term.proposed.pattern;
    if (std::ssize(term.current.pattern) == latent_order.size()) {
      pattern = term.current.pattern;
      for (const int item : moved_items)
        pattern[latent_order.positions[item]].in_group =
            term.subset->memberships[item] == Membership::InGroup;
    } else {
      term.subset->fill_rank_pattern(latent_order, pattern);
    }
    if (pattern == term.current.pattern) return false;
    if (term.method == Method::Tabulated) term.proposed.table = &cache_->get_table(pattern);
    return true;
  }

  double evaluate_term(const Term& term, const State& state, const Params& params,
                       Control& control) {
    if (term.method == Method::Simulated) return 0;
    if (term.method == Method::Tabulated)
      return -term.count * state.table->interpolate_log_normalizer(params, control);
    return term.count * (subset_dp_.compute_log_normalizer(state.pattern, params) -
                         params.dot(compute_tie_correction(state.pattern)));
  }

  /// The term's log ratio. A simulated term returns 0, and is queued in `exchange_`.
  double propose_term(Term& term, bool has_new_pattern, const Params& params, Control& control) {
    const State& state = has_new_pattern ? term.proposed : term.current;
    if (term.method == Method::Simulated) {
      term.proposed.votes = term.current.votes;
      exchange_.add_term(term.current.pattern, state.pattern, term.proposed.votes);
    }
    const double value = evaluate_term(term, state, params, control);
    pending_updates_.push_back({&term - terms_.data(), has_new_pattern, value});
    return value - term.value;
  }

  LogNormalizerCache* cache_;
  std::vector<Term> terms_;
  std::vector<std::vector<int>> terms_by_item_;  ///< The terms whose judges observed each item.
  bool depends_on_order_ = false;
  std::vector<PendingUpdate> pending_updates_;
  ExactSubsetDp<> subset_dp_;
  ExchangeRatioEstimator exchange_;
};

}  // namespace pyrank::mallows
