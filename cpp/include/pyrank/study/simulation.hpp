// The main loop of a study: sample a true order, generate ballots, apply each rule, and accumulate
// its losses and metrics.
#pragma once

#include <pyrank/study/loss_adapter.hpp>
#include <pyrank/study/metrics.hpp>

namespace pyrank::study {

class Simulation {
 public:
  /// The columns of the result, which are sums over replicates. Column `SquaredDifferences + r` is
  /// for the squared difference from the loss of rule r. Each metric's columns follow those.
  enum Column : std::uint8_t {
    LossSum,
    SquaredLossSum,
    CorrectWinnerCount,
    CorrectOrderCount,
    SquaredDifferences
  };

  /// The sums of a metric's numerator x and denominator y.
  enum MetricColumn : std::uint8_t { SumX, SumY, SumXX, SumXY, SumYY, MetricColumnCount };

  /// Unless `has_true_order`, the generator is given the identity order.
  Simulation(int item_count, int judge_count, BallotGenerator generator,
             std::vector<RuleAdapter> rules, std::vector<LossAdapter> losses,
             std::vector<Metric> metrics = {}, bool has_true_order = true)
      : judge_count_(judge_count),
        has_true_order_(has_true_order),
        generator_(std::move(generator)),
        rules_(std::move(rules)),
        losses_(std::move(losses)),
        metrics_(std::move(metrics)),
        needs_ties_(std::ranges::any_of(metrics_, &Metric::needs_ties)),
        needs_utilities_(std::ranges::any_of(metrics_, &Metric::needs_utilities)),
        row_group_count_(std::max(1, static_cast<int>(losses_.size()))) {
    validate_profile_size(item_count, judge_count);
    if (item_count > max_draw_item_count)
      throw std::invalid_argument("item_count must be at most " +
                                  std::to_string(max_draw_item_count) + "; got " +
                                  std::to_string(item_count));
    true_order_ = make_identity_order(item_count);
    true_positions_ = true_order_;
    for (const RuleAdapter& rule : rules_)
      selections_.emplace_back().orders.resize(rule.is_loss_specific ? row_group_count_ : 1);
    replicate_losses_.resize(rules_.size());
  }

  /// Returns sums over `replicate_count` replicates, in row `loss index × rule count + rule index`.
  /// Without losses there is one row for each rule. Each replicate has its own random stream, so
  /// any partition into calls gives the same total.
  Matrix run_replicates(std::uint64_t seed, std::uint64_t first_replicate,
                        std::uint64_t replicate_count, Control& control) {
    sums_.setZero(row_group_count_ * std::ssize(rules_),
                  get_first_metric_column() + MetricColumnCount * std::ssize(metrics_));
    rules::BallotView ballots(control);
    for (std::uint64_t offset = 0; offset < replicate_count; ++offset) {
      Rng rng(seed, first_replicate + offset);
      generate_profile(rng, ballots);
      const ReplicateContext context{.ballots = ballots,
                                     .profile = profile_,
                                     .rng = rng,
                                     .control = control,
                                     .needs_ties = needs_ties_};
      for (std::size_t rule_index = 0; rule_index < rules_.size(); ++rule_index) {
        ReplicateContext rule_context = context;
        rules_[rule_index].select_orders(rule_context, selections_[rule_index]);
      }
      for (int loss_index = 0; loss_index < std::ssize(losses_); ++loss_index)
        accumulate_losses(loss_index);
      if (!metrics_.empty()) accumulate_metrics(context);
    }
    return sums_;
  }

 private:
  static constexpr int work_per_rank = 10;

  [[nodiscard]] Eigen::Index get_first_metric_column() const {
    return SquaredDifferences + std::ssize(rules_);
  }

  void generate_profile(Rng& rng, rules::BallotView& ballots) {
    if (has_true_order_) {
      std::iota(true_order_.begin(), true_order_.end(), 0);
      rng.shuffle(true_order_);
      for (int position = 0; position < std::ssize(true_order_); ++position)
        true_positions_[true_order_[position]] = position;
    }
    generator_.generate_ballots({true_order_, judge_count_, needs_utilities_}, rng, profile_);
    if (profile_.ranks.cols() != std::ssize(true_order_))
      throw std::invalid_argument("the generator has " + std::to_string(profile_.ranks.cols()) +
                                  " items; the study has " + std::to_string(true_order_.size()));
    if (generator_.yields_permutations) {
      ballots.set_permutations(profile_.ranks, profile_.counts, profile_.has_unit_counts);
    } else if ((profile_.ranks.array() == omitted_rank).any()) {
      completed_ranks_ = convert_keys_to_ranks(profile_.ranks);
      ballots.set_ballots(completed_ranks_, profile_.counts);
    } else {
      ballots.set_ballots(profile_.ranks, profile_.counts);
    }
    ballots.record_work(work_per_rank * profile_.ranks.size());
  }

  void accumulate_losses(int loss_index) {
    const auto rule_count = std::ssize(rules_);
    for (int rule_index = 0; rule_index < rule_count; ++rule_index) {
      const Order& order = selections_[rule_index].get_order(loss_index);
      const double loss = losses_[loss_index].compute_loss(true_positions_, order);
      replicate_losses_[rule_index] = loss;
      int misplaced_count = 0;
      for (std::size_t position = 0; position < order.size(); ++position)
        misplaced_count += order[position] != true_order_[position];
      auto sums = sums_.row(loss_index * rule_count + rule_index);
      sums[LossSum] += loss;
      sums[SquaredLossSum] += loss * loss;
      sums[CorrectWinnerCount] += order.front() == true_order_.front();
      sums[CorrectOrderCount] += misplaced_count == 0;
    }
    for (int rule_index = 0; rule_index < rule_count; ++rule_index) {
      for (int other_rule = 0; other_rule < rule_count; ++other_rule) {
        const double difference = replicate_losses_[rule_index] - replicate_losses_[other_rule];
        sums_(loss_index * rule_count + rule_index, SquaredDifferences + other_rule) +=
            difference * difference;
      }
    }
  }

  void accumulate_metrics(const ReplicateContext& replicate) {
    for (int loss_index = 0; loss_index < row_group_count_; ++loss_index) {
      for (int rule_index = 0; rule_index < std::ssize(rules_); ++rule_index) {
        const MetricContext context{.replicate = replicate,
                                    .true_positions = true_positions_,
                                    .selections = selections_,
                                    .rule_index = rule_index,
                                    .loss_index = loss_index};
        double* sums =
            &sums_(loss_index * std::ssize(rules_) + rule_index, get_first_metric_column());
        for (const Metric& metric : metrics_) {
          const auto [x, y] = metric.compute_ratio(context);
          sums[SumX] += x;
          sums[SumY] += y;
          sums[SumXX] += x * x;
          sums[SumXY] += x * y;
          sums[SumYY] += y * y;
          sums += MetricColumnCount;
        }
      }
    }
  }

  int judge_count_;
  bool has_true_order_;
  BallotGenerator generator_;
  std::vector<RuleAdapter> rules_;
  std::vector<LossAdapter> losses_;
  std::vector<Metric> metrics_;
  bool needs_ties_;
  bool needs_utilities_;
  int row_group_count_;
  Order true_order_;
  Positions true_positions_;
  SimulatedProfile profile_;
  Matrix completed_ranks_;                ///< With the omitted items tied for the last rank.
  std::vector<Selection> selections_;     ///< By rule.
  std::vector<double> replicate_losses_;  ///< By rule, for one loss.
  Matrix sums_;
};

}  // namespace pyrank::study
