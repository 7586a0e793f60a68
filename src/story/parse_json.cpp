#include "story/parse_json.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>
#include <fmt/core.h>

#include "story/files.hpp"
#include "story/utf8.hpp"

namespace troupe::story {
namespace {

/// Builds a value as `boost::json::parser` does, but for doubles, whose last digit that one can get wrong.
class ValueBuilder {
public:
  using Status = boost::json::error_code;
  using Chars = boost::json::string_view;

  static constexpr std::size_t max_object_size = boost::json::object::max_size();
  static constexpr std::size_t max_array_size = boost::json::array::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  explicit ValueBuilder(boost::json::value_stack& stack) : stack_(stack) {}

  bool on_object_end(std::size_t size, Status&) { return stack_.push_object(size), true; }
  bool on_array_end(std::size_t size, Status&) { return stack_.push_array(size), true; }
  bool on_key_part(Chars part, std::size_t, Status&) { return stack_.push_chars(part), true; }
  bool on_key(Chars rest, std::size_t, Status&) { return stack_.push_key(rest), true; }
  bool on_string_part(Chars part, std::size_t, Status&) { return stack_.push_chars(part), true; }
  bool on_string(Chars rest, std::size_t, Status&) { return stack_.push_string(rest), true; }
  bool on_int64(std::int64_t number, Chars, Status&) { return stack_.push_int64(number), true; }
  bool on_uint64(std::uint64_t number, Chars, Status&) { return stack_.push_uint64(number), true; }
  bool on_bool(bool truth, Status&) { return stack_.push_bool(truth), true; }
  bool on_null(Status&) { return stack_.push_null(), true; }

  /// The text comes in one piece, so `digits` is the whole number. Out of range, the parser's own reading stands.
  bool on_double(double number, Chars digits, Status&) {
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return stack_.push_double(number), true;
  }

  static bool on_document_begin(Status&) { return true; }
  static bool on_document_end(Status&) { return true; }
  static bool on_object_begin(Status&) { return true; }
  static bool on_array_begin(Status&) { return true; }
  static bool on_number_part(Chars, Status&) { return true; }
  static bool on_comment_part(Chars, Status&) { return true; }
  static bool on_comment(Chars, Status&) { return true; }

private:
  boost::json::value_stack& stack_;
};

std::string line_and_column(std::string_view before) {
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     before.size() - (before.rfind('\n') + 1) + 1);
}

}  // namespace

boost::json::value parse_json(std::string_view text, const LoadLimits& limits, ErrorCode on_error,
                              boost::json::storage_ptr storage) {
  namespace json = boost::json;
  check_size("the JSON", text.size(), limits);
  text = without_byte_order_mark(text);
  alignas(json::value) std::array<unsigned char, 4096> scratch;
  json::value_stack stack({}, scratch.data(), scratch.size());
  stack.reset(std::move(storage));
  json::basic_parser<ValueBuilder> parser({.max_depth = limits.nesting, .allow_invalid_utf8 = true}, stack);
  json::error_code error;
  const std::size_t read = parser.write_some(false, text.data(), text.size(), error);
  if (!error && read == text.size()) return stack.release();

  const std::string place = line_and_column(text.substr(0, read));
  if (error == json::error::too_deep) {
    throw Error(ErrorCode::Limit, fmt::format("the JSON nests deeper than {} levels at {}; raise LoadLimits::nesting",
                                              limits.nesting, place));
  }
  if (read == text.size()) throw Error(on_error, fmt::format("the JSON is cut short at {}", place));
  if (!error) error = json::error::extra_data;
  throw Error(on_error, fmt::format("not valid UTF-8 JSON at {}: {}", place, error.message()));
}

void require_utf8(std::string_view json, ErrorCode on_error) {
  const std::size_t length = utf8_length(json);
  if (length == json.size()) return;
  throw Error(on_error, fmt::format("not valid UTF-8 JSON at {}: the text is in another encoding",
                                    line_and_column(json.substr(0, length))));
}

}  // namespace troupe::story
