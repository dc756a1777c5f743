// Orders that are single-peaked on the axis 0, 1, …, m − 1: the best k items are an interval of it.
#pragma once

#include <pyrank/study/generators/ballot_types.hpp>

namespace pyrank::study {

class SinglePeakedGenerator {
 public:
  /// With `has_uniform_peak` (Conitzer), the peak is uniform and each next item is on either side
  /// with probability ½. Otherwise (Walsh), the 2^(m − 1) orders are equally likely.
  SinglePeakedGenerator(int item_count, bool has_uniform_peak)
      : item_count_(item_count), has_uniform_peak_(has_uniform_peak) {
    validate_profile_size(item_count, 1);
  }

  void operator()(const ProfileRequest& request, Rng& rng, SimulatedProfile& profile) {
    if (item_count_ <= max_enumerated_items &&
        is_counting_faster(count_orders(), request.judge_count)) {
      if (orders_.size() == 0) enumerate_orders();
      orders_.sample_ballots(request.judge_count, rng, profile);
    } else {
      profile.allocate_ballots(request.judge_count, item_count_);
      for (auto ballot : profile.ranks.rowwise()) {
        if (has_uniform_peak_)
          sample_from_peak(rng, ballot.data());
        else
          build_from_ends([&] { return rng.uniform_int(2) == 0; }, ballot.data());
      }
    }
    if (request.needs_utilities) sample_uniform_utilities(rng, profile);
  }

 private:
  static constexpr int max_enumerated_items = 16;

  [[nodiscard]] int count_orders() const { return 1 << (item_count_ - 1); }

  /// Gives the worst free rank to the left end while `is_left_next()`, else to the right end.
  /// Returns the number of intervals on the way that touch neither end of the axis.
  template <class IsLeftNext>
  int build_from_ends(IsLeftNext is_left_next, double* ranks) const {
    int left = 0;
    int right = item_count_ - 1;
    int interior_count = 0;
    for (int rank = item_count_; rank > 1; --rank) {
      ranks[is_left_next() ? left++ : right--] = rank;
      interior_count += left > 0 && right < item_count_ - 1;
    }
    ranks[left] = 1;
    return interior_count;
  }

  void sample_from_peak(Rng& rng, double* ranks) const {
    int left = rng.uniform_int(item_count_);
    int right = left;
    ranks[left] = 1;
    for (int rank = 2; rank <= item_count_; ++rank) {
      const bool is_left = right == item_count_ - 1 || (left > 0 && rng.uniform_int(2) == 0);
      ranks[is_left ? --left : ++right] = rank;
    }
  }

  void enumerate_orders() {
    Matrix ranks(count_orders(), item_count_);
    Vector weights(count_orders());
    for (int index = 0; index < count_orders(); ++index) {
      int sides = index;
      const auto read_side = [&] { return std::exchange(sides, sides / 2) % 2 == 0; };
      const int interior_count = build_from_ends(read_side, ranks.row(index).data());
      weights[index] = has_uniform_peak_ ? std::ldexp(1.0, -interior_count) : 1;
    }
    orders_ = BallotTypes(ranks, weights);
  }

  int item_count_;
  bool has_uniform_peak_;
  BallotTypes orders_;  ///< Empty until first needed.
};

}  // namespace pyrank::study
