// The input of a rule: a view of the ballots, with the statistics that several rules share.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <pyrank/core/random.hpp>
#include <pyrank/data/ballots.hpp>
#include <pyrank/rules/packed_win_counter.hpp>
#include <stdexcept>
#include <string>

namespace pyrank::rules {

/// A ballots × items table of ranks, not owned.
using RankMap = Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>;

inline constexpr int no_item = -1;

/// Computes each statistic on first use, in buffers that it reuses for the next ballots.
class BallotView {
 public:
  explicit BallotView(Control& control) : control_(control) {}

  /// `ranks` are competition ranks (1, 1, 3) with NaN for a missing item, and `counts` has the
  /// number of judges for each ballot. Both must outlive the view.
  void set_ballots(const TableView<double>& ranks, const Vector& counts) {
    if (counts.size() != ranks.rows())
      throw std::invalid_argument("counts has " + std::to_string(counts.size()) +
                                  " values; ranks has " + std::to_string(ranks.rows()) +
                                  " ballots");
    if (!(counts.array() >= 0 && counts.array().isFinite()).all())
      throw std::invalid_argument("every value of counts must be finite and non-negative");
    set_permutations(ranks, counts);
    observed_counts_.resize(get_ballot_count());
    for (int ballot = 0; ballot < get_ballot_count(); ++ballot) {
      const auto [observed_count, rank_sum, invalid_count] =
          summarize_ballot(ranks.row(ballot).data(), get_item_count());
      if (invalid_count > 0)
        throw std::invalid_argument("ballot " + std::to_string(ballot) +
                                    " has a rank outside 1 to " + std::to_string(ranks.cols()));
      observed_counts_[ballot] = observed_count;
      is_complete_ &= observed_count == get_item_count();
      // A tie lowers the sum below 1 + 2 + … + observed_count.
      is_strict_ &= 2 * rank_sum == observed_count * (observed_count + std::int64_t{1});
    }
  }

  /// `set_ballots` without validation, for ballots that rank every item without ties.
  /// `has_unit_counts` promises that every count is 1.
  void set_permutations(const TableView<double>& ranks, const Vector& counts,
                        bool has_unit_counts = false) {
    std::construct_at(&ranks_, map_table(ranks));  // Assignment would copy into the mapped data.
    counts_ = &counts;
    has_unit_counts_ = has_unit_counts;
    condorcet_winner_.reset();
    is_strict_ = true;
    is_complete_ = true;
    has_wins_ = false;
    has_midranks_ = false;
  }

  /// Supplies the result of `get_wins`, for a caller that has already computed it.
  void set_wins(const TableView<double>& wins) {
    if (wins.rows() != get_item_count() || wins.cols() != get_item_count() || !wins.allFinite())
      throw std::invalid_argument("wins must be a square matrix of finite values for " +
                                  std::to_string(get_item_count()) + " items");
    wins_ = wins;
    has_wins_ = true;
  }

  /// With a generator, a rule of several rounds breaks the ties within a round at random. With
  /// null, it reports every outcome that they allow.
  void set_tie_breaker(Rng* rng) { tie_breaker_ = rng; }
  [[nodiscard]] Rng* get_tie_breaker() const { return tie_breaker_; }

  [[nodiscard]] int get_item_count() const { return static_cast<int>(ranks_.cols()); }
  [[nodiscard]] int get_ballot_count() const { return static_cast<int>(ranks_.rows()); }
  [[nodiscard]] const RankMap& get_ranks() const { return ranks_; }
  /// The number of judges who cast `ballot`.
  [[nodiscard]] double get_weight(int ballot) const { return (*counts_)[ballot]; }
  [[nodiscard]] double get_total_weight() const { return counts_->sum(); }
  /// The number of items that `ballot` ranks.
  [[nodiscard]] int get_observed_count(int ballot) const {
    return is_complete_ ? get_item_count() : observed_counts_[ballot];
  }
  /// Whether every ballot ranks every item.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  /// Whether every ballot ranks every item, without ties.
  [[nodiscard]] bool has_permutations() const { return is_complete_ && is_strict_; }
  /// Whether `get_wins` costs no more than one pass over the ranks.
  [[nodiscard]] bool has_cheap_wins() const {
    return has_wins_ || get_item_count() <= max_items_counted_by_pair;
  }

  /// The factor that rescales a rank among `observed_count` items to all items, so that the middle
  /// ranks coincide.
  [[nodiscard]] double get_rank_scale(int observed_count) const {
    return (get_item_count() + 1.0) / (observed_count + 1);
  }

  /// [s, t] is the number of judges who rank s strictly ahead of t.
  const Matrix& get_wins() {
    if (std::exchange(has_wins_, true)) return wins_;
    count_wins();
    return wins_;
  }

  /// The item that a majority prefers to each other item, or `no_item`.
  int get_condorcet_winner() {
    if (!condorcet_winner_) condorcet_winner_ = find_dominant_item(std::greater());
    return *condorcet_winner_;
  }

  /// The item to which a majority prefers each other item, or `no_item`.
  int find_condorcet_loser() { return find_dominant_item(std::less()); }

