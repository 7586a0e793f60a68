#pragma once

// Plays a model, without the library, to say what a flow of its story must do.

#include <cstddef>
#include <map>
#include <ranges>
#include <set>
#include <vector>

#include "story_model.hpp"

namespace saves::model {

/// Finds a model's nodes by id. The model must outlive it.
class Index {
public:
  explicit Index(const Node& story);

  [[nodiscard]] const Node& operator[](Id id) const { return *entries_.at(id).node; }
  /// Where the flow goes when it is done with a node, or passes where a deleted one stood.
  [[nodiscard]] Id after(Id id) const { return entries_.at(id).after; }
  /// Where the flow goes when it enters a node.
  [[nodiscard]] Id inside(Id id) const;
  /// Neither it nor anything that holds it was deleted.
  [[nodiscard]] bool has(Id id) const { return entries_.at(id).alive; }
  [[nodiscard]] auto ids() const { return std::views::keys(entries_); }

private:
  struct Entry {
    const Node* node;
    Id after;
    bool alive;
  };

  void add(const Node& node, Id after, bool alive);

  std::map<Id, Entry> entries_;
};

/// The state of a flow. It means the same in every version of a model.
struct Reader {
  /// Runs to the next line or sequence and gives it. If an offer comes first, it gathers that and gives null.
  const Node* read(const Index& story);
  /// Fills `offer` from the menu at which it stands.
  void gather(const Index& story);
  void choose(const Index& story, Id choice);

  Id at = nowhere;             ///< What runs next, or the menu on offer.
  std::vector<Id> calls = {};  ///< Tunnels, and last perhaps a menu whose thread is running.
  Id said = nowhere;
  std::vector<Id> offer = {};  ///< With the choices that are used up, but not those whose guards fail.
  std::set<Id> used = {};
  std::map<Id, std::size_t> runs = {};  ///< Of each sequence.
};

}  // namespace saves::model
