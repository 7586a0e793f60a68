#include "core/turn_parts.hpp"

namespace troupe::detail {
namespace {

template <class Part>
[[TROUPE_FLATTEN]] void keep_for_next_turn(std::vector<Part>& parts) {
  SpareParts* const spare = PerThread<SpareParts>::get();
  if (spare == nullptr || parts.capacity() > SpareParts::most_parts) return;
  auto& kept = std::get<std::vector<Part>>(spare->vectors);
  if (kept.capacity() != 0) return;
  for (const Part& part : parts) {
    if (part.text.capacity() > SpareParts::most_text_bytes) return;
  }
  kept.swap(parts);
}

}  // namespace

void recycle(std::vector<Line>& lines) noexcept { keep_for_next_turn(lines); }
void recycle(std::vector<Choice>& choices) noexcept { keep_for_next_turn(choices); }

}  // namespace troupe::detail
