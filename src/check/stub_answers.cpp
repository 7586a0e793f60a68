#include "check/stub_answers.hpp"

#include <algorithm>
#include <ranges>

namespace troupe::checker {

StubAnswers::StubAnswers(const CheckOptions& options) {
  for (const auto& [name, values] : options.stubs) radix_ = std::max<Code>(radix_, values.size());
}

void StubAnswers::begin_step(Code code, bool packed) {
  packed_ = packed;
  left_ = code;
  given_ = 0;
  weight_ = 1;
  sizes_.clear();
  missing_ = {};
  overflowed_ = ended_ = false;
}

std::uint32_t StubAnswers::next(std::uint32_t size) {
  if (size < 2 || ended_) return 0;
  const Code radix = radix_for(size);
  overflowed_ |= weight_ > UINT64_MAX / radix;
  if (overflowed_) return 0;
  const Code digit = left_ % radix % size;
  sizes_.push_back(size);
  given_ += digit * weight_;
  left_ /= radix;
  weight_ *= radix;
  return static_cast<std::uint32_t>(digit);
}

const Value* StubAnswers::next(std::string_view name, const std::vector<Value>& values) {
  if (!values.empty()) return &values[next(static_cast<std::uint32_t>(values.size()))];
  missing_ = name;
  return nullptr;
}

std::vector<std::uint32_t> StubAnswers::digits(Code code) const {
  std::vector<std::uint32_t> all;
  for (; code != 0; code /= radix_) all.push_back(static_cast<std::uint32_t>(code % radix_));
  return all;
}

StubAnswers::Code StubAnswers::code_of(std::span<const std::uint32_t> digits) const {
  Code code = 0;
  for (const std::uint32_t digit : std::views::reverse(digits)) {
    if (digit >= radix_ || code > (UINT64_MAX - digit) / radix_) {
      throw Error(ErrorCode::InvalidArgument,
                  "the replay asks for a value that no stub has; give it the stubs that the check had");
    }
    code = code * radix_ + digit;
  }
  return code;
}

}  // namespace troupe::checker
