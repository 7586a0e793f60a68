#include "compiler/suggestion.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

namespace troupe::compiler {
namespace {

constexpr std::size_t longest_compared = 64;

bool same_letter(char left, char right) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return lower(left) == lower(right);
}

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  using Row = std::array<std::size_t, longest_compared + 1>;
  std::array<Row, 3> rows;
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= left.size(); ++i) {
    Row& row = rows[i % 3];
    const Row& above = rows[(i + 2) % 3];
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same_letter(left[i - 1], right[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(left[i - 1], right[j - 2]) && same_letter(left[i - 2], right[j - 1])) {
        row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
      }
    }
  }
  return rows[left.size() % 3][right.size()];
}

}  // namespace

void Suggestion::consider(std::string_view name, std::string_view prefix) {
  const std::size_t shorter = std::min(name.size(), wanted_.size());
  const std::size_t longer = std::max(name.size(), wanted_.size());
  const std::size_t allowed = std::min<std::size_t>(longer / 3, 3);
  if (longer > longest_compared || longer - shorter > allowed) return;
  const std::size_t distance = edit_distance(wanted_, name);
  if (distance > allowed) return;
  // Ties go to a name that needs no prefix, then by spelling, so that the order of a hash table never shows.
  const std::size_t cost = 2 * distance + (prefix.empty() ? 0 : 1);
  std::string spelled = std::string(prefix).append(name);
  if (!best_.empty() && std::tie(cost_, best_) <= std::tie(cost, spelled)) return;
  cost_ = cost;
  best_ = std::move(spelled);
}

}  // namespace troupe::compiler
