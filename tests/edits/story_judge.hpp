#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include <troupe/troupe.hpp>

#include "prose.hpp"
#include "story_model.hpp"
#include "story_reader.hpp"

namespace saves::model {

/// How often something that survived an edit was not found again. That is a loss, but not a wrong match.
struct Misses {
  void count(bool missed, const std::string& what) {
    ++chances;
    if (missed) misses.push_back(what);
  }

  std::size_t chances = 0;
  std::vector<std::string> misses;
};

struct Tally {
  Misses places;
  Misses used_choices;
  Misses sequences;
};

/// Whether a matcher can be expected to find a node: it is there, and has kept its name or most of its words.
bool recognisable(const Index& story, Id id);

/// Holds what a flow says and offers to what a reader of its model does.
class Judge {
public:
  /// What the reader has used or counted so far came from a save, and may have been missed.
  Judge(const Index& story, Reader reader, const Tally& tally = {});

  /// Follows a turn, and says whether it is right.
  bool accepts(const troupe::Turn& turn);
  /// Follows a pick among the choices of the last turn.
  void choose(std::size_t index) { reader_.choose(*story_, shown_.at(index)); }

  [[nodiscard]] const Reader& reader() const { return reader_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  /// Why the last turn was not accepted.
  [[nodiscard]] const std::string& objection() const { return objection_; }

private:
  bool accepts_line(const std::string& text);
  bool accepts_offer(const std::vector<troupe::Choice>& choices);
  bool object(std::string objection);

  const Index* story_;
  Reader reader_;
  Tally tally_;
  std::set<Id> unconfirmed_;  ///< Used choices and counted sequences that have not been met since the load.
  std::vector<Id> shown_;
  std::string objection_;
};

}  // namespace saves::model
