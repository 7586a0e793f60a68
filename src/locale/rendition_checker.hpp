#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "locale/renditions.hpp"

namespace troupe::locale {

struct Fault {
  CatalogProblem::Kind kind;
  std::string what;  ///< With its cure.
};

/// Finds the slips in a translation that is good MessageFormat, and names only what the story has.
class RenditionChecker {
public:
  explicit RenditionChecker(const StoryMessages& story) : story_(story) {}

  /// Any that is broken comes first. Of translations that print each other in a cycle, the last to be given is broken.
  std::vector<Fault> faults_of(const Message& message, const Rendition& rendition);

private:
  using Node = Pattern::Node;

  void check(const std::vector<Node>& nodes);
  void check_join(const std::vector<Node>& nodes);
  void check_text(std::string_view text);
  void check_select(const Node& node);
  void check_plural(const Node& node);
  void check_arguments_are_used();
  void check_for_cycle();
  [[nodiscard]] bool leads_to_message(std::string_view variable) const;
  bool can_be_value(const std::string& key);
  void add(std::string what) { faults_.push_back({CatalogProblem::Kind::WrongSlots, std::move(what)}); }

  const StoryMessages& story_;
  std::map<std::string, bool> keys_;  // What `can_be_value` has found.
  // For a variable, those that the translations of its first value print.
  std::map<std::string_view, std::set<std::string>> prints_;
  std::set<std::string> printed_;  // The names that this translation prints, and does not only select on.
  const Message* message_ = nullptr;
  const Rendition* rendition_ = nullptr;
  std::vector<Fault> faults_;
};

}  // namespace troupe::locale
