#include "story/json_document.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <boost/json/basic_parser_impl.hpp>
#include <fmt/core.h>

#include "story/builtins.hpp"
#include "story/files.hpp"
#include "story/read_real.hpp"
#include "story/utf8.hpp"

namespace troupe::story {
namespace {

std::string line_and_column(std::string_view before) {
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     before.size() - (before.rfind('\n') + 1) + 1);
}

Error other_encoding(ErrorCode code, std::string_view text, std::size_t wrong) {
  return {code, fmt::format("not valid UTF-8 JSON at {}: the text is in another encoding, likely {}; save it as UTF-8",
                            line_and_column(text.substr(0, wrong)), guess_encoding(text, wrong))};
}

}  // namespace

/// The handler that `boost::json::basic_parser` calls. A container's parts follow it in `open_` until it ends.
class JsonDocument::Builder {
public:
  using Status = boost::json::error_code;
  using Chars = boost::json::string_view;

  static constexpr std::size_t max_object_size = INT32_MAX;
  static constexpr std::size_t max_array_size = INT32_MAX;
  static constexpr std::size_t max_key_size = (1U << 24) - 1;
  static constexpr std::size_t max_string_size = INT32_MAX;

  Builder(std::string_view text, JsonDocument& document) : text_(text), document_(document) {}

  bool on_key_part(Chars part, std::size_t, Status&) { return escaped_.append(part), true; }
  bool on_string_part(Chars part, std::size_t, Status&) { return escaped_.append(part), true; }

  [[TROUPE_ALWAYS_INLINE]] bool on_key(Chars rest, std::size_t size, Status&) {
    key_ = keep(rest);
    key_size_ = static_cast<std::uint32_t>(size);
    return true;
  }

  [[TROUPE_ALWAYS_INLINE]] bool on_string(Chars rest, std::size_t size, Status&) {
    Json& string = add(Json::Kind::string);
    string.text_ = keep(rest);
    string.size_ = static_cast<std::uint32_t>(size);
    return true;
  }

  bool on_null(Status&) { return add(Json::Kind::null), true; }
  bool on_bool(bool truth, Status&) { return add_whole(Json::Kind::bool_, truth ? 1 : 0); }
  bool on_int64(std::int64_t number, Chars, Status&) { return add_whole(Json::Kind::int64, number); }
  bool on_uint64(std::uint64_t number, Chars, Status&) {
    return add_whole(Json::Kind::uint64, static_cast<std::int64_t>(number));
  }

  /// The text comes in one piece, so `digits` is the whole number. Out of range, the parser's own reading stands.
  bool on_double(double number, Chars digits, Status&) {
    add(Json::Kind::double_).real_ = read_real({digits.data(), digits.size()}, number);
    return true;
  }

  bool on_array_begin(Status&) { return add(Json::Kind::array), true; }
  bool on_object_begin(Status&) { return add(Json::Kind::object), true; }
  bool on_array_end(std::size_t size, Status&) { return close(size, false); }
  bool on_object_end(std::size_t size, Status&) { return close(size, size > Json::most_unsorted); }
  bool on_document_end(Status&) { return document_.root_ = open_.front(), true; }

  static bool on_document_begin(Status&) { return true; }
  static bool on_number_part(Chars, Status&) { return true; }
  static bool on_comment_part(Chars, Status&) { return true; }
  static bool on_comment(Chars, Status&) { return true; }

private:
  [[TROUPE_ALWAYS_INLINE]] Json& add(Json::Kind kind) {
    if (next_ == open_.end()) [[unlikely]]
      grow();
    Json& added = *next_++;
    added.key_ = key_;
    added.key_size_ = key_size_;
    added.kind_ = kind;
    return added;
  }

  [[TROUPE_NOINLINE]] void grow() {
    const auto used = std::ssize(open_);
    constexpr std::size_t usual_values = 96;
    open_.resize(std::max(2 * open_.size(), usual_values));
    next_ = open_.begin() + used;
  }

  bool add_whole(Json::Kind kind, std::int64_t number) { return add(kind).int64_ = number, true; }

