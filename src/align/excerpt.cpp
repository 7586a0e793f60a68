#include "align/excerpt.hpp"

#include <array>
#include <vector>

namespace troupe::align {
namespace {

using story::Element;
using story::none;
using story::Sketch;

constexpr std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
constexpr int digit_bits = 6;

/// 64 for a byte that is no digit.
constexpr auto digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(digits.size());
  std::uint8_t value = 0;
  for (const char digit : digits) values[static_cast<std::uint8_t>(digit)] = value++;
  return values;
}();

/// A number of any size takes five bits of each digit. The sixth says that another follows.
constexpr std::uint32_t continued = 32;

/// The low bits of this digit count the words of the sketch.
enum Present : std::uint8_t { WordCount = 7, Logic = 8, LineId = 16, Name = 32 };

void append_number(std::string& text, std::uint64_t number) {
  for (; number >= continued; number /= continued) text += digits[continued + number % continued];
  text += digits[number];
}

constexpr std::array links{&Element::parent, &Element::before, &Element::after, &Element::target};

class RecordReader {
public:
  explicit RecordReader(std::string_view text) : text_(text) {}

  [[nodiscard]] bool done() const { return text_.empty() || !sound; }

  Element read() {
    Element element;
    const std::uint32_t kind = bits(digit_bits);
    element.kind = static_cast<Element::Kind>(kind);
    element.flags = static_cast<std::uint8_t>(bits(digit_bits));
    element.id = static_cast<story::ElementId>(number(none - 1));
    element.end = element.id + 1 + static_cast<story::ElementId>(number(none - 1 - element.id));
    for (const auto link : links) {
      const auto code = static_cast<std::uint32_t>(number(none));
      sound &= code / 2 < (code % 2 == 1 ? element.id : none - element.id);  // Or the link would wrap around.
      element.*link = code == 0 ? none : code % 2 == 1 ? element.id - (code + 1) / 2 : element.id + code / 2 - 1;
    }
    element.words = bits(Element::hash_bits);
    const std::uint32_t present = bits(digit_bits);
    for (std::uint32_t word = 0; word < (present & WordCount); ++word) element.sketch.add(bits(Sketch::word_bits));
    if ((present & Logic) != 0) element.logic = bits(Element::logic_bits);
    if ((present & LineId) != 0) element.line_id = bits(Element::hash_bits);
    if ((present & Name) != 0) {
      const std::uint64_t size = number(none);
      sound &= size <= text_.size();
      element.name = text_.substr(0, size);
      text_.remove_prefix(element.name.size());
    }
    sound &= kind <= static_cast<std::uint32_t>(Element::Kind::Divert);
    return element;
  }

  bool sound = true;

private:
  std::uint32_t bits(int count) {
    const std::optional<std::uint32_t> taken = take_bits(text_, count);
    sound &= taken.has_value();
    return taken.value_or(0);
  }

  std::uint64_t number(std::uint32_t greatest) {
    std::uint64_t value = 0;
    for (std::uint64_t scale = 1; sound; scale *= continued) {
      const std::uint32_t digit = bits(digit_bits);
      value += digit % continued * scale;
      sound &= value <= greatest && scale <= none;
      if (digit < continued) break;
    }
    return sound ? value : 0;
  }

  std::string_view text_;
};

}  // namespace

void append_bits(std::string& text, std::uint32_t number, int bits) {
  for (; bits > 0; bits -= digit_bits, number >>= digit_bits) text += digits[number % digits.size()];
}

std::optional<std::uint32_t> take_bits(std::string_view& text, int bits) {
  std::uint32_t number = 0;
  for (int shift = 0; shift < bits; shift += digit_bits, text.remove_prefix(1)) {
    const std::uint32_t digit = text.empty() ? digits.size() : digit_values[static_cast<std::uint8_t>(text.front())];
    if (digit == digits.size()) return std::nullopt;
    number |= digit << shift;
  }
  return number;
}

void append_record(std::string& text, const Element& element) {
  append_bits(text, static_cast<std::uint32_t>(element.kind), digit_bits);
  append_bits(text, element.flags, digit_bits);
  append_number(text, element.id);
  append_number(text, element.end - element.id - 1);
  for (const auto link : links) {
    const std::uint64_t to = element.*link;
    append_number(text, to == none ? 0 : to < element.id ? 2 * (element.id - to) - 1 : 2 * (to - element.id) + 2);
  }
  append_bits(text, element.words, Element::hash_bits);
  const auto present = static_cast<std::uint32_t>(element.sketch.words().size()) | (element.logic != 0 ? Logic : 0) |
                       (element.line_id != 0 ? LineId : 0) | (element.name.empty() ? 0 : Name);
  append_bits(text, present, digit_bits);
  for (const Sketch::Word word : element.sketch.words()) append_bits(text, word, Sketch::word_bits);
  if (element.logic != 0) append_bits(text, element.logic, Element::logic_bits);
  if (element.line_id != 0) append_bits(text, element.line_id, Element::hash_bits);
  if (element.name.empty()) return;
  append_number(text, element.name.size());
  text += element.name;
}

std::optional<story::Outline> read_excerpt(std::string_view text) {
  std::vector<Element> elements;
  std::vector<std::size_t> open;  // The ancestors of the next element.
  for (RecordReader reader(text); !reader.done();) {
    Element element = reader.read();
    while (!open.empty() && !elements[open.back()].holds(element.id)) open.pop_back();
    const Element* parent = open.empty() ? nullptr : &elements[open.back()];
    const bool nests = element.is(Element::Kind::Scope)
                           ? parent == nullptr && element.parent == none
                           : parent != nullptr && element.parent == parent->id && element.end <= parent->end;
    if (!reader.sound || !nests || (!elements.empty() && element.id <= elements.back().id)) return std::nullopt;
    open.push_back(elements.size());
    elements.push_back(std::move(element));
  }
  return story::Outline(std::move(elements));
}

}  // namespace troupe::align
