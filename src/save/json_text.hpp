#pragma once

// Saves are written straight to text, mostly from pieces that `Identities` has ready.

#include <array>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

#include <boost/json/serializer.hpp>

namespace troupe::save {

class JsonText {
public:
  /// Appends text that is JSON already.
  JsonText& operator<<(std::string_view json) {
    text += json;
    return *this;
  }

  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  JsonText& number(Number value) {
    std::array<char, 32> digits;
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
    return *this;
  }

  JsonText& string(std::string_view value) {
    std::array<char, 512> block;
    for (serializer_.reset(boost::json::string_view(value)); !serializer_.done();)
      text += serializer_.read(block.data(), block.size());
    return *this;
  }

  /// Before each element or member: adds a comma, unless it is the first.
  JsonText& next() {
    if (text.back() != '[' && text.back() != '{') text += ',';
    return *this;
  }

  std::string text;

private:
  boost::json::serializer serializer_;
};

inline std::string json_string(std::string_view text) { return std::move(JsonText().string(text).text); }

}  // namespace troupe::save
