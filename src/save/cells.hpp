#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <troupe/save.hpp>

#include "save/carried.hpp"
#include "save/translator.hpp"

namespace troupe::save {

struct CellValue {
  vm::Cell cell;
  vm::Value value;  ///< An int, for a counter.
};

/// The lists of a `LoadReport`, while many flows may be adding the same things to them.
struct Findings {
  void copy_to(LoadReport& report) const;

  std::set<std::string> unknown_variables;
  std::set<Rename> renamed_variables;
  std::set<std::string> unresolved_renames;
  std::set<ScopeChange> scope_changes;
  std::set<std::string> reset_variables;
  std::set<std::string> inexact_variables;
  std::set<std::string> dropped_counts;
  std::set<std::string> approximate_counts;
  std::set<std::string> dropped_list_items;
  std::set<std::string> carried;
  std::set<std::string> restored;
};

/// A `SaveState`, and the means to read it.
struct SavedPart {
  const Field& state;
  Translator& translator;
};

/// Reads the variables and counts of one world or flow, with those that it was carrying.
class CellReader {
public:
  /// `rules` say which cells have the `scope`. Ink's own saves are `unscoped`.
  CellReader(const vm::Rules& rules, Scope scope, bool unscoped, Findings& findings, Carrier& carrier)
      : rules_(rules), scope_(scope), unscoped_(unscoped), findings_(findings), carrier_(carrier) {}

  /// A world's entries come in several parts if several versions of the story wrote them.
  void read(std::span<const SavedPart> parts);

  std::vector<CellValue> cells;
  std::vector<CellValue> inherited;  ///< They were the world's, and are now each flow's own.

private:
  struct Saved {
    const SavedPart& part;
    std::string_view name;
    const Field& value;
  };

  [[nodiscard]] bool fits(vm::Cell cell) const { return rules_.scopes[cell] == scope_; }
  void read_variables(std::span<const SavedPart> parts);
  std::uint32_t renamed(Translator& translator, std::string_view name, std::optional<DefinitionId> id, bool noted);
  void take_variable(const Saved& saved, std::uint32_t global);
  void carry_variable(const Saved& saved);
  void place_whole(Translator& translator, std::uint32_t global, const Value& whole);
  void restore_variables(const SavedPart& part, const Field& carried);
  void read_counts(Translator& translator, const Field& state, bool carried);
  void read_count(Translator& translator, const Field& count, bool turns, bool carried);
  void add_count(std::uint32_t counter, std::int32_t stored, bool turns, bool may_repeat);
  void read_fixed_counters(const Field& state);
  CellValue* given(vm::Cell cell);

  const vm::Rules& rules_;
  Scope scope_;
  bool unscoped_;
  Findings& findings_;
  Carrier& carrier_;
  boost::unordered_flat_map<vm::Cell, std::size_t> given_;  // The first so many of `cells`, once any must be found.
  std::size_t indexed_ = 0;
  std::map<std::uint32_t, Value> partial_;  // The whole values of variables that can hold only part.
};

}  // namespace troupe::save
