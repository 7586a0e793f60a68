#include "save/plain_value.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value_from.hpp>

namespace troupe::save {
namespace {

class PlainReader {
public:
  explicit PlainReader(const Field& save) : save_(save) {}

  [[nodiscard]] Value value(const Field& saved) const {
    if (saved.is(Field::Kind::string)) {
      saved.require(saved.text() == "Null" || saved.text() == "Void", "is of no known kind");
      return {};
    }
    saved.require(saved.members().size() == 1, R"(must be a value such as {"Int": 3})");
    const std::string_view type = saved.members().front().key();
    const Field inner = saved[type];
    if (type == "Int") return inner.number<std::int32_t>();
    if (type == "Bool") return inner.boolean();
    if (type == "Float") return real(inner);
    if (type == "String") return inner.text();
    if (type == "List") return list(inner);
    if (type == "DivertTarget") return DivertTarget{path(inner)};
    if (type == "Handle") return Handle(inner["kind"].text(), inner["id"].number<std::uint64_t>());
    if (type == "Array") return array(inner);
    if (type == "Map") return map(inner);
    if (type == "Record") return record(inner);
    inner.require(type == "Closure", "is no type of value");
    Closure closure{path(inner["function"]), {}};
    closure.arguments = array(inner["arguments"]);
    return closure;
  }

private:
  static float real(const Field& saved) {
    const boost::json::value number = saved.json().to_value();
    if (number.is_number()) return static_cast<float>(number.to_number<double>());
    constexpr std::array<std::string_view, 3> words{"NaN", "Infinity", "-Infinity"};
    saved.require(saved.is(Field::Kind::string) && std::ranges::count(words, saved.text()) > 0, "must be a number");
    return std::array{NAN, INFINITY, -INFINITY}[saved.one_of(words)];
  }

  static List list(const Field& saved) {
    List list;
    saved["items"].each([&](const Field& item) { list.items.emplace_back(item.text()); });
    saved.each_in("origins", [&](const Field& origin) { list.origins.emplace_back(origin.text()); });
    return list;
  }

  [[nodiscard]] std::string path(const Field& id) const {
    for (const std::string_view name : place_tables) {
      const auto table = save_.find(name);
      const auto known = table ? table->find(id.text()) : std::nullopt;
      if (known && known->text().find('/') == std::string_view::npos) return std::string(known->text());
    }
    return std::string(id.text());
  }

  [[nodiscard]] Array array(const Field& saved) const {
    Array items;
    items.reserve(saved.size());
    saved.each([&](const Field& item) { items.push_back(value(item)); });
    return items;
  }

  [[nodiscard]] Map map(const Field& saved) const {
    Map map;
    saved.each([&](const Field& entry) {
      const Field key = entry.at(0);
      add(map, key.is(Field::Kind::string) ? MapKey(std::string(key.text())) : key.number<std::int32_t>(), entry);
    });
    return map;
  }

  [[nodiscard]] Record record(const Field& saved) const {
    Record record{std::string(saved["type"].text()), {}};
    saved["fields"].each([&](const Field& entry) { add(record.fields, std::string(entry.at(0).text()), entry); });
    return record;
  }

  void add(auto& entries, auto key, const Field& entry) const {
    entry.require(entries.empty() || entries.rbegin()->first < key, "is out of order");
    entries.emplace_hint(entries.end(), std::move(key), value(entry.at(1)));
  }

  const Field& save_;
};

struct PlainWriter {
  using Json = boost::json::value;
  using Object = boost::json::object;

  Json operator()(Null /*null*/) const { return "Null"; }
  Json operator()(bool truth) const { return typed("Bool", truth); }
  Json operator()(std::int32_t number) const { return typed("Int", number); }
  Json operator()(const std::string& text) const { return typed("String", string(text)); }
  Json operator()(const DivertTarget& target) const { return typed("DivertTarget", string(target.path)); }
  Json operator()(const Array& items) const { return typed("Array", array(items)); }
  Json operator()(const Map& map) const { return typed("Map", pairs(map)); }

  Json operator()(float number) const {
    if (std::isnan(number)) return typed("Float", "NaN");
    if (std::isinf(number)) return typed("Float", number > 0 ? "Infinity" : "-Infinity");
    return typed("Float", static_cast<double>(number));
  }

  Json operator()(const List& list) const {
    Object inner;
    inner["items"] = boost::json::value_from(list.items);
    if (list.items.empty() || !list.origins.empty()) inner["origins"] = boost::json::value_from(list.origins);
    return typed("List", std::move(inner));
  }

  Json operator()(const Handle& handle) const {
    return typed("Handle", Object{{"kind", string(handle.kind())}, {"id", handle.id()}});
  }

  Json operator()(const Record& record) const {
    return typed("Record", Object{{"type", string(record.type)}, {"fields", pairs(record.fields)}});
  }

  Json operator()(const Closure& closure) const {
    return typed("Closure", Object{{"function", string(closure.function)}, {"arguments", array(closure.arguments)}});
  }

  static Json typed(std::string_view type, Json inner) {
    Object value;
    value.emplace(type, std::move(inner));
    return value;
  }

  static Json string(std::string_view text) { return boost::json::string(text); }

  static Json array(const Array& items) {
    boost::json::array written;
    written.reserve(items.size());
    for (const Value& item : items) written.push_back(write_plain(item));
    return written;
  }

  static Json pairs(const auto& entries) {
    boost::json::array written;
    written.reserve(entries.size());
    for (const auto& [key, value] : entries) {
      boost::json::array& pair = written.emplace_back(boost::json::array_kind).get_array();
      pair.push_back(boost::json::value_from(key));
      pair.push_back(write_plain(value));
    }
    return written;
  }
};

}  // namespace

Value read_plain(const Field& saved, const Field& save) { return PlainReader(save).value(saved); }

boost::json::value write_plain(const Value& value) { return std::visit(PlainWriter{}, value.variant()); }

}  // namespace troupe::save
