#pragma once

#include <any>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <typeindex>
#include <unordered_map>
#include <vector>

#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include <troupe/detail/save_key.hpp>
#include <troupe/error.hpp>
#include <troupe/value.hpp>

namespace troupe {

/// A reading of a runtime's clock, which starts at zero.
using Time = std::chrono::nanoseconds;

/// Maps the entity ids in a save to those of the entities rebuilt from it. Each load starts with an empty
/// one, and resolves kinds in the order that they were registered, so a kind sees what earlier ones added.
class HandleEntityRemap {
public:
  void insert(std::uint64_t saved, std::uint64_t now) { ids_[saved] = now; }

  [[nodiscard]] std::optional<std::uint64_t> find(std::uint64_t saved) const {
    const auto found = ids_.find(saved);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
  }

  /// For a reference to an entity that may not be rebuilt yet: `make` reserves its new id.
  std::uint64_t find_or_insert(std::uint64_t saved, std::invocable auto make) {
    if (!ids_.contains(saved)) insert(saved, make());
    return ids_.at(saved);
  }

  [[nodiscard]] std::size_t size() const { return ids_.size(); }

private:
  std::unordered_map<std::uint64_t, std::uint64_t> ids_;
};

/// What the host's own code can know of the world that calls it.
class HostContext {
public:
  HostContext(Time now, const std::any& host) : now_(now), host_(host) {}

  [[nodiscard]] Time now() const { return now_; }

  /// The object given to `WorldBuilder::context`. Throws `InvalidArgument` if that was not a `T`.
  template <class T>
  [[nodiscard]] T& host() const {
    const auto* pointer = std::any_cast<T*>(&host_);
    if (pointer == nullptr)
      throw Error(ErrorCode::InvalidArgument, "the world has no context of this type; give one to context()");
    return **pointer;
  }

private:
  Time now_;
  const std::any& host_;
};

/// What a kind's `resolve` is given.
class LoadContext : public HostContext {
public:
  LoadContext(const HostContext& context, HandleEntityRemap& remap, Handle token = {"", 0})
      : HostContext(context), remap_(remap), token_(std::move(token)) {}

  [[nodiscard]] HandleEntityRemap& remap() const { return remap_; }
  /// The token that the resource will have. This handle keeps nothing alive, so the resource may keep it.
  [[nodiscard]] const Handle& token() const { return token_; }

private:
  HandleEntityRemap& remap_;
  Handle token_;
};

/// What a kind's `handles` shows a resource's handles to. Give it the members themselves, and not copies.
class HandleVisitor {
public:
  void operator()(const Handle& handle) { visit(handle); }
  /// Each handle in it, however nested.
  void operator()(const Value& value);
  template <class T>
  void operator()(const std::optional<T>& optional) {
    if (optional) (*this)(*optional);
  }
  template <std::ranges::range Range>
    requires std::invocable<HandleVisitor&, std::ranges::range_reference_t<const Range>>
  void operator()(const Range& range) {
    for (const auto& element : range) (*this)(element);
  }

protected:
  ~HandleVisitor() = default;

private:
  virtual void visit(const Handle& handle) = 0;
};

/// A kind of host resource that stories can hold handles to.
///
/// - `KIND` is its name, in saves too.
/// - `Resource` is what the registry owns. It may be move-only, and is destroyed when it is collected.
/// - `SaveKey` is a recipe for it, which Boost.JSON can convert both ways. It may hold handles.
/// - `save_key` gives a resource's recipe, or nothing if it means nothing after a load.
/// - `resolve` rebuilds or looks up the resource, or gives nothing if the recipe names nothing any more.
/// - Optionally, `void handles(const Resource&, HandleVisitor&)` shows the handles that a resource holds. Their
///   resources then live only while this one is reachable, so cycles are collected.
/// - Optionally, `Time due(const Resource&)` is when `wait_for_timer` on its handle ends.
///
/// These run on the kind's registry actor. Worlds made from one builder share the kind object.
template <class K>
concept HandleKind =
    std::move_constructible<typename K::Resource> && requires(const K& kind, const typename K::Resource& resource,
                                                              const typename K::SaveKey& key, LoadContext& context) {
      { kind.KIND } -> std::convertible_to<std::string_view>;
      {
        kind.save_key(static_cast<const HostContext&>(context), resource)
      } -> std::same_as<std::optional<typename K::SaveKey>>;
      { kind.resolve(context, key) } -> std::same_as<std::optional<typename K::Resource>>;
    };

/// How one kind's resources are being kept.
struct KindRetention {
  std::uint64_t live = 0;
  std::uint64_t last_sweep_drops = 0;
  std::uint64_t minted = 0;   ///< Since the world started, counting those that loads rebuilt.
  std::uint64_t dropped = 0;  ///< Since the world started, counting those removed.

