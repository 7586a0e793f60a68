#pragma once

#include <memory>
#include <vector>

#include <troupe/world_builder.hpp>

#include "core/story_data.hpp"
#include "vm/rules.hpp"

namespace troupe::detail {

/// Whether Troupe itself serves this external.
bool is_standard(const story::External& external);

/// What serves one of a story's externals.
struct Route {
  enum class Service : std::uint8_t {
    Binding,  ///< Or the machine, when `binding` is null.
    IsValid,  ///< These two go to the registry of whatever handle they are given.
    IsDue,
  };

  Service service = Service::Binding;
  const Binding* binding = nullptr;
  /// Each that the binding uses. Pinned ones come last, and the call runs on the thread of the last of all.
  std::vector<std::uint32_t> registries = {};
  std::uint32_t registry = story::none;    ///< That last one, or `none` to run inline.
  std::vector<std::uint32_t> places = {};  ///< For each of the binding's kinds, its place in `registries`.
};

/// A world's plan applied to one story. It never changes, so any thread may read it.
class Setup {
public:
  /// Throws a `PolicyError`, or `BadBinding`.
  Setup(Story story, std::shared_ptr<const WorldPlan> plan);
  /// A setup for a new world of a builder's: the one that the last had, if they can share it. Throws likewise.
  static std::shared_ptr<const Setup> for_world(const Story& story, const WorldPlan& plan);

  [[nodiscard]] const vm::Script& script() const { return rules.script; }
  [[nodiscard]] const story::Program& program() const { return rules.script.program; }
  /// Null unless the story is translated.
  [[nodiscard]] const Languages* languages() const { return StoryAccess::data(story).languages.get(); }
  [[nodiscard]] bool has_kinds() const { return !kind_ids.empty(); }
  /// The registry of a token's kind, or `none`.
  [[nodiscard]] std::uint32_t registry_of(vm::Token token) const;
  /// Throws `UnknownName` unless the world has a kind of this name and type.
  [[nodiscard]] std::uint32_t registry_named(std::string_view name, std::type_index kind) const;

  Story story;
  std::shared_ptr<const WorldPlan> plan;
  std::vector<KindId> kind_ids;  ///< Registries are numbered as the kinds are…
  /// …and one more follows them for each frame loop that has a binding, with no kind, pinned to it.
  std::vector<std::shared_ptr<Pump>> binding_pumps;
  std::vector<Route> routes;      ///< For each of the program's externals.
  bool has_joint_routes = false;  ///< One of them needs several registries, and so the world.

private:
  std::shared_ptr<const vm::Rules> shared_rules_;

public:
  const vm::Rules& rules;

private:
  std::vector<vm::Link> link_externals();
  Route route_to(const Binding& binding);
  std::uint32_t registry_on(const std::shared_ptr<Pump>& pump);
};

}  // namespace troupe::detail
