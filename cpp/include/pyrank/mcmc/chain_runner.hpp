// Runs several Markov chains in parallel. Each chain owns its random generator and chains share
// only constant data, so the draws do not depend on the thread count.
#pragma once

#include <concepts>
#include <cstdint>
#include <pyrank/core/control.hpp>
#include <pyrank/core/types.hpp>

namespace pyrank::mcmc {

/// Row `chain_index × draw_count + draw_index` of each table is one draw.
template <class Scalar>
struct BasicDraws {
  Table<std::int16_t> ranks;  ///< 1-based, with a column for each item.
  Table<Scalar> parameters;   ///< The model family defines the columns.
};
using Draws = BasicDraws<double>;

struct RunLength {
  int draw_count;  ///< In each chain.
  int thinning;    ///< Sweeps between consecutive draws.
};

/// Reports one chain's sweeps to the shared progress count, and checks for cancellation.
class SweepCounter {
 public:
  SweepCounter(std::atomic<std::int64_t>& total, Control& control)
      : total_(&total), control_(&control) {}

  [[nodiscard]] Control& get_control() const { return *control_; }

  void count_sweep() {
    if (++sweep_count_ % sweeps_per_report == 0) *total_ += sweeps_per_report;
    control_->check_cancelled();
  }

 private:
  static constexpr unsigned sweeps_per_report = 32;  // limits contention on `total_`

  std::atomic<std::int64_t>* total_;
  Control* control_;
  unsigned sweep_count_ = 0;
};

/// The transition kernel of a model family, as `ChainRunner::run` calls it. `count_sweeps` returns
/// how often one chain calls `SweepCounter::count_sweep` in a run, warm-up included.
template <class Family, class Scalar = double>
concept ModelFamily = requires(Family& family, typename Family::Chain& chain, RunLength length,
                               SweepCounter& counter, Eigen::Index row, BasicDraws<Scalar>& draws) {
  { family.get_item_count() } -> std::convertible_to<int>;
  { family.get_parameter_count() } -> std::convertible_to<int>;
  { family.count_sweeps(length) } -> std::convertible_to<double>;
  family.warm_up(chain, length, counter);
  family.advance(chain, length.thinning, counter);
  family.record_draw(chain, row, draws, counter.get_control());
};

/// Initialized chains of one model family. Each `run` continues from the end of the previous one.
template <class T, class Scalar = double>
concept Sampler = requires(T& sampler, RunLength length, Control& control) {
  { sampler.run(length, control) } -> std::convertible_to<BasicDraws<Scalar>>;
  { sampler.get_progress() } -> std::same_as<double>;
};

template <class Chain>
class ChainRunner {
 public:
  explicit ChainRunner(int thread_count) : thread_count_(thread_count) {}

  [[nodiscard]] std::vector<Chain>& get_chains() { return chains_; }
  [[nodiscard]] const std::vector<Chain>& get_chains() const { return chains_; }

  /// The completed fraction of the current run. Other threads may call it.
  [[nodiscard]] double get_progress() const {
    return std::min(static_cast<double>(completed_sweeps_) / planned_sweeps_, 1.0);
  }

  /// Warms up each chain, then records its draws.
  template <class Scalar = double, ModelFamily<Scalar> Family>
  BasicDraws<Scalar> run(Family& family, RunLength length, Control& control) {
    const Eigen::Index row_count = std::ssize(chains_) * length.draw_count;
    BasicDraws<Scalar> draws{Table<std::int16_t>(row_count, family.get_item_count()),
                             Table<Scalar>(row_count, family.get_parameter_count())};
    const auto sample_chain = [&](int chain_index, Chain& chain, SweepCounter& counter) {
      family.warm_up(chain, length, counter);
      const Eigen::Index first_row = Eigen::Index{chain_index} * length.draw_count;
      for (int draw = 0; draw < length.draw_count; ++draw) {
        family.advance(chain, length.thinning, counter);
        family.record_draw(chain, first_row + draw, draws, control);
      }
      chains_[chain_index] = std::move(chain);
    };
    run_chain_copies(family.count_sweeps(length), control, sample_chain);
    return draws;
  }

  /// Calls `task(chain_index, chain, counter)` on a copy of each chain, in parallel. Each task
  /// should count `sweep_count` sweeps.
  template <std::invocable<int, Chain&, SweepCounter&> Task>
  void run_chain_copies(double sweep_count, Control& control, Task task) {
    const int chain_count = static_cast<int>(chains_.size());
    completed_sweeps_ = 0;
    planned_sweeps_ = sweep_count * chain_count + 1;
    control.parallel_for(chain_count, thread_count_, [&](int chain_index) {
      Chain chain = chains_[chain_index];  // a thread-local copy avoids false sharing
      SweepCounter counter(completed_sweeps_, control);
      task(chain_index, chain, counter);
    });
  }

 private:
  int thread_count_;
  std::vector<Chain> chains_;
  std::atomic<std::int64_t> completed_sweeps_ = 0;
  std::atomic<double> planned_sweeps_ = 1;
};

}  // namespace pyrank::mcmc
