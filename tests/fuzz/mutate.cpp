#include <algorithm>

#include <boost/json/parse.hpp>

#include "damage.hpp"
#include "support.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

std::size_t troupe::fuzz::mutate_json(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed,
                                      std::size_t skip) {
  if (seed % 2 == 0 || size < skip) return LLVMFuzzerMutate(data, size, room);
  boost::json::error_code error;
  boost::json::value whole = boost::json::parse(as_text(data, size).substr(skip), error, {}, {.max_depth = 200});
  std::mt19937 random(seed);
  const std::string changed = damaged(std::move(whole), random);
  if (error || skip + changed.size() > room) return LLVMFuzzerMutate(data, size, room);
  return std::ranges::copy(changed, data + skip).out - data;
}
