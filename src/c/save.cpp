#include <string>
#include <utility>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/save.hpp>

#include "c/request.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

LoadOptions load_options_in(const troupe_load_options* options) {
  const troupe_load_options given = struct_in(options, "options");
  LoadOptions wanted{.policy = given.strict_kinds != 0 ? RehydrationPolicy::StrictKinds : RehydrationPolicy::Lenient,
                     .recovery_knot = text_or_empty(given.recovery_knot),
                     .drop_carried = given.drop_carried != 0};
  if (given.most_bytes != 0) wanted.limits.file_bytes = given.most_bytes;
  for (const auto& [from, to] : variables_in(given.renames, "renames")) {
    if (!to.is<std::string>()) refuse(fmt::format("'renames' has {} for '{}'; give a new name", to.type_name(), from));
    wanted.renames.emplace(from, to.as<std::string>());
  }
  return wanted;
}

const FlowReport& flow_report(const troupe_report* report, std::size_t index) {
  return element(need(report, "report").report.flows, index, "flow");
}

}  // namespace

troupe_save* troupe_save_new() { return make_empty<troupe_save>(__func__); }
void troupe_save_free(troupe_save* save) { delete native(save); }

const char* troupe_save_data(const troupe_save* save, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& { return need(save, "save").json; });
}

troupe_code troupe_save_failures(const troupe_save* save, troupe_value* messages) {
  return attempt(__func__, [&] {
    Array all;
    for (const HandleFailure& failure : need(save, "save").failures)
      all.emplace_back(fmt::format("{}: {}", to_string(Value(failure.token)), failure.message));
    need(messages, "messages") = std::move(all);
  });
}

troupe_code troupe_save_write(const troupe_save* save, const char* path) {
  return attempt(__func__, [&] {
    const Save& whole = need(save, "save");
    if (whole.json.empty()) refuse("the save is empty; fill it first, and wait for that", TROUPE_WRONG_STATE);
    write_save(path_in(path, "path"), whole);
  });
}

troupe_code troupe_save_read(troupe_save* save, const char* path) {
  return attempt(__func__, [&] { need(save, "save") = {.json = read_save(path_in(path, "path"))}; });
}

troupe_code troupe_world_save(troupe_world* world, troupe_save* save, troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{output(save, when, "save")}, [](auto& side) { return side.world.save(); });
  });
}

troupe_code troupe_world_load(troupe_world* world, const char* data, size_t size, const troupe_load_options* options,
                              troupe_report* report, troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{native(report)},
            [&](auto& side) { return side.load(document_in(data, size, "data"), load_options_in(options)); });
  });
}

troupe_code troupe_world_reload(troupe_world* world, const troupe_story* story, const troupe_load_options* options,
                                troupe_report* report, troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{native(report)},
            [&](auto& side) { return side.world.reload(need(story, "story"), load_options_in(options)); });
  });
}

troupe_code troupe_flow_save(troupe_world* world, troupe_flow_id flow, troupe_save* save, troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{output(save, when, "save")},
            [&](auto& side) { return side.flow(flow).save_flow_state(); });
  });
}

troupe_code troupe_flow_load(troupe_world* world, troupe_flow_id flow, const char* data, size_t size,
                             const troupe_load_options* options, troupe_report* report, troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{native(report)}, [&](auto& side) {
      return side.flow(flow).load_flow_state(std::string(document_in(data, size, "data")), load_options_in(options));
    });
  });
}

troupe_code troupe_story_preview_load(const troupe_story* story, const char* data, size_t size,
                                      const troupe_load_options* options, troupe_report* report) {
  return attempt(__func__, [&] {
    need(report, "report") =
        preview_load(need(story, "story"), document_in(data, size, "data"), load_options_in(options));
  });
}

troupe_report* troupe_report_new() { return make_empty<troupe_report>(__func__); }
void troupe_report_free(troupe_report* report) { delete native(report); }

troupe_code troupe_report_losses(const troupe_report* report, troupe_value* sentences) {
  return attempt(__func__, [&] { need(sentences, "sentences") = array_of(need(report, "report").losses()); });
}

troupe_code troupe_report_adjustments(const troupe_report* report, troupe_value* sentences) {
  return attempt(__func__, [&] { need(sentences, "sentences") = array_of(need(report, "report").adjustments()); });
}

troupe_code troupe_report_json(const troupe_report* report, troupe_value* json) {
  return attempt(__func__, [&] { need(json, "json") = boost::json::serialize(need(report, "report").to_json()); });
}

size_t troupe_report_flow_count(const troupe_report* report) {
  return inspect(__func__, [&] { return need(report, "report").report.flows.size(); });
}

troupe_flow_id troupe_report_flow(const troupe_report* report, size_t index) {
  return inspect(__func__, [&] { return id_of(flow_report(report, index).flow); });
}

int troupe_report_flow_resumed(const troupe_report* report, size_t index) {
  return inspect(__func__, [&] { return flow_report(report, index).resumed; });
}
