#pragma once

// Saves of format 1 carry no outline. They name each place by hashes of what it says and of what stands around it,
// within its knot or stitch. This folder finds those places, and how it works them out can never change.

#include <string>
#include <vector>

#include "save/identities.hpp"
#include "save/version1/fingerprint.hpp"

namespace troupe::save::version1 {

/// Finds in one story the places that a save of format 1 names. Any thread may read it.
class Matcher {
public:
  struct Match {
    MarkId mark = none;
    bool approximate = false;
    bool same_lead = false;  ///< The line before it has not changed, and nor has a choice's condition.
  };

  Matcher(const Identities& identities, const Renames& renames);

  /// For a save whose `story` is `digest`. `none` if there is no such mark.
  [[nodiscard]] MarkId find(DefinitionId id) const;
  /// `scope` is the knot or stitch that the fingerprint's is now.
  [[nodiscard]] Match match(const Fingerprint& saved, ContainerId scope) const;

  std::string digest;

private:
  [[nodiscard]] Fingerprint fingerprint(PlaceId id, std::uint64_t text, std::uint64_t body) const;
  [[nodiscard]] MarkId mark_of(PlaceId id) const;
  void name_places();
  void index_clues(const FormerNames& former);
  [[nodiscard]] PlaceId vote(const Fingerprint& saved, ContainerId scope, Fingerprint::Says says) const;

  const Identities& identities_;
  Survey survey_;
  boost::unordered_flat_map<DefinitionId, MarkId> by_id_;
  ClueIndex clues_;
};

}  // namespace troupe::save::version1
