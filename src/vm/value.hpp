#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "story/builtins.hpp"
#include "story/layout.hpp"
#include "vm/heap.hpp"

namespace troupe::vm {

using story::none;

/// A story error. It ends the flow that raised it, and nothing else.
struct Fault {
  std::string message;
  bool ran_away = false;  ///< It passed one of the `Limits`.
};

enum class Type : std::uint8_t {
  Void,  ///< What a function without a result returns.
  Null,
  Bool,
  Int,
  Float,
  Literal,    ///< A string that points into the program.
  SmallList,  ///< A list whose items share one window, in the order declared.
  Target,
  Handle,
  Ref,  ///< A `ref` argument.
  // The rest own an `Object`.
  String,
  Tag,  ///< A choice's tag, on its way from the text to the choice point.
  List,
  Array,
  Map,
  Record,
  Closure,
};

/// The immutable, counted part of a value that does not fit in 16 bytes. Threads share these.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// Adds it to the thread's `heap_balance`, until it is released.
  void count_as(std::size_t bytes) {
    size_in_16s = static_cast<std::uint32_t>(allocated_size(bytes) / 16);
    heap_balance += heap_bytes();
  }
  [[nodiscard]] std::int64_t heap_bytes() const { return std::int64_t{size_in_16s} * 16; }

  mutable std::atomic<std::uint32_t> references{1};
  std::uint32_t size_in_16s = 0;
};

/// What a handle is inside the runtime: it keeps nothing alive.
struct Token {
  std::uint32_t kind = 0;
  std::uint64_t id = 0;

  auto operator<=>(const Token&) const = default;
  friend std::size_t hash_value(const Token& token) { return token.id ^ (std::uint64_t{token.kind} << 53); }
};

/// A value in 16 bytes: a type, a 32-bit part and a 64-bit part. Its numbers refer to one program.
class Value {
public:
  Value() = default;
  [[TROUPE_ALWAYS_INLINE]] Value(const Value& other) : head_(other.head_), body_(other.body_) {
    if (owns_object()) [[unlikely]]
      object<Object>().references.fetch_add(1, std::memory_order_relaxed);
  }
  [[TROUPE_ALWAYS_INLINE]] Value(Value&& other) noexcept : head_(std::exchange(other.head_, 0)), body_(other.body_) {}
  [[TROUPE_ALWAYS_INLINE]] Value& operator=(Value other) noexcept {
    std::swap(head_, other.head_);
    std::swap(body_, other.body_);
    return *this;
  }
  [[TROUPE_ALWAYS_INLINE]] ~Value() {
    if (owns_object()) [[unlikely]]
      release(&object<Object>());
  }

  static Value null() { return {Type::Null, 0, 0}; }
  static Value boolean(bool value) { return {Type::Bool, 0, value ? 1U : 0U}; }
  static Value integer(std::int32_t value) { return {Type::Int, 0, static_cast<std::uint32_t>(value)}; }
  static Value real(float value) { return {Type::Float, 0, std::bit_cast<std::uint32_t>(value)}; }
  /// Only within a condition; see `Forecast`.
  static Value real(float value, float rate) {
    return {Type::Float, std::bit_cast<std::uint32_t>(rate), std::bit_cast<std::uint32_t>(value)};
  }
  static Value literal(std::string_view text) {
    return {Type::Literal, static_cast<std::uint32_t>(text.size()), std::bit_cast<std::uint64_t>(text.data())};
  }
  /// Copies `text` and `more` into one string, with room for `spare` more bytes.
  static Value string(std::string_view text, std::string_view more = {}, Type type = Type::String,
                      std::size_t spare = 0);
  /// A string that has notes, which nothing but `notes` sees; see notes.hpp.
  static Value noted_string(std::string_view text, std::string_view notes);
  /// An empty list keeps a window of its origin, or `none`.
  static Value small_list(std::uint32_t window, std::uint64_t bits) { return {Type::SmallList, window, bits}; }
  static Value target(story::ContainerId container) { return {Type::Target, container, 0}; }
  static Value handle(Token token) { return {Type::Handle, token.kind, token.id}; }
  static Value global_ref(std::uint32_t global) { return {Type::Ref, global, none}; }
  static Value temporary_ref(std::uint32_t name, std::uint32_t frame) { return {Type::Ref, name, frame}; }
  /// Takes over the object's first reference. `bytes` is the memory that it does not share with others.
  static Value adopt(Type type, Object* object, std::size_t bytes) {
    object->count_as(bytes);
    return {type, 0, std::bit_cast<std::uint64_t>(object)};
  }

