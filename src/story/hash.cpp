#include "story/hash.hpp"

#include <array>
#include <bit>
#include <utility>

#include "story/builtins.hpp"

namespace troupe::story {
namespace {

class SipState {
public:
  void absorb(std::uint64_t word) {
    v_[3] ^= word;
    round();
    v_[0] ^= word;
  }

  std::uint64_t finish() {
    v_[2] ^= 0xFF;
    for (int rounds = 0; rounds < 3; ++rounds) round();
    return v_[0] ^ v_[1] ^ v_[2] ^ v_[3];
  }

private:
  [[TROUPE_ALWAYS_INLINE]] void round() {
    half_round(13, 16);
    half_round(17, 21);
  }

  [[TROUPE_ALWAYS_INLINE]] void half_round(int first, int second) {
    v_[0] += v_[1];
    v_[2] += v_[3];
    v_[1] = std::rotl(v_[1], first) ^ v_[0];
    v_[3] = std::rotl(v_[3], second) ^ v_[2];
    v_[0] = std::exchange(v_[2], std::rotl(v_[0], 32));
  }

  std::array<std::uint64_t, 4> v_{0x736F6D6570736575, 0x646F72616E646F6D, 0x6C7967656E657261, 0x7465646279746573};
};

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t word = 0;
  for (std::size_t at = bytes.size(); at-- > 0;) word = word << 8 | static_cast<unsigned char>(bytes[at]);
  return word;
}

}  // namespace

std::uint64_t hash_bytes(std::string_view bytes) {
  SipState state;
  const std::uint64_t length = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) state.absorb(little_endian(bytes.substr(0, 8)));
  state.absorb(little_endian(bytes) | length << 56);
  return state.finish();
}

}  // namespace troupe::story
