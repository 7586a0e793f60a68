#include "save/tables.hpp"

#include "align/excerpt.hpp"

namespace troupe::save {

story::Outline read_outline(const Field& save) {
  const auto saved = save.find("outline");
  std::optional<story::Outline> outline = saved ? align::read_excerpt(saved->text()) : story::Outline();
  if (!outline) saved->fail("is no outline of a story");
  return std::move(*outline);
}

std::string_view places_table(const Field& save) {
  return save["version"].number<int>() == 1 ? "fingerprints" : "places";
}

Tables::Tables(const Field& save) : head_{{"version", save["version"].number<int>()}}, table_(places_table(save)) {
  if (const auto digest = save.find("story")) head_["story"] = digest_ = digest->text();
  if (const auto formerly = save.find("formerly")) head_["formerly"] = formerly->json().to_value();
}

void Tables::add(const story::Element& element) {
  if (const auto [record, added] = records_.try_emplace(element.id); added)
    align::append_record(record->second, element);
}

void Tables::add(const Tables& more) {
  records_.insert(more.records_.begin(), more.records_.end());
  places_.insert(more.places_.begin(), more.places_.end());
}

void Tables::add_all(const Field& save) {
  const story::Outline outline = read_outline(save);
  for (const story::Element& element : outline.elements()) add(element);
  save.each_member_in(table_, [&](std::string_view id, const Field& entry) { add(id, entry.text()); });
}

boost::json::object Tables::to_json() const {
  boost::json::object all = head_;
  boost::json::string outline;
  for (const auto& record : records_) outline.append(record.second);
  if (!outline.empty()) all["outline"] = std::move(outline);
  boost::json::object& places = all[table_].emplace_object();
  for (const auto& [id, entry] : places_) places[id] = entry;
  return all;
}

}  // namespace troupe::save
