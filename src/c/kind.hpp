#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <troupe/registry.hpp>
#include <troupe/troupe.h>

#include "c/errors.hpp"

namespace troupe::c {

/// A `HandleKind` whose functions are C's callbacks. Copies are the same kind.
class CallbackKind {
  struct Callbacks {
    troupe_kind given;
    UserData user;
  };

  struct Destroy {
    void operator()(void* resource) const;

    std::shared_ptr<const Callbacks> callbacks;
  };

public:
  using Resource = std::unique_ptr<void, Destroy>;
  using SaveKey = boost::json::value;

  CallbackKind(const troupe_kind& given, UserData user);

  [[nodiscard]] Resource adopt(void* resource) const { return {resource, Destroy{callbacks_}}; }

  [[nodiscard]] std::optional<SaveKey> save_key(const HostContext& context, const Resource& resource) const;
  [[nodiscard]] std::optional<Resource> resolve(LoadContext& context, const SaveKey& key) const;
  [[nodiscard]] std::optional<Time> due(const Resource& resource) const;
  void handles(const Resource& resource, HandleVisitor& visitor) const;

  std::string KIND;

private:
  std::shared_ptr<const Callbacks> callbacks_;
};

/// By name.
using CallbackKinds = std::map<std::string, CallbackKind, std::less<>>;

/// Throws `UnknownName`.
const CallbackKind& kind_named(const CallbackKinds& kinds, std::string_view name);

}  // namespace troupe::c

struct troupe_registry {  // NOLINT(readability-identifier-naming): C names it.
  /// Null unless `handle` is a live handle of this kind.
  void* get(const troupe::Value& handle);

  troupe::Registry<troupe::c::CallbackKind> resources;
  const troupe::c::CallbackKind* kind;
  bool may_change;
};
