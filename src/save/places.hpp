#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "align/alignment.hpp"
#include "save/identities.hpp"
#include "save/reference.hpp"
#include "save/tables.hpp"

namespace troupe::save {

/// Something that a save needs is no longer in the story. It costs a variable or a flow's place, never the load.
struct Lost {
  std::string reason;
  std::string knot = {};
};

/// Finds, in the story that is loading, the places and names of the story that wrote a save.
class Places {
public:
  struct Match {
    MarkId mark = none;
    bool approximate = false;              ///< It was reworded or moved.
    const Element* old = nullptr;          ///< What it was, if the save has an outline.
    bool same_condition = true;            ///< For a choice.
    std::string_view old_parameters = {};  ///< As in its `Reference`.
  };

  /// `save` has the tables. Both it and the renames must outlive this.
  Places(const Identities& identities, const Field& save, const HostRenames& renames);
  ~Places();

  /// The save is of another version of the story. If it is not, none of its tables is read.
  [[nodiscard]] bool edited() const { return edited_; }

  /// The mark that an id, or a dotted name, is now. `path` is the name that a count has beside it.
  Match find(const Field& id, std::optional<std::string_view> path = {});
  Match named(std::string_view path, std::optional<DefinitionId> id);
  /// The same for a mark that must be there. Throws `Lost`.
  Match require(const Field& id);
  /// What a variable, list or list item that the story lacks is called in it, whether the story is the later or the
  /// earlier. Nothing if it is gone, and "" if several things claim it.
  std::optional<std::string> rename(std::string_view name, std::optional<DefinitionId> id,
                                    const std::function<bool(const std::string&)>& exists);
  const Renames& renames();
  const align::Alignment& alignment();

  /// In a writer's words, such as "the choice 'Pay up' in 'inn' (story.ink:12)".
  [[nodiscard]] std::string describe(const Field& id) const;
  /// Whether the save's story kept a count without reading it or naming it.
  [[nodiscard]] bool is_unread(const Field& id) const;
  /// A sentence for each statement with effects that an edit has moved across a flow's place.
  [[nodiscard]] std::vector<std::string> moved_effects(const Field& id, MarkId now) const;

  /// Keeps what it takes to find an id in some later story, and gives the tables that have it.
  std::shared_ptr<const Tables> keep(std::string_view id, std::optional<std::string_view> path, align::Need need);

private:
  [[nodiscard]] std::optional<std::string_view> entry(std::string_view id) const;
  [[nodiscard]] std::optional<Reference> reference(const Field& id) const;
  const story::Outline& outline();
  const Element* old_named(const std::string& path);
  MarkId by_name_alone(std::string_view path, std::optional<DefinitionId> id);
  void match_fingerprints();

  const Identities& identities_;
  const Field& save_;
  const HostRenames& host_renames_;
  bool version1_;
  bool edited_;
  std::unique_ptr<const Renames> own_renames_;
  std::optional<FormerNames> saved_former_;
  std::optional<story::Outline> outline_;
  std::optional<align::Alignment> alignment_;
  boost::unordered_flat_map<std::string, const Element*> old_names_;
  boost::unordered_flat_map<DefinitionId, Match> matches_;
  std::shared_ptr<Tables> kept_;
  boost::unordered_flat_set<std::pair<std::string, align::Need>> kept_ids_;
};

}  // namespace troupe::save
