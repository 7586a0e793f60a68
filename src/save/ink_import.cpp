#include "save/ink_import.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "save/ink_choices.hpp"

namespace troupe::save {
namespace {

namespace json = boost::json;

/// The last frame of the last thread says where a flow goes on. It has no path once the flow has stopped.
bool can_continue(const Field& threads) {
  const Field thread = threads.at(threads.size() - 1);
  const Field frames = thread["callstack"];
  const Field top = frames.at(frames.size() - 1);
  return top.find("cPath").has_value();
}

/// The line that ink had just given its host.
json::array last_line(const Field& stream) {
  json::array said;
  std::string line;
  std::optional<std::string> tag;
  stream.each([&](const Field& piece) {
    if (piece.is(Field::Kind::object)) {
      if (const auto whole = piece.find("#")) said.push_back(json::object{{"tag", whole->text()}});
      return;
    }
    const std::string_view text = piece.is(Field::Kind::string) ? piece.text() : "";
    if (text.starts_with('^')) (tag ? *tag : line) += text.substr(1);
    if (text != "#" && text != "/#") return;
    if (tag) said.push_back(json::object{{"tag", vm::tidy_in_place(*tag)}});
    tag = text == "#" ? std::optional<std::string>("") : std::nullopt;
  });
  const std::string_view tidy = vm::tidy_in_place(line);
  if (!tidy.empty() || !said.empty()) said.push_back(json::object{{"line", tidy}});
  return said;
}

/// A path up to its first index.
std::string_view named_part(std::string_view path) {
  for (std::size_t at = 0; at < path.size(); at = std::min(path.find('.', at), path.size()) + 1) {
    const std::string_view step = path.substr(at, path.find('.', at) - at);
    if (step.find_first_not_of("0123456789") == std::string_view::npos) return path.substr(0, at - (at > 0 ? 1 : 0));
  }
  return path;
}

json::object empty_state() {
  return {{"version", save_format_version},
          {"globals", json::object()},
          {"visits", json::array()},
          {"turns", json::array()},
          {"turn_index", 0},
          {"rng_seed", 0},
          {"previous_random", 0}};
}

class InkImporter {
public:
  InkImporter(const Identities& identities, const Field& save)
      : identities_(identities), program_(identities.program), save_(save), choices_(identities) {}

  ImportedSave run(InkFlows wanted) {
    // The offers go first, since they show how the numbers in every other path have moved.
    for_each_ink_flow(save_, [&](const InkFlow& flow) {
      std::vector<InkChoice> offer;
      flow.state["currentChoices"].each(
          [&](const Field& saved) { offer.push_back({saved["targetPath"].text(), saved["text"].text()}); });
      bodies_.push_back(choices_.find(offer));
    });
    json::object state = shared_state();
    json::array flows;
    for_each_ink_flow(save_, [&](const InkFlow& flow) {
      if (wanted == InkFlows::Current && !flows.empty()) return;
      flows.push_back(with_flow(wanted == InkFlows::Current ? state : empty_state(), flow, flows.size() + 1));
    });
    if (wanted == InkFlows::All)
      state["flows"] = std::move(flows);
    else
      state = std::move(flows.at(0).get_object());
    imported_.json = json::serialize(state);
    return std::move(imported_);
  }

private:
  [[nodiscard]] json::value id(MarkId mark, std::string_view path) const {
    if (mark == none)
      throw Lost{fmt::format("it stands at '{}', which this story lacks; load the story that wrote it", path)};
    return json::string(to_string(identities_.id(mark)));
  }

  [[nodiscard]] MarkId container(std::string_view path) const { return choices_.container(path); }

  [[nodiscard]] bool is_shared_text(ContainerId id) const {
    return id != none && program_.layout[id].role == story::Role::SharedText;
  }

  json::object shared_state() {
    json::object state = empty_state();
    save_["variablesState"].each_member([&](std::string_view name, const Field& saved) {
      try {
        state["globals"].get_object()[name] = value(saved, name);
      } catch (const Lost&) {
        imported_.findings.reset_variables.emplace(name);
      }
    });
    // Ink counts turns from -1.
    state["visits"] = counts(save_["visitCounts"], 0);
    state["turns"] = counts(save_["turnIndices"], 1);
    state["turn_index"] = save_["turnIdx"].number(-1, INT32_MAX - 2) + 1;
    state["rng_seed"] = save_["storySeed"].number<std::int32_t>();
    if (const auto previous = save_.find("previousRandom")) state["previous_random"] = previous->number<std::int32_t>();
    state["story"] = identities_.digest;
    return state;
  }

