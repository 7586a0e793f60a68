#include "vm/random.hpp"

#include <numeric>
#include <utility>

#include <boost/container/small_vector.hpp>

namespace troupe::vm {
namespace {

/// Subtracts modulo 2^31 - 1. A large seed leaves a negative number in the table, and then the 32-bit
/// wrap-around is part of the sequence.
constexpr std::int32_t modular_difference(std::int32_t left, std::int32_t right) {
  const auto wrapped = static_cast<std::int32_t>(static_cast<std::uint32_t>(left) - static_cast<std::uint32_t>(right));
  return wrapped < 0 ? wrapped + INT32_MAX : wrapped;
}

}  // namespace

SubtractiveRandom::SubtractiveRandom(std::int32_t seed) {
  constexpr std::int32_t golden = 161803398;
  std::int32_t older = golden - (seed == INT32_MIN ? INT32_MAX : seed < 0 ? -seed : seed);
  std::int32_t newer = 1;
  table_.back() = older;
#pragma GCC unroll 54
  for (std::uint32_t step = 1; step < size; ++step) {
    table_[21 * step % size - 1] = newer;
    older = std::exchange(newer, modular_difference(older, newer));
  }
  for (int round = 0; round < 4; ++round) {
    for (std::uint32_t at = 0; at < 24; ++at) table_[at] = modular_difference(table_[at], table_[at + 31]);
    for (std::uint32_t at = 24; at < 48; ++at) table_[at] = modular_difference(table_[at], table_[at - 24]);
    for (std::uint32_t at = 48; at < size; ++at) table_[at] = modular_difference(table_[at], table_[at - 24]);
  }
}

std::int32_t SubtractiveRandom::next() {
  std::int32_t& entry = table_[position_];
  entry = modular_difference(entry, table_[(position_ + 21) % size]);
  if (entry == INT32_MAX) --entry;
  position_ = (position_ + 1) % size;
  return entry;
}

std::int32_t shuffled_index(std::uint32_t seed, std::int32_t visit, std::int32_t length) {
  SubtractiveRandom random(static_cast<std::int32_t>(seed + static_cast<std::uint32_t>(visit / length)));
  boost::container::small_vector<std::int32_t, 32> deck(static_cast<std::size_t>(length));
  std::iota(deck.begin(), deck.end(), 0);
  const auto draw = [&] { return deck.begin() + random.next() % static_cast<std::int32_t>(deck.size()); };
  for (std::int32_t shown = visit % length; shown > 0; --shown) deck.erase(draw());
  return *draw();
}

}  // namespace troupe::vm
