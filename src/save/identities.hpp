#pragma once

#include <array>
#include <atomic>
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

/// What saves call the things in one story, with the JSON for them written once. Any thread may use it.
class Identities {
public:
  struct Variable {
    std::uint32_t global;
    std::string key;  ///< `"name":`
    std::string quoted_id;
  };

  /// What a save must hold beside an id, for an edited story to find its mark.
  struct Directions {
    std::string entry;                                      ///< Its member of `places`, if it needs one.
    std::vector<std::pair<ElementId, ElementId>> elements;  ///< Ranges of the outline.
  };

  explicit Identities(const story::Program& program);
  ~Identities();

  [[nodiscard]] DefinitionId id(MarkId mark) const { return ids_[mark]; }
  [[nodiscard]] std::string_view quoted_id(MarkId mark) const {
    return {quoted_ids_[mark].data(), quoted_ids_[mark].size()};
  }
  /// For a counted container: its entry in `visits`, up to the number.
  [[nodiscard]] std::string_view count_prefix(ContainerId container) const { return count_prefixes_[container]; }
  [[nodiscard]] const Directions& directions(Mention mention) const;
  /// Some elements' records, as they stand in a JSON string.
  [[nodiscard]] std::string_view records(ElementId first, ElementId end) const {
    return std::string_view(records_).substr(record_starts_[first], record_starts_[end] - record_starts_[first]);
  }

  /// `none` when there is no such mark.
  [[nodiscard]] MarkId find(DefinitionId id) const;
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

  void name_marks();
  void write_records();
  [[nodiscard]] Directions make_directions(Mention mention) const;

  std::vector<DefinitionId> ids_;
  std::vector<std::array<char, 20>> quoted_ids_;
  std::vector<std::string> count_prefixes_;
  std::string records_;
  std::vector<std::size_t> record_starts_;
  boost::unordered_flat_map<DefinitionId, MarkId> by_id_;
  boost::unordered_flat_map<std::string_view, std::string_view> modules_;
  mutable std::vector<std::atomic<const Directions*>> directions_;  // Two for each mark, made as saves need them.
  mutable Lazy<align::Index> index_;
  mutable Lazy<Renames> renames_;
  mutable Lazy<version1::Matcher> version1_matcher_;
  mutable Lazy<std::vector<std::string>> line_ids_;
};

}  // namespace troupe::save
