#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <troupe/error.hpp>
#include <troupe/scope.hpp>

namespace troupe {

/// Says which state a world's flows share: each variable, each knot's counts, the turn index and the
/// random numbers. A policy starts from a preset. The story's `#@local` and `#@world` directives
/// override the preset, and names given here override both.
struct WorldPolicy {
  /// Variables are World; the rest is Local.
  static WorldPolicy globals() { return {}; }
  /// Everything is World, as with ink's own multiple flows.
  static WorldPolicy shared() { return {Scope::World, Scope::World, Scope::World, Scope::World}; }
  /// Everything is Local: each flow plays the story alone.
  static WorldPolicy isolated() { return {Scope::Local}; }

  /// Each takes a variable, or a knot or `knot.stitch`, which stands for all the counts inside it.
  [[nodiscard]] WorldPolicy local(std::string name) const { return with(std::move(name), Scope::Local); }
  [[nodiscard]] WorldPolicy world(std::string name) const { return with(std::move(name), Scope::World); }
  [[nodiscard]] WorldPolicy with(std::string name, Scope scope) const {
    WorldPolicy changed = *this;
    changed.overrides[std::move(name)] = scope;
    return changed;
  }

  bool operator==(const WorldPolicy&) const = default;

  Scope variables = Scope::World;
  Scope counts = Scope::Local;
  Scope turn_index = Scope::Local;
  Scope random = Scope::Local;
  std::map<std::string, Scope> overrides = {};
};

/// A policy names things that the story does not have.
class PolicyError : public Error {
public:
  PolicyError(const std::string& message, std::vector<std::string> names)
      : Error(ErrorCode::BadPolicy, message), names_(std::move(names)) {}

  [[nodiscard]] const std::vector<std::string>& unknown_names() const { return names_; }

private:
  std::vector<std::string> names_;
};

}  // namespace troupe
