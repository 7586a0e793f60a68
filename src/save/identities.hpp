#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "save/definition_id.hpp"
#include "save/fingerprint.hpp"

namespace troupe::save {

class Matcher;

/// What saves call the things in one story, with the JSON for them written once. Any thread may read it.
class Identities {
public:
  struct Entry {
    DefinitionId id{};
    std::string quoted_id;
    std::string count_prefix;  ///< For a counted container: its entry in `visits`, up to the number.
    std::string fingerprint;   ///< Its member of `fingerprints`.
  };

  struct Variable {
    std::uint32_t global;
    std::string key;  ///< `"name":`
    std::string quoted_id;
  };

  explicit Identities(const story::Program& program);
  ~Identities();

  [[nodiscard]] const Mark& mark(MarkId id) const { return survey.marks[id]; }
  // Each of these gives `none` when there is no such mark.
  [[nodiscard]] MarkId find(DefinitionId id) const;
  [[nodiscard]] MarkId named(std::string_view path) const;
  [[nodiscard]] MarkId instruction_at(Address address) const;
  /// The mark whose `continuation` an address is: of one kind, or else the one that best describes it.
  [[nodiscard]] MarkId continuing_at(Address address, MarkKind kind) const;
  [[nodiscard]] MarkId continuing_at(Address address) const;

  /// Where a flow that rests at a mark goes on: into a container, or past an instruction.
  [[nodiscard]] Address continuation(MarkId id) const;

  /// An unnamed mark's fingerprint, given the hashes of its text and its body.
  [[nodiscard]] Fingerprint fingerprint(MarkId id, std::uint64_t text, std::uint64_t body) const;
  /// Empty for a name outside any declared module.
  [[nodiscard]] std::string_view module_of(std::string_view name) const;

  /// For saves of other versions of the story, when the host gives no renames of its own.
  [[nodiscard]] const Matcher& matcher() const;

  const story::Program& program;
  Survey survey;
  std::vector<Entry> entries;        ///< By mark.
  std::vector<Variable> variables;   ///< In the order of their names.
  std::vector<MarkId> counted;       ///< For each counter, its container.
  std::vector<std::uint32_t> sites;  ///< For each container, the choice that leads to it, or `none`.
  std::string digest;                ///< Stories that share it give each id the same meaning.

private:
  void name_marks();
  void index_addresses();

  boost::unordered_flat_map<DefinitionId, MarkId> by_id_;
  boost::unordered_flat_map<std::string_view, MarkId> by_path_;
  boost::unordered_flat_map<Address, MarkId> by_address_;
  boost::unordered_flat_map<std::pair<Address, MarkKind>, MarkId> by_continuation_;
  boost::unordered_flat_map<std::string_view, std::string_view> modules_;
  mutable std::once_flag matcher_made_;
  mutable std::unique_ptr<const Matcher> matcher_;
};

/// Hashes content, with `hash_of(name)` for each name in it.
std::uint64_t hash_content(const Content& content, const auto& hash_of) {
  std::uint64_t hash = content.shape;
  for (const std::uint32_t name : content.names) hash = mix(hash, hash_of(name));
  return hash;
}

}  // namespace troupe::save
