#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/object.hpp>

#include "save/field.hpp"
#include "story/outline.hpp"

namespace troupe::save {

/// The excerpt of the outline that a save holds. Throws `BadSave`.
story::Outline read_outline(const Field& save);
/// The name of a save's table of places, which depends on its format.
std::string_view places_table(const Field& save);

/// The members of a save that say what its ids meant in the story that wrote it; or some of them.
class Tables {
public:
  /// Takes the story's digest and former names from a save, and as yet none of its places.
  explicit Tables(const Field& save);

  void add(const story::Element& element);
  void add(std::string_view id, std::string_view entry) { places_.emplace(id, entry); }
  /// Both must be of one story.
  void add(const Tables& more);
  void add_all(const Field& save);

  [[nodiscard]] const std::string& digest() const { return digest_; }
  [[nodiscard]] boost::json::object to_json() const;

private:
  boost::json::object head_;
  std::string digest_;
  std::string table_;
  std::map<story::ElementId, std::string> records_;
  std::map<std::string, std::string> places_;
};

}  // namespace troupe::save
