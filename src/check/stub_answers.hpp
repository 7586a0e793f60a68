#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <troupe/check.hpp>

namespace troupe::checker {

/// Which value each call to a stub gives in one step, as one number: a digit for each call that has several to give.
/// Where the draws are forced, each of those has a digit too.
class StubAnswers {
public:
  using Code = std::uint64_t;

  explicit StubAnswers(const CheckOptions& options);

  /// The most ways that one move is tried in.
  static constexpr std::uint32_t most_variants = 1024;

  /// Any number will do for a code. In a `packed` one a digit may be of any size, and `digits` cannot read it.
  void begin_step(Code code, bool packed);
  /// The next digit, from 0 up to `size`.
  std::uint32_t next(std::uint32_t size);
  /// Null if there are no values.
  const Value* next(std::string_view name, const std::vector<Value>& values);
  /// Calls give their first value from now on, and do not count.
  void end_step() { ended_ = true; }

  /// The least code that gives the step's answers.
  [[nodiscard]] Code code() const { return given_; }
  /// The stub with no values that the step called, or nothing.
  [[nodiscard]] std::string_view missing() const { return missing_; }
  /// The step made more calls than a code has digits.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

  /// Calls `visit` with each code that differs from the step's in one call after its last that did not give the first
  /// value. Doing so for each of those in turn, from 0, gives every sequence of answers once.
  void for_each_variant(const auto& visit) const {
    Code weight = 1;
    for (const std::uint32_t size : sizes_) {
      for (Code digit = 1; weight > given_ && digit < size; ++digit) visit(given_ + digit * weight);
      weight *= radix_for(size);
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> digits(Code code) const;
  /// Throws `InvalidArgument` if no code has them.
  [[nodiscard]] Code code_of(std::span<const std::uint32_t> digits) const;

private:
  [[nodiscard]] Code radix_for(std::uint32_t size) const { return packed_ ? size : radix_; }

  Code radix_ = 1;
  Code left_ = 0;
  Code given_ = 0;
  Code weight_ = 1;
  std::vector<std::uint32_t> sizes_;
  std::string_view missing_;
  bool packed_ = false;
  bool overflowed_ = false;
  bool ended_ = false;
};

}  // namespace troupe::checker
