#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "align/index.hpp"
#include "save/definition_id.hpp"
#include "save/effects.hpp"
#include "save/json_text.hpp"
#include "save/lazy_table.hpp"
#include "save/marks.hpp"
#include "save/renames.hpp"

namespace troupe::save {

namespace version1 {
class Matcher;
}

/// A mark that a save names, and why.
struct Mention {
  MarkId mark;
  align::Need need;

  auto operator<=>(const Mention&) const = default;
};

/// What saves call the things in one story, with the JSON for each written once, when a save first needs it.
/// Any thread may use it.
class Identities {
public:
  struct Variable {
    /// `"name":`
    [[nodiscard]] std::string_view key() const { return {id_member.data(), id_member.size() - id_size - 2}; }

    std::uint32_t global;
    std::string id_member;  ///< `"name":"id"`
  };

  /// What a save must hold beside an id, for an edited story to find its mark.
  struct Directions {
    std::string entry;                                      ///< Its member of `places`, if it needs one.
    std::vector<std::pair<ElementId, ElementId>> elements;  ///< Ranges of the outline.
  };

  explicit Identities(const story::Program& program);
  ~Identities();

  [[nodiscard]] DefinitionId id(MarkId mark) const;
  /// For a counted container: its entry in `visits`, up to the number.
  [[nodiscard]] std::string_view count_prefix(ContainerId container) const;
  [[nodiscard]] const Directions& directions(Mention mention) const;
  /// Writes some elements' records, as they stand in a JSON string.
  void write_records(JsonText& out, ElementId first, ElementId end) const;

  /// `none` when there is no such mark.
  [[nodiscard]] MarkId find(DefinitionId wanted) const;
  /// The container of a knot, stitch or label; or `none`.
  [[nodiscard]] MarkId named(const std::string& path) const;
  /// The dotted name of a container, or nothing.
  [[nodiscard]] std::string path(MarkId mark) const;
  [[nodiscard]] const Element& element(MarkId mark) const { return map.outline[marks[mark].element]; }
  /// For a flow that stands at a mark.
  [[nodiscard]] EffectsAround effects_around(MarkId mark) const;
  /// Empty for a name outside any declared module.
  [[nodiscard]] std::string_view module_of(std::string_view name) const;

  // Only a save of another version needs these, so each is made when it is first asked for.
  [[nodiscard]] const align::Index& index() const;
  [[nodiscard]] const Renames& renames() const;
  [[nodiscard]] const version1::Matcher& version1_matcher() const;
  /// By element: the ids that `Story::source_map` gives. They too are made when first asked for.
  [[nodiscard]] const std::vector<std::string>& line_ids() const;

  const story::Program& program;
  story::SourceMap map;
  Marks marks;
  std::vector<Variable> variables;  ///< In the order of their names.
  std::vector<MarkId> counted;      ///< For each counter, its container.
  std::string digest;               ///< Stories that share it give each id the same meaning.
  std::string formerly;             ///< The member of that name, with its comma; or nothing.

private:
  template <class T>
  struct Lazy {
    const T& get(const auto& make) {
      std::call_once(made, [&] { value = make(); });
      return *value;
    }

    std::once_flag made;
    std::unique_ptr<const T> value;
  };

  /// The records of some elements in a row.
  struct Records {
    std::string text;
    std::vector<std::size_t> starts;  // And the end.
  };

  void name_containers();
  [[nodiscard]] Records make_records(ElementId first) const;
  [[nodiscard]] Directions make_directions(Mention mention) const;

  std::vector<DefinitionId> container_ids_;
  boost::unordered_flat_map<DefinitionId, MarkId> by_named_id_;
  boost::unordered_flat_map<std::string_view, std::string_view> modules_;
  LazyTable<std::string> count_prefixes_;
  LazyTable<Records> records_;
  LazyTable<Directions> directions_;  // Two for each mark.
  mutable Lazy<align::Index> index_;
  mutable Lazy<Renames> renames_;
  mutable Lazy<version1::Matcher> version1_matcher_;
  mutable Lazy<std::vector<std::string>> line_ids_;
};

}  // namespace troupe::save