  json::array counts(const Field& saved, std::int32_t offset) {
    json::array all;
    saved.each_member([&](std::string_view path, const Field& count) {
      const std::int32_t number = count.number(-offset, INT32_MAX - 2 * offset) + offset;
      const MarkId mark = container(path);
      if (mark != none) return all.push_back(json::object{{"id", id(mark, path)}, {"count", number}});
      // A knot or stitch can be followed by its name, or carried.
      if (const std::string_view knot = named_part(path); knot != path) {
        imported_.findings.dropped_counts.insert(
            fmt::format("a choice, gather or sequence {} (ink's {})",
                        knot.empty() ? "at the top of the story" : fmt::format("in '{}'", knot), path));
      } else {
        all.push_back(json::object{{"id", to_string(DefinitionId::place(path))}, {"path", path}, {"count", number}});
      }
    });
    return all;
  }

  /// `name` is that of the variable that holds it.
  json::value value(const Field& saved, std::string_view name) {
    const json::value held = saved.json().to_value();
    if (held.is_bool()) return json::object{{"Bool", held}};
    if (held.is_number()) {
      const bool whole = held.is_int64() && std::in_range<std::int32_t>(held.get_int64());
      if (!whole && !held.is_double()) imported_.findings.inexact_variables.emplace(name);
      return json::object{{whole ? "Int" : "Float", held}};
    }
    if (held.is_string()) {
      if (saved.text() == "void") return "Void";
      saved.require(saved.text() == "\n" || saved.text().starts_with('^'), "is no value of ink's");
      return json::object{{"String", saved.text().substr(saved.text() == "\n" ? 0 : 1)}};
    }
    if (const auto path = saved.find("^->"))
      return json::object{{"DivertTarget", id(container(path->text()), path->text())}};
    if (const auto tag = saved.find("#")) return json::object{{"Tag", tag->text()}};
    if (const auto variable = saved.find("^var")) {
      const auto frame = saved.find("ci") ? saved["ci"].number<std::int32_t>() : 0;
      if (frame <= 0) return json::object{{"VariablePointer", variable->text()}};
      return json::object{{"TempPointer", json::object{{"name", variable->text()}, {"frame", frame - 1}}}};
    }
    json::object list{{"items", json::array()}};
    saved["list"].each_member(
        [&](std::string_view item, const Field&) { list["items"].get_array().emplace_back(item); });
    if (const auto origins = saved.find("origins")) list["origins"] = origins->json().to_value();
    return json::object{{"List", std::move(list)}};
  }

  /// Where a frame stands, less `back` nodes.
  [[nodiscard]] story::Spot spot(const Field& frame, std::uint32_t back = 0) const {
    const std::string_view path = frame["cPath"].text();
    const story::Spot at{container(path),
                         static_cast<std::uint32_t>(std::max(frame["idx"].number<std::int32_t>(), 0)) - back};
    if (at.container == none || at.index > program_.layout[at.container].container->content.size())
      (void)id(none, path);
    return at;
  }

  /// The call or fork that a frame waits at.
  [[nodiscard]] json::value instruction(const Field& frame, bool fork) const {
    const story::Spot at = spot(frame, fork ? 1 : 0);
    MarkId mark = none;
    for (Address address = program_.address(at);
         mark == none && program_.origins[address] == program_.layout.number(at) && address + 1 < program_.code.size();
         ++address) {
      mark = identities_.marks.instruction_at(address);
    }
    const MarkKind kind = mark != none ? identities_.marks[mark].part.kind : MarkKind::Inner;
    const bool fits = fork ? kind == MarkKind::Thread
                           : kind == MarkKind::Call || kind == MarkKind::Tunnel || kind == MarkKind::External;
    return id(fits ? mark : none, frame["cPath"].text());
  }

  /// Adds a thread's frames to `stacks_`, and returns their place there.
  std::size_t stack(const Field& thread) {
    const Field frames = thread["callstack"];
    json::array converted;
    for (std::size_t depth = 0; depth < frames.size(); ++depth) {
      const Field frame = frames.at(depth);
      if (frame["type"].number<int>() > 1) throw Lost{"it was saved inside a function that the game had called"};
      json::object own{{"temporaries", json::object()}};
      if (depth > 0) own["call"] = instruction(frames.at(depth - 1), false);
      frame.each_member_in("temp", [&](std::string_view name, const Field& held) {
        if (name != story::made_names::text_return) {
          own["temporaries"].get_object()[name] = value(held, name);
        } else if (const auto path = frame.find("cPath"); path && is_shared_text(container(path->text()))) {
          const MarkId label = container(held["^->"].text());
          own["shared_text"] = id(label == none ? none
                                                : identities_.marks.continuing_at(identities_.marks.continuation(label),
                                                                                  MarkKind::SharedText),
                                  path->text());
        }
      });
      converted.push_back(std::move(own));
    }
    stacks_.push_back(std::move(converted));
    return stacks_.size() - 1;
  }

