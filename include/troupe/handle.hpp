#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace troupe {

namespace detail {
struct HandleAccess;
class Hold;
class RecipeScope;

/// Set while a kind's `save_key` or `resolve` runs on this thread.
inline thread_local constinit RecipeScope* recipe_scope = nullptr;

/// A kind's name, numbered once for the whole process.
using KindId = std::uint32_t;
KindId kind_id(std::string_view name);
std::string_view kind_name(KindId id);
}  // namespace detail

/// An opaque token that names a host resource. Stories copy and compare handles; only a binding on the
/// kind's registry can reach the resource.
///
/// The resource stays alive for as long as the host holds a handle to it that Troupe gave out, unless
/// it is removed. Any thread may copy or destroy a handle.
class Handle {
public:
  /// Names a token without keeping it alive, as when its id comes back from a log or another process. But in a kind's
  /// `resolve` it gives a handle that does.
  Handle(std::string_view kind, std::uint64_t id) : kind_(detail::kind_id(kind)), id_(id) {
    if (detail::recipe_scope != nullptr) hold_in_recipe();
  }

  Handle(const Handle& other)
      : kind_(other.kind_), id_(other.id_), hold_(other.inner_ ? other.new_hold() : other.hold_) {}
  Handle(Handle&&) noexcept = default;
  Handle& operator=(const Handle& other) { return this == &other ? *this : *this = Handle(other); }
  Handle& operator=(Handle&&) noexcept = default;
  ~Handle() = default;

  [[nodiscard]] std::string_view kind() const { return detail::kind_name(kind_); }
  /// Fits in 53 bits, so it survives JavaScript. If a kind's `save_key` reads it, the save has that resource too.
  [[nodiscard]] std::uint64_t id() const {
    if (detail::recipe_scope != nullptr) note_in_recipe();
    return id_;
  }

  friend bool operator==(const Handle& left, const Handle& right) {
    return left.kind_ == right.kind_ && left.id_ == right.id_;
  }

private:
  friend struct detail::HandleAccess;
  friend class detail::Hold;

  Handle(detail::KindId kind, std::uint64_t id, std::shared_ptr<const void> hold)
      : kind_(kind), id_(id), hold_(std::move(hold)) {}

  [[nodiscard]] std::shared_ptr<const void> new_hold() const;
  void hold_in_recipe();
  void note_in_recipe() const;

  detail::KindId kind_;
  // A registry changes these two in the handles that its kind says a resource holds.
  mutable bool inner_ = false;  // Its hold is that resource's, so a copy needs its own.
  std::uint64_t id_;
  mutable std::shared_ptr<const void> hold_;
};

}  // namespace troupe
