#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "save/identities.hpp"

namespace troupe::save {

/// Old names, each with its new one.
using HostRenames = std::map<std::string, std::string>;

/// Finds in one story the things that a save of an earlier version names. Any thread may read it.
class Matcher {
public:
  struct Match {
    MarkId mark = none;
    bool approximate = false;
  };

  Matcher(const Identities& identities, const HostRenames& renames);

  /// What a variable, list, list item, knot, stitch or label that the story lacks is called now. An id
  /// settles which module it was in. Gives nothing if it is gone, and "" if several things claim it.
  [[nodiscard]] std::optional<std::string_view> successor(std::string_view name,
                                                          std::optional<DefinitionId> id = {}) const;
  /// A knot, stitch or label under its saved name or id; or `none`.
  [[nodiscard]] MarkId named(std::optional<std::string_view> path, std::optional<DefinitionId> id = {}) const;
  [[nodiscard]] Match match(const Fingerprint& saved) const;

  /// The host's renames that end at nothing in the story, as `old -> new`.
  [[nodiscard]] const std::vector<std::string>& dead_ends() const { return dead_ends_; }

private:
  [[nodiscard]] std::vector<std::string> former_names(const std::string& name) const;
  void read_renames(const HostRenames& renames);
  void index_name(const std::string& name, IdTag tag, std::string_view module);
  void index_marks();
  [[nodiscard]] MarkId vote(const Fingerprint& saved, ContainerId scope, Fingerprint::Says says) const;

  const Identities& identities_;
  std::multimap<std::string, std::string, std::less<>> formerly_;  // From a name to each that it had just before.
  std::map<std::string, std::string, std::less<>> successors_;
  std::map<DefinitionId, std::string> successors_by_id_;
  std::vector<std::string> dead_ends_;
  ClueIndex clues_;
};

}  // namespace troupe::save