  bool operator==(const KindRetention&) const = default;
};

/// By the kind's name.
using HandleRetentionMetrics = std::map<std::string, KindRetention, std::less<>>;

namespace detail {

class Pump;

/// A resource of a kind that only its `ErasedKind` knows.
using ErasedResource = std::unique_ptr<void, void (*)(void*)>;

template <class Resource>
ErasedResource erase_resource(Resource resource) {
  return {static_cast<void*>(new Resource(std::move(resource))),
          [](void* pointer) { delete static_cast<Resource*>(pointer); }};
}

class ErasedKind {
public:
  ErasedKind(std::string_view name, std::type_index kind_type, std::type_index resource_type)
      : name(name), kind_type(kind_type), resource_type(resource_type) {}
  virtual ~ErasedKind() = default;

  virtual std::optional<boost::json::value> save_key(const HostContext& context, const void* resource) const = 0;
  virtual std::optional<ErasedResource> resolve(LoadContext& context, const boost::json::value& key) const = 0;
  virtual std::optional<Time> due(const void* resource) const = 0;
  virtual void handles(const void* resource, HandleVisitor& visitor) const = 0;

  bool shows_handles = false;
  std::string name;
  std::type_index kind_type;
  std::type_index resource_type;
  std::shared_ptr<Pump> pinned;  ///< Null unless the registry runs on a frame loop's thread.
};

template <class K>
concept HasFunctionNamedHandles =
    std::is_function_v<decltype(K::handles)> || std::is_member_function_pointer_v<decltype(&K::handles)>;

template <HandleKind K>
class TypedKind final : public ErasedKind {
public:
  using Resource = typename K::Resource;

  static constexpr bool savable = converts_with_json<typename K::SaveKey>();
  static constexpr bool has_handles =
      requires(const K& kind, const Resource& resource, HandleVisitor& visitor) { kind.handles(resource, visitor); };

  explicit TypedKind(K kind) : ErasedKind(kind.KIND, typeid(K), typeid(Resource)), kind_(std::move(kind)) {
    // Here, since clang goes on to complain of a class whose own assertion has failed.
    static_assert(savable,
                  "Boost.JSON cannot convert this kind's SaveKey; build it from numbers, strings, handles, tuples and "
                  "containers, or give each struct in it BOOST_DESCRIBE_STRUCT or a tag_invoke for each direction");
    static_assert(has_handles || !HasFunctionNamedHandles<K>,
                  "declare it as: static void handles(const Resource&, troupe::HandleVisitor&)");
    shows_handles = has_handles;
  }

  std::optional<boost::json::value> save_key(const HostContext& context, const void* resource) const override {
    auto key = kind_.save_key(context, *static_cast<const Resource*>(resource));
    if constexpr (savable) {
      if (key) return std::optional<boost::json::value>(std::in_place, boost::json::value_from(std::move(*key)));
    }
    return std::nullopt;
  }

  std::optional<ErasedResource> resolve(LoadContext& context, const boost::json::value& key) const override {
    if constexpr (savable) {
      auto resource = kind_.resolve(context, boost::json::value_to<typename K::SaveKey>(key));
      if (resource) return erase_resource(std::move(*resource));
    }
    return std::nullopt;
  }

  std::optional<Time> due([[maybe_unused]] const void* resource) const override {
    if constexpr (requires(const Resource& typed) { kind_.due(typed); })
      return kind_.due(*static_cast<const Resource*>(resource));
    return std::nullopt;
  }

  void handles([[maybe_unused]] const void* resource, [[maybe_unused]] HandleVisitor& visitor) const override {
    if constexpr (has_handles) kind_.handles(*static_cast<const Resource*>(resource), visitor);
  }

private:
  K kind_;
};

struct KindsAccess;

}  // namespace detail

/// A world's kinds, indexed by name, for code that has only a handle to go on.
class HandleKinds {
public:
  /// The kind's place in the order of registration.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] bool contains(std::string_view name) const { return find(name).has_value(); }
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::size_t size() const { return kinds_.size(); }

private:
  friend detail::KindsAccess;

  std::vector<std::shared_ptr<const detail::ErasedKind>> kinds_;
};

struct detail::KindsAccess {
  /// Throws `BadBinding` if its name is taken.
  static void add(HandleKinds& kinds, std::shared_ptr<const ErasedKind> kind);
  static const ErasedKind& at(const HandleKinds& kinds, std::size_t index) { return *kinds.kinds_[index]; }
};

}  // namespace troupe