  json::object position(const Field& threads, bool current) {
    json::object at{{"threads", json::array()}, {"operands", json::array()}};
    for (std::size_t index = 0; index < threads.size(); ++index) {
      const Field thread = threads.at(index);
      const Field frames = thread["callstack"];
      const Field top = frames.at(frames.size() - 1);
      if (index + 1 < threads.size()) {
        at["threads"].get_array().push_back(json::object{{"at", instruction(top, true)}, {"stack", stack(thread)}});
      } else {
        at["at"] = id(identities_.marks.continuing_at(program_.address(spot(top))), top["cPath"].text());
        at["stack"] = stack(thread);
      }
    }
    // Ink's flows share one evaluation stack.
    if (current)
      save_["evalStack"].each(
          [&](const Field& operand) { at["operands"].get_array().push_back(value(operand, "an operand")); });
    return at;
  }

  json::object choice(const Field& saved, ContainerId body, const InkFlow& flow, const Field& threads) {
    const std::string_view text = saved["text"].text();
    if (body == none) {
      return {{"text", text},
              {"gone",
               fmt::format("the story has no choice '{}' where the save has one; load the story that wrote it", text)}};
    }
    json::object converted{{"at", id(body, {})}, {"text", text}};
    if (const auto tags = saved.find("tags"); tags && !tags->is(Field::Kind::null))
      converted["tags"] = tags->json().to_value();

    const auto number = saved["originalThreadIndex"].number<std::int64_t>();
    const auto [known, unseen] = stack_of_thread_.try_emplace(number, SIZE_MAX);
    if (unseen) {
      const auto kept = flow.state.find("choiceThreads");
      if (const auto thread = kept ? kept->find(std::to_string(number)) : std::nullopt) known->second = stack(*thread);
      for (std::size_t index = 0; known->second == SIZE_MAX; ++index) {
        const Field thread = threads.at(index);
        if (thread["threadIndex"].number<std::int64_t>() == number) known->second = stack(thread);
      }
    }
    converted["stack"] = known->second;
    return converted;
  }

  json::object with_flow(json::object state, const InkFlow& flow, std::size_t number) {
    const Status status = flow.status();
    state["flow"] = {{"id", number},
                     {"key", flow.key},
                     {"turn", 1},
                     {"status", to_string(status)},
                     {"said", last_line(flow.state["outputStream"])}};
    if (status == Status::Ended) return state;
    const Field callstack = flow.state[flow.stack_name];
    const Field threads = callstack["threads"];
    stacks_.clear();
    stack_of_thread_.clear();
    try {
      json::object suspended{{"choices", json::array()}};
      const Field offer = flow.state["currentChoices"];
      for (std::size_t index = 0; index < offer.size(); ++index)
        suspended["choices"].get_array().push_back(choice(offer.at(index), bodies_[number - 1][index], flow, threads));
      if (choices_.edited()) suspended["edited"] = true;
      if (status == Status::Ready) suspended["position"] = position(threads, number == 1);
      suspended["stacks"] = stacks_;
      state["suspended"] = std::move(suspended);
    } catch (const Lost& lost) {
      state["suspended"] = json::object{{"unresumable", lost.reason}};
    }
    return state;
  }

  const Identities& identities_;
  const story::Program& program_;
  const Field& save_;
  InkChoices choices_;
  std::vector<std::vector<ContainerId>> bodies_;  // Of each flow's choices.
  ImportedSave imported_;
  json::array stacks_;
  std::map<std::int64_t, std::size_t> stack_of_thread_;
};

}  // namespace

ImportedSave import_ink_save(const Identities& identities, const Field& save, InkFlows flows) {
  return InkImporter(identities, save).run(flows);
}

Status InkFlow::status() const {
  const Field callstack = state[stack_name];
  if (can_continue(callstack["threads"])) return Status::Ready;
  return state["currentChoices"].size() > 0 ? Status::Choosing : Status::Ended;
}

void for_each_ink_flow(const Field& save, const std::function<void(const InkFlow&)>& visit) {
  constexpr std::string_view default_flow = "DEFAULT_FLOW";
  const auto flows = save.find("flows");
  if (!flows) return visit({{}, save, "callstackThreads"});
  const auto named = save.find("currentFlowName");
  const std::string_view current = named ? named->text() : default_flow;
  const auto visit_named = [&](std::string_view name, const Field& state) {
    visit({name == default_flow ? "" : name, state, "callstack"});
  };
  visit_named(current, (*flows)[current]);
  flows->each_member([&](std::string_view name, const Field& state) {
    if (name != current) visit_named(name, state);
  });
}

}  // namespace troupe::save
