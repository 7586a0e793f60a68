#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "save/definition_id.hpp"
#include "story/tree.hpp"

namespace troupe::save {

class Identities;

/// Old names, each with its new one.
using HostRenames = std::map<std::string, std::string>;

/// What variables, lists, knots and stitches were called before.
class FormerNames {
public:
  FormerNames() = default;
  explicit FormerNames(const story::Directives& directives);

  void add(std::string_view name, std::string_view former) { formerly_.emplace(name, former); }
  [[nodiscard]] bool empty() const { return formerly_.empty(); }

  /// The name itself, and then each that it may have had: a stitch also moves when its knot is renamed.
  [[nodiscard]] std::vector<std::string> of(const std::string& name) const;
  /// Each name, with those that it had just before.
  [[nodiscard]] boost::json::object to_json() const;

private:
  std::multimap<std::string, std::string, std::less<>> formerly_;
};

/// What one story calls the things that earlier versions called otherwise. Any thread may read it.
class Renames {
public:
  Renames(const Identities& identities, const HostRenames& renames);

  /// What a variable, list, list item, knot, stitch or label that the story lacks is called now. An id
  /// settles which module it was in. Gives nothing if it is gone, and "" if several things claim it.
  [[nodiscard]] std::optional<std::string_view> successor(std::string_view name,
                                                          std::optional<DefinitionId> id = {}) const;

  FormerNames former;
  std::vector<std::string> dead_ends;  ///< The host's renames that end at nothing in the story, as `old -> new`.

private:
  void index_name(const story::Directives& directives, const std::string& name, IdTag tag, std::string_view module);

  std::map<std::string, std::string, std::less<>> successors_;
  std::map<DefinitionId, std::string> successors_by_id_;
};

}  // namespace troupe::save
