// Simulates ballots for the true order 0, 1, 2, …, and finds their Kemeny order.
#include <iostream>
#include <pyrank/pyrank.hpp>

int main() {
  using namespace pyrank;
  constexpr int item_count = 8;
  constexpr int judge_count = 51;
  Control control;  // No timeout.
  Rng rng(1);

  const Params params(0.8, 0.1, 0.0);  // α, β, γ
  const VoteSampler sampler(lineup_of(item_count), params, control);
  Matrix ranks(judge_count, item_count);
  Order ballot(item_count);
  for (int judge = 0; judge < judge_count; ++judge) {
    sampler.draw(ballot, rng);
    for (int position = 0; position < item_count; ++position)
      ranks(judge, ballot[position]) = position + 1;
  }

  const Matrix wins = pair_counts(ranks, Vector::Ones(judge_count), control);
  const Matrix margins = wins - wins.transpose();
  const ordering::Solver solver(margins, control);
  for (const int item : solver.order()) std::cout << item << ' ';
  std::cout << (solver.optimal() ? "is proved best\n" : "is the best found\n");
}
