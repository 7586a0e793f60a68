#include "vm/random.hpp"

#include <array>
#include <utility>

#include <boost/container/small_vector.hpp>

namespace troupe::vm {
namespace {

// This is Knuth's subtractive generator, with .NET's seeding and lags.

constexpr std::int64_t modulus = INT32_MAX;
constexpr std::uint32_t lag = 55;
using Lagged = std::array<std::int32_t, lag>;

/// A large seed leaves a negative number in the table, and then the 32-bit wrap-around is part of the sequence.
constexpr std::int32_t modular_difference(std::int32_t left, std::int32_t right) {
  const auto wrapped = static_cast<std::int32_t>(static_cast<std::uint32_t>(left) - static_cast<std::uint32_t>(right));
  return wrapped < 0 ? wrapped + INT32_MAX : wrapped;
}

constexpr Lagged seeded_table(std::int32_t older, std::int32_t newer) {
  Lagged table{};
  table.back() = older;
  for (std::uint32_t step = 1; step < lag; ++step) {
    table[21 * step % lag - 1] = newer;
    older = std::exchange(newer, modular_difference(older, newer));
  }
  return table;
}

constexpr void generate(Lagged table, std::span<std::int32_t> draws) {
  for (std::uint32_t at = 0; at < 4 * lag; ++at)
    table[at % lag] = modular_difference(table[at % lag], table[(at + 31) % lag]);
  for (std::size_t at = 0; at < draws.size(); ++at) {
    const std::int32_t draw = modular_difference(table[at % lag], table[(at + 21) % lag]);
    draws[at] = table[at % lag] = draw == INT32_MAX ? draw - 1 : draw;
  }
}

// Seeding takes nearly 300 subtractions, but they are linear. So each draw is a weighted sum of the same draw from
// four fixed tables: one for the seed, one for the constant 1, and one for each of the two subtractions that can wrap.

constexpr std::size_t known_draws = 32;

constexpr std::array<std::int32_t, known_draws> draws_from(const Lagged& table) {
  std::array<std::int32_t, known_draws> draws{};
  generate(table, draws);
  return draws;
}

constexpr Lagged table_with(std::int32_t entry_23, std::int32_t entry_54) {
  Lagged table{};
  table[23] = entry_23;
  table[54] = entry_54;
  return table;
}

constexpr Lagged seed_table = seeded_table(1, 0);
constexpr Lagged unit_table = seeded_table(0, 1);
constexpr auto seed_draws = draws_from(seed_table);
constexpr auto unit_draws = draws_from(unit_table);
constexpr auto overflow_draws = draws_from(table_with(modulus - 2, 0));
constexpr auto underflow_draws = draws_from(table_with(2, 2));

/// Entry 30 after the first round, which is when it is subtracted from the seed's own entry.
constexpr std::int32_t stirred_30(const Lagged& table) {
  return modular_difference(table[30], modular_difference(table[6], table[37]));
}

}  // namespace

void first_draws(std::int32_t seed, std::span<std::int32_t> draws) {
  constexpr std::int32_t golden = 161803398;
  const std::int32_t start = golden - (seed == INT32_MIN ? INT32_MAX : seed < 0 ? -seed : seed);
  const auto weighted = [weight = static_cast<std::uint64_t>(start + modulus)](std::uint64_t part, std::uint64_t rest) {
    return static_cast<std::int64_t>((weight * part + rest) % modulus);
  };
  // How far each of the two results is past the range of an int. One at the very edge leaves the range of the table.
  const std::int64_t over = weighted(seed_table[23], unit_table[23]) - start - INT32_MAX;
  const std::int64_t under = weighted(stirred_30(seed_table), stirred_30(unit_table)) - start + INT32_MIN;
  if (draws.size() > known_draws || over == 0 || over == 1 || under == 0 || under == 1)
    return generate(seeded_table(start, 1), draws);
  for (std::size_t at = 0; at < draws.size(); ++at) {
    const std::int64_t wraps =
        std::int64_t{over > 0} * overflow_draws[at] + std::int64_t{under > 0} * underflow_draws[at];
    draws[at] = static_cast<std::int32_t>(weighted(seed_draws[at], unit_draws[at] + wraps));
  }
}

std::int32_t shuffled_index(std::uint32_t seed, std::int32_t visit, std::int32_t length) {
  boost::container::small_vector<std::int32_t, known_draws> draws(static_cast<std::size_t>(visit % length) + 1,
                                                                  boost::container::default_init);
  first_draws(static_cast<std::int32_t>(seed + static_cast<std::uint32_t>(visit / length)),
              {draws.data(), draws.size()});
  // Each draw takes a card out of the deck. Putting them back, last first, shows where the last one began.
  const auto place = [&](std::size_t draw) { return draws[draw] % (length - static_cast<std::int32_t>(draw)); };
  std::int32_t index = place(draws.size() - 1);
  for (std::size_t draw = draws.size() - 1; draw-- > 0;) index += place(draw) <= index ? 1 : 0;
  return index;
}

}  // namespace troupe::vm