  /// The ranks, with tied items at the mean of the ranks that they span (1.5, 1.5, 3).
  RankMap get_midranks() {
    if (is_strict_) return ranks_;
    if (std::exchange(has_midranks_, true)) return map_table(midranks_);
    midranks_ = ranks_;
    for (auto ballot : midranks_.rowwise()) {
      tie_sizes_.assign(get_item_count() + 1, 0);
      for (const double rank : ballot)
        if (!std::isnan(rank)) ++tie_sizes_[static_cast<int>(rank)];
      for (double& rank : ballot)
        if (!std::isnan(rank)) rank += (tie_sizes_[static_cast<int>(rank)] - 1) / 2.0;
    }
    return map_table(midranks_);
  }

  /// Sets `sums[s, t]` to the sum over judges of `term(rank of s, rank of t)`. The second argument
  /// of `term` is NaN where t is missing.
  template <class Term>
  void sum_pair_terms(const RankMap& ranks, Matrix& sums, Term term) {
    const int item_count = get_item_count();
    sums.setZero(item_count, item_count);
    for (int ballot = 0; ballot < get_ballot_count(); ++ballot) {
      accumulate_pair_terms(ranks.row(ballot).data(), item_count, get_weight(ballot), term,
                            sums.data());
      record_work(get_observed_count(ballot) * std::int64_t{item_count});
    }
  }

  /// Checks for cancellation after every `steps_per_check` steps.
  void record_work(std::int64_t step_count) {
    steps_since_check_ += step_count;
    if (steps_since_check_ < steps_per_check) return;
    steps_since_check_ = 0;
    control_.check_cancelled();
  }

 private:
  static constexpr std::int64_t steps_per_check = 1'000'000;
  static constexpr int max_items_counted_by_pair = 8;

  void count_wins() {
    const int item_count = get_item_count();
    if (wins_.rows() != item_count) wins_.setZero(item_count, item_count);
    if (has_unit_counts_ && item_count <= PackedWinCounter::max_item_count) {
      win_counter_.count_wins(ranks_, wins_);
    } else if (item_count <= max_items_counted_by_pair) {
      count_wins_by_pair();
    } else {
      sum_pair_terms(ranks_, wins_,
                     [](double rank, double other_rank) { return rank < other_rank ? 1.0 : 0.0; });
    }
  }

  /// With few items, a loop over the items of one ballot is too short to vectorize.
  void count_wins_by_pair() {
    for (int item = 0; item < get_item_count(); ++item) {
      wins_(item, item) = 0;
      for (int other_item = 0; other_item < item; ++other_item) {
        double win_count = 0;
        double loss_count = 0;
        for (int ballot = 0; ballot < get_ballot_count(); ++ballot) {
          const double difference = ranks_(ballot, item) - ranks_(ballot, other_item);
          const double weight = get_weight(ballot);
          win_count += difference < 0 ? weight : 0;
          loss_count += difference > 0 ? weight : 0;
        }
        wins_(item, other_item) = win_count;
        wins_(other_item, item) = loss_count;
      }
    }
  }

  template <class Dominates>
  int find_dominant_item(Dominates dominates) {
    const Matrix& wins = get_wins();
    int dominant_item = no_item;
    for (int item = 0; item < get_item_count(); ++item) {
      int dominated_count = 0;
      for (int other_item = 0; other_item < get_item_count(); ++other_item)
        dominated_count += dominates(wins(item, other_item), wins(other_item, item));
      dominant_item = dominated_count == get_item_count() - 1 ? item : dominant_item;
    }
    return dominant_item;
  }

  struct BallotSummary {
    int observed_count = 0;
    std::int64_t rank_sum = 0;
    int invalid_count = 0;
  };

  /// The bitwise operators keep the loop free of branches, so that it vectorizes.
  PYRANK_TARGET_CLONES static BallotSummary summarize_ballot(const double* ranks, int item_count) {
    BallotSummary summary;
    for (int item = 0; item < item_count; ++item) {
      const bool is_valid = (ranks[item] >= 1) & (ranks[item] <= item_count);
      summary.observed_count += is_valid;
      summary.rank_sum += static_cast<int>(is_valid ? ranks[item] : 0.0);
      summary.invalid_count += !is_valid & !std::isnan(ranks[item]);
    }
    return summary;
  }

  static RankMap map_table(const TableView<double>& table) {
    return {table.data(), table.rows(), table.cols(), Eigen::OuterStride<>(table.outerStride())};
  }

  Control& control_;
  RankMap ranks_{nullptr, 0, 0, Eigen::OuterStride<>(0)};
  const Vector* counts_ = nullptr;
  Rng* tie_breaker_ = nullptr;
  PackedWinCounter win_counter_;
  std::optional<int> condorcet_winner_;
  Matrix wins_;
  Matrix midranks_;
  std::vector<int> observed_counts_;
  std::vector<int> tie_sizes_;  ///< By rank, for one ballot.
  std::int64_t steps_since_check_ = 0;
  bool is_strict_ = false;  ///< No ballot has a tie.
  bool is_complete_ = false;
  bool has_unit_counts_ = false;
  bool has_wins_ = false;
  bool has_midranks_ = false;
};

}  // namespace pyrank::rules
