#pragma once

/// @file
/// Saves are JSON text, specified in docs/save-format.md. Everything here is plain data, for any thread.

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include <troupe/limits.hpp>
#include <troupe/policy.hpp>
#include <troupe/story.hpp>
#include <troupe/turn.hpp>

namespace troupe {

/// The format that this version writes. It reads every earlier one.
inline constexpr std::uint16_t save_format_version = 2;

/// The default bounds on reading a save. A world of millions of flows is within them, and no larger save is written.
inline constexpr LoadLimits save_limits{.file_bytes = std::size_t{16} << 30};

/// How to rebuild one token's resource.
struct Recipe {
  /// The tokens that the resource holds. A load needs their recipes too.
  [[nodiscard]] std::vector<Handle> holds() const;

  Handle token;
  /// Its `SaveKey` as JSON text, with any tokens that it holds; or nothing, if the resource is dead or means nothing
  /// after a load.
  std::optional<std::string> key;
};

/// A kind's `save_key` or `resolve` threw. The token is dead after the load.
struct HandleFailure {
  Handle token;
  std::string message;
};

/// A world, a flow or one entry of a world, at one moment. Its handles keep nothing alive.
struct Save {
  std::string json;            ///< Compact. The same state gives the same bytes.
  std::vector<Handle> tokens;  ///< Every token in it, however nested, and in its recipes, once.
  std::vector<HandleFailure> failures;
};

/// Whether a flow's save carries the recipes of its tokens, or the host stores those itself.
enum class Recipes : std::uint8_t { Include, Omit };

/// Names the moment at which a world's entries were taken. The default one is before the world began.
struct EntryMark {
  std::shared_ptr<const void> moment;
};

/// World state in pieces, for a database: an entry for each variable and count, and a few more. Names
/// follow the story, so after loading entries into an edited story, replace them all with a fresh set.
struct WorldEntries {
  std::map<std::string, Save> entries;  ///< They carry no recipes.
  EntryMark mark;
};

enum class RehydrationPolicy : std::uint8_t {
  Lenient,      ///< Tokens of an unregistered kind are dead, and later saves still carry their recipes.
  StrictKinds,  ///< Such a token fails the load with `UnknownName`, before anything changes.
};

struct LoadOptions {
  RehydrationPolicy policy = RehydrationPolicy::Lenient;
  /// Where a flow that cannot resume is left `Ready` to go on. Without one, it is `Ended`.
  std::string recovery_knot = {};
  /// Old names of variables, knots and `knot.stitch`es, each with its new name, as `#@was` would say.
  std::map<std::string, std::string> renames = {};
  /// Recipes that the host stored itself, for tokens that the save has none for.
  std::vector<Recipe> recipes = {};
  LoadLimits limits = save_limits;
  /// Forgets, for good, the state that the story has no place for. Otherwise later saves carry it along.
  bool drop_carried = false;
};

/// What became of each token in a save. Ids never change.
struct RehydrationReport {
  std::vector<Handle> rebound;          ///< Rebuilt, or still alive.
  std::vector<Handle> dead_by_resolve;  ///< `resolve` gave nothing, or threw.
  std::vector<Handle> dead_ephemeral;   ///< The save has no recipe for it.
  std::vector<Handle> dead_by_unregistered_kind;
  std::vector<HandleFailure> failures;
  /// A rebuilt resource holds it, and its recipe was left out: of a save in format 1, or of `LoadOptions::recipes`.
  std::vector<Handle> unsaved = {};
};

struct Rename {
  std::string from;
  std::string to;

  auto operator<=>(const Rename&) const = default;
};

/// A variable that was saved with the other scope. One that is now Local starts, in each flow, with the
/// world's saved value. One that is now World takes no flow's value.
struct ScopeChange {
  std::string variable;
  Scope now = Scope::World;

