#include "c/kind.hpp"

#include <utility>

#include <fmt/core.h>

#include <troupe/json.hpp>

#include "c/arguments.hpp"

namespace troupe::c {

void CallbackKind::Destroy::operator()(void* resource) const {
  if (callbacks->given.destroy != nullptr) callbacks->given.destroy(callbacks->user.get(), resource);
}

CallbackKind::CallbackKind(const troupe_kind& given, UserData user)
    : KIND(text_in(given.name, "kind->name")),
      callbacks_(std::make_shared<Callbacks>(Callbacks{given, std::move(user)})) {
  if (given.save_key != nullptr && given.resolve == nullptr)
    refuse(fmt::format("the kind '{}' has a save_key that no load could use; give it a resolve", KIND));
}

std::optional<CallbackKind::SaveKey> CallbackKind::save_key(const HostContext& context,
                                                            const Resource& resource) const {
  const troupe_kind& given = callbacks_->given;
  if (given.save_key == nullptr) return std::nullopt;
  Value key;
  call_back([&] { return given.save_key(given.user, resource.get(), context.now().count(), view<troupe_value>(key)); });
  if (key.is<Null>()) return std::nullopt;
  return std::optional<SaveKey>(std::in_place, to_json(key));
}

std::optional<CallbackKind::Resource> CallbackKind::resolve(LoadContext& context, const SaveKey& key) const {
  const troupe_kind& given = callbacks_->given;
  if (given.resolve == nullptr) return std::nullopt;
  const Value recipe = value_from_json(key);
  void* made = nullptr;
  const CallbackWatch watch;
  const troupe_code code = given.resolve(given.user, view<const troupe_value>(recipe), context.now().count(), &made);
  Resource resource = adopt(made);  // It is destroyed if the callback made it and then failed.
  watch.check(code);
  return made != nullptr ? std::optional(std::move(resource)) : std::nullopt;
}

std::optional<Time> CallbackKind::due(const Resource& resource) const {
  const troupe_kind& given = callbacks_->given;
  return given.due != nullptr ? std::optional(Time(given.due(given.user, resource.get()))) : std::nullopt;
}

void CallbackKind::handles(const Resource& resource, HandleVisitor& visitor) const {
  const troupe_kind& given = callbacks_->given;
  if (given.handles == nullptr) return;
  call_back([&] { return given.handles(given.user, resource.get(), view<troupe_visitor>(visitor)); });
}

const CallbackKind& kind_named(const CallbackKinds& kinds, std::string_view name) {
  const auto found = kinds.find(name);
  if (found == kinds.end())
    refuse(fmt::format("there is no kind '{}'; add it first, with troupe_builder_kind", name), TROUPE_UNKNOWN_NAME);
  return found->second;
}

}  // namespace troupe::c

using namespace troupe;
using namespace troupe::c;

namespace {

Registry<CallbackKind>& to_change(troupe_registry& registry) {
  if (!registry.may_change) refuse("a query may not mint or remove; bind it as TROUPE_ACTION", TROUPE_WRONG_STATE);
  return registry.resources;
}

}  // namespace

void* troupe_registry::get(const Value& handle) {
  const auto* token = handle.get_if<Handle>();
  if (token == nullptr) return nullptr;
  const CallbackKind::Resource* found = may_change ? resources.get(*token) : std::as_const(resources).get(*token);
  return found != nullptr ? found->get() : nullptr;
}

troupe_code troupe_visit(troupe_visitor* visitor, const troupe_value* value) {
  return attempt(__func__, [&] { need(visitor, "visitor")(need(value, "value")); });
}

troupe_code troupe_registry_mint(troupe_registry* registry, void* resource, troupe_value* handle) {
  return attempt(__func__, [&] {
    CallbackKind::Resource owned = need(registry, "registry").kind->adopt(resource);
    if (!owned) refuse_null("resource");
    Value& minted = need(handle, "handle");
    minted = to_change(*registry).mint(std::move(owned));
  });
}

void* troupe_registry_get(troupe_registry* registry, const troupe_value* handle) {
  return inspect(__func__, [&] { return need(registry, "registry").get(need(handle, "handle")); });
}

troupe_code troupe_registry_remove(troupe_registry* registry, const troupe_value* handle) {
  return attempt(__func__, [&] { to_change(need(registry, "registry")).remove(need(handle, "handle").as<Handle>()); });
}

troupe_code troupe_registry_find(troupe_registry* registry, int (*matches)(void*, void*), void* user,
                                 troupe_value* handle) {
  return attempt(__func__, [&] {
    Value& result = need(handle, "handle");
    need(matches, "matches");
    std::optional<Handle> found = need(registry, "registry").resources.find([&](const CallbackKind::Resource& one) {
      return matches(user, one.get()) != 0;
    });
    result = found ? Value(std::move(*found)) : Value();
  });
}

size_t troupe_registry_count(troupe_registry* registry) {
  return inspect(__func__, [&] { return need(registry, "registry").resources.size(); });
}
