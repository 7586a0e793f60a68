#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

namespace troupe {

namespace detail {
struct HandleAccess;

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
  /// Names a token without keeping it alive, as when its id comes back from a log or another process.
  Handle(std::string_view kind, std::uint64_t id) : kind_(detail::kind_id(kind)), id_(id) {}

  [[nodiscard]] std::string_view kind() const { return detail::kind_name(kind_); }
  /// Fits in 53 bits, so it survives JavaScript.
  [[nodiscard]] std::uint64_t id() const { return id_; }

  friend bool operator==(const Handle& left, const Handle& right) {
    return left.kind_ == right.kind_ && left.id_ == right.id_;
  }

private:
  friend struct detail::HandleAccess;

  Handle(detail::KindId kind, std::uint64_t id, std::shared_ptr<const void> hold)
      : kind_(kind), id_(id), hold_(std::move(hold)) {}

  detail::KindId kind_;
  std::uint64_t id_;
  std::shared_ptr<const void> hold_;
};

}  // namespace troupe
