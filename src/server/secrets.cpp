#include "secrets.hpp"

#include <array>
#include <iterator>

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <troupe/error.hpp>

namespace troupe::server {
namespace {

constexpr std::size_t digest_size = std::size_t{2} * SHA256_DIGEST_LENGTH;
constexpr std::size_t most_digests = 8;
constexpr std::size_t shortest_admin_token = 16;

std::string in_hex(const auto& bytes) {
  std::string text;
  text.reserve(2 * bytes.size());
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

}  // namespace

std::string make_token() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error(ErrorCode::Io, "the system gave no random bytes");
  return in_hex(bytes);
}

void check_admin_token(std::string_view token) {
  if (token.size() >= shortest_admin_token) return;
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("TROUPE_ADMIN_TOKEN is short enough to guess; give it at least {} characters, as "
                          "'openssl rand -hex 24' does, or unset it to have one made",
                          shortest_admin_token));
}

std::string digest(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  // Looking the algorithm up takes longer than hashing a token.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  if (EVP_Digest(text.data(), text.size(), bytes.data(), nullptr, sha256, nullptr) != 1)
    throw Error(ErrorCode::Io, "OpenSSL has no SHA-256; check its configuration");
  return in_hex(bytes);
}

bool has_digest(std::string_view digests, std::string_view wanted) {
  for (; digests.size() >= digest_size; digests.remove_prefix(digest_size)) {
    if (CRYPTO_memcmp(digests.data(), wanted.data(), digest_size) == 0) return true;
  }
  return false;
}

std::string with_digest(std::string digests, std::string_view added) {
  if (digests.size() >= most_digests * digest_size) digests.erase(digest_size, digest_size);
  return digests.append(added);
}

std::string without_digest(std::string_view digests, std::string_view removed) {
  std::string kept;
  for (; digests.size() >= digest_size; digests.remove_prefix(digest_size)) {
    if (!digests.starts_with(removed)) kept += digests.substr(0, digest_size);
  }
  return kept;
}

}  // namespace troupe::server
