#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "check/outcome.hpp"

namespace troupe::checker {

/// A play that may have its first moves in common with others. A search keeps one for each state that runs new code, so
/// whole copies would grow with the square of a story's length.
struct SharedPlay {
  [[nodiscard]] std::size_t length() const {
    std::size_t moves = 0;
    for (const SharedPlay* part = this; part != nullptr; part = part->before.get()) moves += part->rest.moves.size();
    return moves;
  }

  [[nodiscard]] Play whole() const {
    Play play{rest.seed, std::vector<Move>(length())};
    auto end = play.moves.end();
    for (const SharedPlay* part = this; part != nullptr; part = part->before.get())
      end = std::ranges::copy_backward(part->rest.moves, end).out;
    return play;
  }

  Play rest;  ///< The seed, and the moves that follow `before`.
  std::shared_ptr<const SharedPlay> before = {};
};

}  // namespace troupe::checker
