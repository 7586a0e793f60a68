#include "save/carried.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>

#include "save/plain_value.hpp"
#include "vm/collections.hpp"

namespace troupe::save {
namespace {

/// Calls `visit` with a JSON value and with each inside it.
void for_each_part(const boost::json::value& value, const auto& visit) {
  visit(value);
  if (const auto* array = value.if_array()) {
    for (const boost::json::value& element : *array) for_each_part(element, visit);
  } else if (const auto* object = value.if_object()) {
    for (const auto& member : *object) for_each_part(member.value(), visit);
  }
}

vm::Value handles_in(const boost::json::value& json) {
  std::vector<vm::Entries::Entry> handles;
  for_each_part(json, [&](const boost::json::value& part) {
    boost::json::error_code wrong;
    const auto* kind = part.find_pointer("/Handle/kind", wrong);
    const auto* id = kind != nullptr && kind->is_string() ? part.find_pointer("/Handle/id", wrong) : nullptr;
    const std::uint64_t number = id != nullptr ? id->to_number<std::uint64_t>(wrong) : 0;
    if (id != nullptr && !wrong)
      handles.push_back({{}, vm::Value::handle({detail::kind_id(kind->get_string()), number})});
  });
  return vm::make_collection(vm::Type::Array, vm::Entries(handles));
}

boost::json::array values_of(const std::map<std::string, boost::json::value>& entries) {
  boost::json::array values;
  for (const auto& entry : entries) values.push_back(entry.second);
  return values;
}

}  // namespace

void Carrier::add_variable(std::string_view name, CarriedVariable&& variable) {
  variables_.try_emplace(std::string(name), std::move(variable));
}

void Carrier::add_count(Places& places, bool turns, const Field& entry) {
  const std::string_view id = entry["id"].text();
  const auto path = entry.find("path");
  const auto tables = places.keep(id, path ? std::optional(path->text()) : std::nullopt, align::Need::Count);
  Counts& counts = counts_[tables->digest()];
  if (std::ranges::count(counts.tables, tables) == 0) counts.tables.push_back(tables);
  (turns ? counts.turns : counts.visits).try_emplace(std::string(id), entry.json().to_value());
}

void Carrier::add_place(Places& places, const Field& header, const std::optional<Field>& suspended, bool stranded) {
  place_tables_ = places.keep({}, {}, align::Need::Place);
  place_ = boost::json::object{
      {"story", place_tables_->digest()}, {"stranded", stranded}, {"flow", header.json().to_value()}};
  if (suspended) (*place_)["suspended"] = suspended->json().to_value();
  for_each_part(*place_, [&](const boost::json::value& part) {
    if (part.is_string() && parse_id(part.get_string())) places.keep(part.get_string(), {}, align::Need::Place);
  });
}

std::shared_ptr<const Carried> Carrier::finish(std::uint64_t turn) const {
  if (variables_.empty() && counts_.empty() && !place_) return nullptr;
  const auto carried = std::make_shared<Carried>();
  boost::json::object all;
  const auto member = [&](std::string_view name, auto kind) -> boost::json::value& {
    return all.emplace(name, kind).first->value();
  };
  for (const auto& [name, variable] : variables_)
    member("globals", boost::json::object_kind).get_object()[name] = write_plain(variable.whole);
  carried->handles = handles_in(all);
  for (const auto& [name, variable] : variables_) {
    if (variable.id) member("global_ids", boost::json::object_kind).get_object()[name] = to_string(*variable.id);
  }
  for (const auto& [name, variable] : variables_) {
    if (variable.stand_in)
      member("stand_ins", boost::json::object_kind).get_object()[name] = write_plain(*variable.stand_in);
  }
  for (const auto& [digest, counts] : counts_) {
    member("places", boost::json::array_kind)
        .get_array()
        .push_back(boost::json::object{
            {"story", digest}, {"visits", values_of(counts.visits)}, {"turns", values_of(counts.turns)}});
    carried->without_place.tables.insert(carried->without_place.tables.end(), counts.tables.begin(),
                                         counts.tables.end());
  }
  if (!all.empty()) carried->without_place.json = boost::json::serialize(all);
  if (!place_) return carried;

  boost::json::value& place = member("places", boost::json::array_kind).get_array().emplace_back(*place_);
  place.get_object()["turn"] = carried->place_turn.emplace(turn);
  carried->handles_in_place = handles_in(place);
  carried->with_place = {boost::json::serialize(all), carried->without_place.tables};
  carried->with_place.tables.push_back(place_tables_);
  return carried;
}

std::string write_earlier(std::vector<std::shared_ptr<const Tables>> tables) {
  if (tables.empty()) return {};
  std::ranges::sort(tables);
  tables.erase(std::ranges::unique(tables).begin(), tables.end());
  // Flows that were loaded one by one each have their own part of one story's tables.
  std::map<std::string, Tables> by_digest;
  for (const std::shared_ptr<const Tables>& some : tables) {
    if (const auto [known, added] = by_digest.try_emplace(some->digest(), *some); !added) known->second.add(*some);
  }
  boost::json::object earlier;
  for (const auto& [digest, whole] : by_digest) earlier[digest] = whole.to_json();
  return R"(,"earlier":)" + boost::json::serialize(earlier);
}

}  // namespace troupe::save