  [[nodiscard, TROUPE_ALWAYS_INLINE]] Type type() const { return static_cast<Type>(head_); }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] bool is(Type wanted) const { return type() == wanted; }
  /// Ink does arithmetic on a bool as on 0 or 1.
  [[nodiscard, TROUPE_ALWAYS_INLINE]] bool is_integral() const { return is(Type::Int) || is(Type::Bool); }
  [[nodiscard]] bool is_number() const { return is_integral() || is(Type::Float); }
  [[nodiscard]] bool is_string() const { return is(Type::Literal) || is(Type::String); }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] bool is_list() const { return is(Type::SmallList) || is(Type::List); }
  /// An array, map, record or closure.
  [[nodiscard]] bool is_collection() const { return type() >= Type::Array; }

  [[nodiscard, TROUPE_ALWAYS_INLINE]] bool owns_object() const { return type() >= Type::String; }
  [[nodiscard]] bool may_hold_tokens() const { return is(Type::Handle) || is_collection(); }

  [[nodiscard]] std::int32_t as_int() const { return static_cast<std::int32_t>(body_); }
  [[nodiscard]] float as_float() const { return std::bit_cast<float>(static_cast<std::uint32_t>(body_)); }
  /// How much it changes in a second.
  [[nodiscard]] float rate() const { return is(Type::Float) ? std::bit_cast<float>(part()) : 0; }
  /// For a string or a tag.
  [[nodiscard]] std::string_view text() const;
  /// Empty unless it is a `noted_string`.
  [[nodiscard]] std::string_view notes() const;
  [[nodiscard]] std::uint32_t window() const { return part(); }
  [[nodiscard]] std::uint64_t bits() const { return body_; }
  [[nodiscard]] story::ContainerId container() const { return part(); }
  [[nodiscard]] Token token() const { return {part(), body_}; }
  /// The global's number or the temporary's name.
  [[nodiscard]] std::uint32_t ref_name() const { return part(); }
  /// `none` for a global.
  [[nodiscard]] std::uint32_t ref_frame() const { return static_cast<std::uint32_t>(body_); }
  template <class T>
  [[nodiscard]] const T& object() const {
    return static_cast<const T&>(*std::bit_cast<const Object*>(body_));
  }

  /// A tag's text, as a string.
  [[nodiscard]] Value untagged() && {
    const std::uint32_t size = part();
    head_ = 0;
    return {Type::String, size, body_};
  }
  /// This string and then `more`. A string that is built piece by piece costs only its length in all.
  [[nodiscard]] Value appended(std::string_view more) const;
  /// For a string that an operator has just made. A builder is a number that nobody else has; 0 is none.
  void set_builder(std::uint64_t builder) const;
  /// Whether it is a string of that builder's, and nothing has been appended to it yet.
  [[nodiscard]] bool is_latest_of(std::uint64_t builder) const;

  /// The same bits. Identical values are equal; equal ones need not be identical.
  [[nodiscard]] bool identical(const Value& other) const { return head_ == other.head_ && body_ == other.body_; }

private:
  Value(Type type, std::uint32_t part, std::uint64_t body)
      : head_(static_cast<std::uint64_t>(type) | (std::uint64_t{part} << 32)), body_(body) {}

  [[nodiscard]] std::uint32_t part() const { return static_cast<std::uint32_t>(head_ >> 32); }
  static void release(const Object* object);

  std::uint64_t head_ = 0;
  std::uint64_t body_ = 0;
};

/// Its bytes follow it in the same allocation. Each string value is a prefix of them and holds its own length, so
/// whoever first claims the spare room can append without disturbing the others. Bytes that are claimed beyond the
/// capacity are its notes.
struct StringObject final : Object {
  [[nodiscard]] char* bytes() const { return const_cast<char*>(reinterpret_cast<const char*>(this + 1)); }

  mutable std::atomic<std::uint32_t> claimed{0};
  std::uint32_t capacity = 0;
  mutable std::atomic<std::uint64_t> builder{0};

  static void* operator new(std::size_t bytes) { return ::operator new(bytes); }
  static void operator delete(void* memory) { ::operator delete(memory); }
};

inline std::string_view Value::text() const {
  return {is(Type::Literal) ? std::bit_cast<const char*>(body_) : object<StringObject>().bytes(), part()};
}

/// Whether two values have the same type and content, so that no story or host can tell them apart.
bool same(const Value& left, const Value& right);
inline bool differs(const Value& left, const Value& right) {
  return !left.identical(right) && (left.is(Type::Int) || !same(left, right));
}

/// Such as "an int", for messages.
std::string_view type_name(const Value& value);

/// Appends every token that the value holds, however deeply.
void add_tokens(const Value& value, std::vector<Token>& tokens);

}  // namespace troupe::vm