  auto operator<=>(const ScopeChange&) const = default;
};

struct FlowReport {
  FlowId flow{};
  std::string key;
  bool resumed = true;       ///< If not, it keeps its variables and loses its place.
  bool approximate = false;  ///< Its place was reworded or moved, and was found by what it is like and what is near it.
  std::string reason;        ///< Why it is unresumable.
  /// Choices that were on offer and no longer are. An offer that reads otherwise has the next turn number.
  std::vector<std::string> dropped_choices = {};
  std::string knot = {};   ///< The knot or `knot.stitch` that lost a place which the flow needs, if one did.
  std::string place = {};  ///< If `approximate`: where it resumes, with the words, knot, file and line.
  std::vector<std::string> added_choices = {};
  /// A sentence for each statement with effects that was moved across its place, and so runs twice or not at all.
  std::vector<std::string> moved_effects = {};
};

/// How a save differed from the story that it was loaded into. Each list is sorted and has no repeats.
struct LoadReport {
  std::vector<std::string> unknown_variables;  ///< Their values are carried.
  std::vector<Rename> renamed_variables;
  std::vector<std::string> unresolved_renames;  ///< Renames that lead nowhere, or to something already taken.
  std::vector<ScopeChange> scope_changes;
  std::vector<std::string> reset_variables;  ///< They held a divert to something gone, and take their defaults.
  /// Each by its name; or else by its words, knot, file and line. They are carried.
  std::vector<std::string> dropped_counts;
  std::vector<std::string> approximate_counts;  ///< Kept for a choice, gather or sequence that was edited.
  std::vector<std::string> dropped_list_items;
  std::vector<FlowReport> flows;  ///< In the order of their ids.
  /// In a save of inkjs they held a whole number past ink's 32 bits, and now hold the nearest float.
  std::vector<std::string> inexact_variables;
  /// All that later saves will carry along: what this story has no place for, and what earlier ones had none for.
  std::vector<std::string> carried;
  std::vector<std::string> restored;  ///< What the save was carrying, and this story has a place for again.
};

/// All that a load says.
struct LoadResult {
  LoadReport report;
  RehydrationReport rehydration;

  /// A sentence for each value, count, place or resource that the story cannot use. Ephemeral handles are no loss.
  [[nodiscard]] std::vector<std::string> losses() const;
  /// A sentence for each thing that was carried across an edit.
  [[nodiscard]] std::vector<std::string> adjustments() const;
  /// `{"report": ..., "rehydration": ...}`, with the names of the members above.
  [[nodiscard]] boost::json::object to_json() const;
};

/// What loading a save into a story would report, with no runtime. No kind is asked, so a token with a
/// recipe counts as rebound. Without a policy, only the story's directives can change a variable's scope.
/// Throws `BadSave` or `Limit`.
LoadResult preview_load(const Story& story, std::string_view save, const LoadOptions& options = {},
                        const std::optional<WorldPolicy>& policy = {});

/// What a world or a flow saved.
struct SavedState {
  std::map<std::string, std::string> variables;  ///< Each value as the save spells it.
  std::size_t counts = 0;
};

struct SavedFlow {
  FlowId id{};
  std::string key;
  Status status = Status::Ready;
  std::uint64_t turn = 0;
  std::vector<std::string> choices;
  SavedState state;
};

struct SaveSummary {
  std::string format;  ///< Such as "Troupe 1" or "ink 10".
  std::optional<SavedState> world;
  std::vector<SavedFlow> flows;
  std::map<std::string, std::size_t> recipes;  ///< How many there are of each kind.
};

/// What a save holds, as far as that can be told without its story. Throws `BadSave` or `Limit`.
SaveSummary summarize_save(std::string_view save, const LoadLimits& limits = save_limits);

/// Throws `Io` or `Limit`.
std::string read_save(const std::filesystem::path& path, const LoadLimits& limits = save_limits);
/// Replaces a file whole or not at all, and syncs it to the disk. Throws `Io`.
void write_save(const std::filesystem::path& path, const Save& save);

}  // namespace troupe
