#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace troupe::story {

/// Owns many small things, which never move. They are freed in one go, with no destructor to recurse.
class Arena {
public:
  /// It is final, so that allocating is inline.
  struct Memory final : std::pmr::monotonic_buffer_resource {
    using monotonic_buffer_resource::monotonic_buffer_resource;
  };

  Arena() = default;
  /// One large block wastes less than many that grow, and what is not used of it is never touched.
  explicit Arena(std::size_t likely_bytes)
      : memory_(std::make_unique<Memory>(std::clamp<std::size_t>(likely_bytes, 1, largest_first_block))) {}

  template <class T>
  T* make(const T& value) {
    return copy(std::span(&value, 1)).data();
  }

  template <class T>
  std::span<T> keep(const std::vector<T>& values) {
    return copy(std::span(values));
  }

  std::string_view keep(std::string_view text) { return {copy(std::span(text)).data(), text.size()}; }

  /// Memory in which the caller is to construct so many.
  template <class T>
  T* room_for(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): `T` may be a pointer.
    return count == 0 ? nullptr : static_cast<T*>(memory_->allocate(count * sizeof(T), alignof(T)));
  }

private:
  static constexpr std::size_t largest_first_block = std::size_t{64} << 20;

  template <class T, std::size_t Extent>
  std::span<T> copy(std::span<const T, Extent> values) {
    T* const kept = room_for<T>(values.size());
    std::uninitialized_copy_n(values.data(), values.size(), kept);
    return {kept, values.size()};
  }

  std::unique_ptr<Memory> memory_ = std::make_unique<Memory>();
};

}  // namespace troupe::story
