#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <troupe/limits.hpp>
#include <troupe/policy.hpp>

#include "vm/script.hpp"
#include "vm/state.hpp"

namespace troupe::vm {

/// What the machine does at a call to one external.
enum class Link : std::uint8_t {
  Fallback,  ///< Calls the ink function of the same name.
  Pure,      ///< Asks the host, whose answer never changes.
  Query,     ///< Asks the host, whose answer may.
  Action,    ///< Asks the host, at a point that the step is never rewound past.
  Cue,
  Async,
  // The standard externals, which the machine runs itself.
  MakeNull,
  MakeArray,
  MakeMap,
  MakeRecord,
  Get,
  Has,
  Set,
  Push,
  Remove,
  Length,
  Keys,
  Bind,
  Call,
  Sleep,
};

constexpr bool has_effects(Link link) {
  return link == Link::Action || link == Link::Cue || link == Link::Async || link == Link::Sleep;
}

/// The link of a standard external, if this is one and takes that many arguments.
std::optional<Link> standard_link(const story::External& external);

/// How one world runs a script. It never changes, so any thread may read it.
struct Rules {
  /// `links` has one entry for each of the program's externals. Throws `PolicyError`.
  Rules(const Script& script, const WorldPolicy& policy, const Limits& limits, std::vector<Link> links);

  [[nodiscard]] Cell counter_cell(std::uint32_t counter) const { return globals + counter; }
  [[nodiscard]] Scope counter_scope(std::uint32_t counter) const { return scopes[counter_cell(counter)]; }

  const Script& script;
  Limits limits;
  std::vector<Link> links;
  std::uint32_t globals;
  std::vector<Scope> scopes;     ///< For each cell.
  std::vector<Scope> all_world;  ///< As many, for a view that must look twice at every read.
  bool shares_state;             ///< Some cell is World.
  bool logs_guards;              ///< Something other than a flow itself can change what its guards read.

  /// For each address, whether a World write can follow from there before the step or the frame ends.
  /// Only an action asks, so it is empty in a world without actions or without World state.
  std::vector<bool> may_write_world;
};

}  // namespace troupe::vm