  bool close(std::size_t size, bool indexed) {
    next_ -= static_cast<std::ptrdiff_t>(size);
    const std::size_t bytes = size * (sizeof(Json) + (indexed ? sizeof(std::uint32_t) : 0));
    Json* const kept = static_cast<Json*>(document_.memory_.allocate(bytes, alignof(Json)));
    // Most have one or two parts, for which a loop beats a call.
    for (std::size_t index = 0; index < size; ++index)
      new (kept + index) Json(next_[static_cast<std::ptrdiff_t>(index)]);
    if (indexed) index_by_name({kept, size});
    next_[-1].parts_ = kept;
    next_[-1].size_ = static_cast<std::uint32_t>(size);
    return true;
  }

  static void index_by_name(std::span<Json> members) {
    const std::span order(reinterpret_cast<std::uint32_t*>(members.data() + members.size()), members.size());
    std::iota(order.begin(), order.end(), 0);
    if (!std::ranges::is_sorted(members, {}, &Json::key))
      std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return members[index].key(); });
  }

  /// A string without escapes is part of the text. Any other comes in pieces, from a buffer of the parser's.
  [[TROUPE_ALWAYS_INLINE]] const char* keep(Chars rest) {
    const std::less<> before;
    const bool in_text = !before(rest.data(), text_.data()) && before(rest.data(), text_.data() + text_.size());
    return in_text && escaped_.empty() ? rest.data() : keep_escaped(rest);
  }

  const char* keep_escaped(Chars rest) {
    if (escaped_.empty() && rest == "\n") return "\n";  // Every line of a story ends with one.
    escaped_.append(rest);
    char* const kept = std::pmr::polymorphic_allocator<char>(&document_.memory_).allocate(escaped_.size());
    std::ranges::copy(escaped_, kept);
    escaped_.clear();
    return kept;
  }

  std::string_view text_;
  JsonDocument& document_;
  std::vector<Json> open_;
  std::vector<Json>::iterator next_ = open_.begin();  // The first of those that is not in use.
  const char* key_ = nullptr;                         // The latest, which only a member needs.
  std::uint32_t key_size_ = 0;
  std::string escaped_;
};

const Json* Json::search(std::string_view name) const {
  const std::span order(reinterpret_cast<const std::uint32_t*>(parts_ + size_), size_);
  const auto named =
      std::ranges::equal_range(order, name, {}, [&](std::uint32_t index) { return parts_[index].key(); });
  return named.empty() ? nullptr : &parts_[named.back()];
}

boost::json::value Json::to_value() const {
  boost::json::value value;
  switch (kind_) {
  case Kind::null: break;
  case Kind::bool_: value = boolean(); break;
  case Kind::int64: value = int64(); break;
  case Kind::uint64: value = uint64(); break;
  case Kind::double_: value = real(); break;
  case Kind::string: value = text(); break;
  case Kind::array:
    value.emplace_array().reserve(size_);
    for (const Json& element : parts()) value.get_array().push_back(element.to_value());
    break;
  case Kind::object:
    value.emplace_object().reserve(size_);
    for (const Json& member : parts()) value.get_object()[member.key()] = member.to_value();
  }
  return value;
}

JsonDocument::JsonDocument(std::string_view text, const LoadLimits& limits, ErrorCode on_error) {
  namespace json = boost::json;
  check_size("the JSON", text.size(), limits);
  text = without_byte_order_mark(text);
  json::basic_parser<Builder> parser({.max_depth = limits.nesting, .allow_invalid_utf8 = true}, text, *this);
  json::error_code error;
  const std::size_t read = parser.write_some(false, text.data(), text.size(), error);
  if (!error && read == text.size()) return;

  const std::string place = line_and_column(text.substr(0, read));
  if (error == json::error::too_deep) {
    throw Error(ErrorCode::Limit, fmt::format("the JSON nests deeper than {} levels at {}; raise LoadLimits::nesting",
                                              limits.nesting, place));
  }
  if (text.empty()) throw Error(on_error, "the file is empty");
  if (read == text.size()) throw Error(on_error, fmt::format("the JSON is cut short at {}", place));
  // UTF-16 shows in a byte-order mark of its own, or in zero bytes.
  if (text[read] == '\0' || first_code_point(text.substr(read)).second == 0) throw other_encoding(on_error, text, read);
  if (!error) error = json::error::extra_data;
  throw Error(on_error, fmt::format("not valid JSON at {}: {}", place, error.message()));
}

void require_utf8(std::string_view json, ErrorCode on_error) {
  const std::size_t length = utf8_length(json);
  if (length < json.size()) throw other_encoding(on_error, json, length);
}

}  // namespace troupe::story
