#pragma once

#include <utility>
#include <vector>

namespace troupe {

struct Line;
struct Choice;

namespace detail {
/// These may take the vector's memory.
void recycle(std::vector<Line>& lines) noexcept;
void recycle(std::vector<Choice>& choices) noexcept;
}  // namespace detail

/// A `std::vector` of a turn's lines or choices. When it is destroyed or replaced, the next turn that its thread makes
/// uses its memory.
template <class Part>
class RecycledVector : public std::vector<Part> {
public:
  using std::vector<Part>::vector;
  RecycledVector() = default;
  RecycledVector(std::vector<Part> parts) noexcept : std::vector<Part>(std::move(parts)) {}
  RecycledVector(const RecycledVector&) = default;
  RecycledVector(RecycledVector&&) noexcept = default;
  RecycledVector& operator=(RecycledVector other) noexcept {
    this->swap(other);
    return *this;
  }
  ~RecycledVector() {
    if (this->capacity() != 0) detail::recycle(*this);
  }
};

}  // namespace troupe
