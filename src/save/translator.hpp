#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "save/field.hpp"
#include "save/matcher.hpp"
#include "save/writer.hpp"

namespace troupe::save {

/// Something that a save needs is no longer in the story. It costs a variable or a flow's place, never the load.
struct Lost {
  std::string reason;
  std::string knot = {};
};

/// The lists of a `LoadReport`, while many flows may be adding the same things to them.
struct Findings {
  void copy_to(LoadReport& report) const;

  std::set<std::string> unknown_variables;
  std::set<Rename> renamed_variables;
  std::set<std::string> unresolved_renames;
  std::set<ScopeChange> scope_changes;
  std::set<std::string> reset_variables;
  std::set<std::string> dropped_counts;
  std::set<std::string> approximate_counts;
  std::set<std::string> dropped_list_items;
};

/// Turns one save's names, ids and values into those of the story that is loading it.
class Translator {
public:
  Translator(const Stage& stage, const Field& save, const HostRenames& renames);

  /// The save is of another version of the story.
  [[nodiscard]] bool edited() const { return edited_; }

  /// The mark that an id names now, if any. `path` is the name that a count has beside it.
  Matcher::Match match(const Field& id, std::optional<std::string_view> path = {});
  /// Such as "a choice in 'forest'".
  [[nodiscard]] std::string describe(const Field& id) const;
  /// A mark that must be there. Throws `Lost`.
  Matcher::Match place(const Field& id);
  ContainerId container(const Field& id);

  /// The global that a variable of `globals` is now. If there is none, that is among the findings.
  std::uint32_t variable(std::string_view name, const Field& globals);
  /// Throws `Lost`, or `Limit` for a value past one.
  vm::Value value(const Field& saved);
  /// Notes the renames that never applied.
  void finish();

  const Stage& stage;
  const story::Program& program;
  Findings findings;

private:
  /// What the save's `fingerprints` has for an id: a fingerprint, or a name.
  [[nodiscard]] std::optional<std::string_view> saved_print(const Field& id) const;
  const Matcher& matcher();
  void match_fingerprints();
  std::uint32_t renamed_global(std::string_view name);
  [[nodiscard]] DefinitionId id_of(const Field& id) const;
  vm::Value nested(const Field& saved, std::uint32_t depth);
  vm::Value string(const Field& saved, vm::Type type = vm::Type::String) const;
  vm::Value list(const Field& saved);
  vm::Value reference(std::string_view type, const Field& saved);
  vm::Value collection(vm::Type type, const Field& members, std::uint32_t depth, vm::Value head = {});

  const Field& save_;
  const HostRenames& renames_;
  bool edited_;
  std::unique_ptr<Matcher> own_matcher_;
  boost::unordered_flat_map<DefinitionId, Matcher::Match> matches_;  // Of every fingerprint, if `edited_`.
  std::size_t items_ = 0;                                            // In the value being read.
};

}  // namespace troupe::save
