#include "core/turn_parts.hpp"

#include <algorithm>

namespace troupe::detail {
namespace {

template <class Part>
[[TROUPE_FLATTEN]] void keep_for_next_turn(std::vector<Part>& parts) {
  SpareParts* const spare = PerThread<SpareParts>::get();
  if (spare == nullptr || parts.capacity() > SpareParts::most_parts) return;
  auto& kept = std::get<std::vector<Part>>(spare->vectors);
  if (kept.capacity() != 0) return;
  for (const Part& part : parts) {
    if (SpareParts::is_large(part.text)) return;
    if (part.tags.capacity() == 0) continue;
    if (part.tags.capacity() > SpareParts::most_parts || std::ranges::any_of(part.tags, SpareParts::is_large)) return;
  }
  kept.swap(parts);
}

}  // namespace

void recycle(std::vector<Line>& lines) noexcept { keep_for_next_turn(lines); }
void recycle(std::vector<Choice>& choices) noexcept { keep_for_next_turn(choices); }

}  // namespace troupe::detail
