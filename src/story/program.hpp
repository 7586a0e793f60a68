#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "story/bytecode.hpp"
#include "story/layout.hpp"
#include "story/list_table.hpp"
#include "story/names.hpp"
#include "story/note_plan.hpp"

namespace troupe::story {

/// Counters are the state that is always a 32-bit int, and 0 at first. These three come before the
/// visit counts and turn stamps of the containers.
enum FixedCounter : std::uint32_t {
  TurnCounter,  ///< `TURNS()`.
  SeedCounter,
  PreviousRandomCounter,
  FixedCounters,
};

/// The knot of troupe.ink whose one choice ends an offer by itself, and its parameter that says when.
inline constexpr std::string_view expiry_knot = "troupe_expiry";
inline constexpr std::string_view expiry_condition = "troupe_condition";

/// The function of troupe.ink that only the checker gives a meaning to.
inline constexpr std::string_view assert_function = "troupe_assert";

/// Whether a knot or function is one of troupe.ink's.
constexpr bool is_standard_knot(std::string_view name) {
  return name.starts_with("troupe_") || name == "wait_until" || name == "wait_for_timer" || name == "offer_until" ||
         name == "offer_for_timer";
}

/// Constant text, which the program holds.
struct Literal {
  std::string_view text;
  /// For one that `Text` prints and that is not tidy: the literal that has one space for each run of blanks.
  std::uint32_t tidied = none;
  bool tidy = true;  ///< It has no tab, no newline and no two spaces in a row.
  // These spare the interpreter a cache miss for the text itself.
  bool starts_with_space = false;
  char last = 0;
};

struct ContainerCode {
  Address entry = none;         ///< Counts a visit to the container, then runs it.
  std::uint32_t visits = none;  ///< The counter of its visits, if it has one.
  std::uint32_t turns = none;   ///< The counter that holds 1 + `TURNS()` at its last visit, if it has one.
  bool called = false;          ///< The story calls it as a function.
};

struct ChoiceSite {
  Spot spot;             ///< The choice point.
  ContainerId body;      ///< What the pick runs.
  Address target;        ///< Where the pick goes.
  Address start;         ///< The code from here to the `Choice` computes the text, and then the condition.
  Address condition;     ///< The code from here to the `Choice` computes the condition; or `none`.
  std::uint32_t visits;  ///< The counter that hides a once-only choice; `none` for a sticky one.
  std::uint32_t guard;   ///< In `Program::guards`.
  std::uint8_t flags;    ///< Of `ChoicePoint`.
  std::uint8_t strings;  ///< How many its text is made of: 0, 1 or 2.
};

/// An expression that can decide which choices are offered; see guards.hpp. Each choice point and each fork has one
/// too, even with no expression, so that a log of guards shows the way that a flow went.
struct GuardSite {
  Address begin = none;           ///< Its `BeginGuard`; or its end, if it has no expression.
  Address end = none;             ///< Its `EndGuard`, or its `Choice`.
  std::uint32_t results = 1;      ///< How many values it has pushed by its `EndGuard`.
  bool branches = false;          ///< Its result picks the way that the story goes.
  bool leaves = false;            ///< One of those ways diverts, or ends the flow.
  bool sets_temporaries = false;  ///< Itself, or through a `ref`.
  bool settled = false;           ///< It is a sequence's, whose turn the flow has used up.
};

/// Another way into a choice's body, which first counts more visits. See `Lowering::route`.
struct Detour {
  std::uint32_t site;    ///< In `Program::choices`.
  std::uint32_t visits;  ///< How many containers it counts, of those whose counts the story reads.
  Address target;
};

struct External {
  std::string_view name;
  std::uint32_t arguments;
  ContainerId fallback;  ///< The ink function of the same name, or `none`.
};

struct ListConstant {
  std::vector<ItemId> items;
  std::vector<ListId> origins;
};

/// A story lowered to bytecode. It never changes, so any thread may read it.
struct Program {
  /// Throws an `Error` that names the place if the tree is not a playable story.
  explicit Program(Tree story, std::shared_ptr<const NotePlan> plan = {});

  Tree tree;
  Layout layout;
  ListTable lists;
  std::shared_ptr<const NotePlan> notes;  ///< Null unless the story is translated.

  std::vector<Instruction> code;
  std::vector<Literal> literals;
  std::deque<std::string> made_text;  ///< For the literals that the tree does not hold.
  std::vector<ListConstant> list_constants;
  std::vector<ChoiceSite> choices;
  std::vector<GuardSite> guards;  ///< In the order of their addresses.
  std::vector<Detour> detours;
  std::vector<External> externals;
  std::vector<ContainerCode> containers;  ///< By `ContainerId`.
  Names globals;
  Names temporaries;
  std::vector<bool> steering;  ///< For each temporary, whether it is read for something other than printing.
  std::uint32_t counter_count = FixedCounters;
  std::uint32_t expiry_site = none;  ///< The choice in `expiry_knot`. It is hidden, as a fallback is.
  bool draws_from_lists = false;     ///< It uses `LIST_RANDOM`, which can tell the order that items were added in.

  std::vector<std::uint32_t> origins;  ///< For each instruction, the number of the spot that it came from.
  std::vector<Address> addresses;      ///< For each spot, the first instruction at or after it.
  std::vector<ContainerId> targets;    ///< For each spot; see `target_of`.

  /// Where a divert to a spot lands, once the visits that `Layout::visited` lists are counted.
  [[nodiscard]] Address address(Spot spot) const;
  [[nodiscard]] Spot origin(Address address) const { return layout.spot(origins[address]); }

  /// A knot, stitch or label by its dotted name, as a writer would divert to it; or `none`.
  [[nodiscard]] ContainerId find_target(std::string_view name) const;
  [[nodiscard]] std::uint32_t parameter_count(ContainerId knot) const;

  /// The constant tags that a container starts with.
  [[nodiscard]] std::vector<std::string> leading_tags(ContainerId id) const;

  /// The container that a node's path leads to; or `none`, if it has no path or that leads into a container.
  [[nodiscard]] ContainerId target_of(Spot spot) const { return targets[layout.number(spot)]; }

  /// Line 0 for a story from JSON.
  [[nodiscard]] SourceLine line_of(Spot spot) const;
  /// For messages: `file:line (in knot)` for a story from source, else the path in the JSON.
  [[nodiscard]] std::string describe(Spot spot) const;
};

bool is_tidy(std::string_view text);

}  // namespace troupe::story
