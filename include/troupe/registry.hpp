#pragma once

#include <concepts>
#include <functional>
#include <optional>

#include <troupe/kind.hpp>
#include <troupe/value.hpp>

namespace troupe {

namespace detail {

/// One kind's resources, with their type erased.
class Resources {
public:
  enum class Access : std::uint8_t { Read, Write };

  virtual Handle mint(ErasedResource resource) = 0;
  virtual void* get(const Handle& handle, Access access, bool report_dead) = 0;
  virtual std::optional<ErasedResource> remove(const Handle& handle) = 0;
  virtual std::optional<Handle> find(const std::function<bool(const void*)>& matches) = 0;
  virtual std::size_t size() = 0;

protected:
  ~Resources() = default;
};

}  // namespace detail

/// One kind's live resources, as a binding sees them on the kind's registry actor. It is valid only
/// during that call, and so are the pointers that it gives. A query gets a `const` one.
template <HandleKind K>
class Registry {
  using enum detail::Resources::Access;

public:
  using Kind = K;
  using Resource = typename K::Resource;

  explicit Registry(detail::Resources& resources) : resources_(resources) {}

  /// The resource lives until neither a story nor the host holds its handle.
  Handle mint(Resource resource) { return resources_.mint(detail::erase_resource(std::move(resource))); }

  /// Null if the token is dead or of another kind.
  [[nodiscard]] Resource* get(const Handle& handle) { return typed(resources_.get(handle, Write, false)); }
  [[nodiscard]] const Resource* get(const Handle& handle) const { return typed(resources_.get(handle, Read, false)); }

  /// As `get`, and a miss raises a `DeadHandleDeref` event for the calling flow.
  [[nodiscard]] Resource* get_or_dead(const Handle& handle) { return typed(resources_.get(handle, Write, true)); }
  [[nodiscard]] const Resource* get_or_dead(const Handle& handle) const {
    return typed(resources_.get(handle, Read, true));
  }

  [[nodiscard]] bool contains(const Handle& handle) const { return get(handle) != nullptr; }

  /// Takes the resource out. Every copy of its handle is dead from then on.
  std::optional<Resource> remove(const Handle& handle) {
    const auto removed = resources_.remove(handle);
    if (!removed) return std::nullopt;
    return std::move(*typed(removed->get()));
  }

  /// Hands out the oldest live resource that matches, by looking at each.
  [[nodiscard]] std::optional<Handle> find(std::predicate<const Resource&> auto matches) const {
    return resources_.find([&](const void* resource) { return matches(*static_cast<const Resource*>(resource)); });
  }

  [[nodiscard]] std::size_t size() const { return resources_.size(); }

private:
  static Resource* typed(void* resource) { return static_cast<Resource*>(resource); }

  detail::Resources& resources_;
};

}  // namespace troupe
