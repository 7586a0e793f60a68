#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include <troupe/policy.hpp>

#include "options.hpp"

namespace troupe::server {

/// How a story is run: what its flows share, and what serves its externals.
struct Settings {
  /// Those of the server's flags.
  static Settings from(const Options& options);

  /// Takes those that an object has, under the names that `to_json` gives them. Throws a `Refusal`.
  void read(const boost::json::object& given);
  [[nodiscard]] boost::json::object to_json() const;
  [[nodiscard]] WorldPolicy policy() const;
  [[nodiscard]] bool has_kind(std::string_view kind) const;

  std::string scope;
  std::vector<std::string> cues;
  std::vector<std::string> asyncs;
  std::vector<std::string> fallbacks;
  std::vector<std::string> kinds;
  std::string recover_at;
};

/// All that a version of a story is made from.
struct Bundle {
  /// Reads what `to_text` wrote.
  static Bundle from_text(std::string_view text);

  /// JSON, which is the same for bundles that are.
  [[nodiscard]] std::string to_text() const;

  std::string main;                          ///< Ink source if its name ends in `.ink`, and otherwise compiled JSON.
  std::map<std::string, std::string> files;  ///< By their paths from the main file's folder.
  Settings settings;
  std::map<std::string, std::string> translations = {};  ///< Catalogs, by the names that give their formats.
};

}  // namespace troupe::server
