#pragma once

// Plays one flow on the standard input and output.

#include <cstddef>
#include <iostream>

#include <troupe/troupe.hpp>

inline void show(const troupe::Turn& turn) {
  std::cout << turn.text();
  for (const troupe::Choice& choice : turn.choices)
    std::cout << "  " << choice.pick.index + 1 << ". " << choice.text << '\n';
  if (turn.status == troupe::Status::Faulted) std::cout << turn.error << '\n';
}

/// Shows `turn`, and plays on until the story or the input ends. Returns the last turn.
inline troupe::Turn play(const troupe::Flow& flow, troupe::Turn turn) {
  show(turn);
  for (std::size_t number = 0; !turn.choices.empty() && std::cin >> number;) {
    if (number < 1 || number > turn.choices.size()) continue;
    std::cout << "> " << turn.choices[number - 1].text << '\n';
    turn = flow.choose(turn.choices[number - 1]).get();
    show(turn);
  }
  return turn;
}
