#include "save/writer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "save/carried.hpp"
#include "save/format.hpp"
#include "save/json_text.hpp"
#include "save/part_writer.hpp"
#include "story/utf8.hpp"
#include "vm/collections.hpp"
#include "vm/convert.hpp"

namespace troupe::save {
namespace {

using align::Need;

constexpr std::size_t usual_save_bytes = 12000;
constexpr std::size_t usual_variable_bytes = 64;
constexpr std::size_t usual_part_bytes = 1000;

class Writer : private PartWriter {
public:
  Writer(const Stage& stage, std::size_t usual_bytes) : PartWriter(stage) {
    out_.reserve(usual_bytes);
    out_ << save_opening;
  }

  /// The members of a `SaveState`, short of `suspended`. `ids_of` says which variables get `global_ids`.
  void state(const vm::State& state, Scope scope, std::initializer_list<Scope> ids_of) {
    out_ << globals_opening;
    for (const Identities::Variable& variable : identities_.variables) {
      if (rules_.scopes[variable.global] != scope) continue;
      out_.next() << variable.key();
      value(state.variable(variable.global, rules_.script.defaults));
    }
    if (ids_of.size() > 0) {
      out_ << global_ids_opening;
      for (const Identities::Variable& variable : identities_.variables) {
        if (std::ranges::count(ids_of, rules_.scopes[variable.global]) > 0) out_.next() << variable.id_member;
      }
    }
    out_ << "}";
    counts(state);
    for (std::uint32_t counter = 0; counter < story::FixedCounters; ++counter)
      fixed_counter(counter, state.counter(counter));
  }

  /// `turn` is a flow's.
  void carried(const std::shared_ptr<const vm::Carried>& held, std::optional<std::uint64_t> turn = {}) {
    if (!held) return;
    const auto& all = static_cast<const Carried&>(*held);
    const bool with_place = turn && all.has_place(*turn);
    const Carried::Text& text = with_place ? all.with_place : all.without_place;
    if (!text.json.empty()) out_ << R"(,"carried":)" << text.json;
    piece_.earlier = text.tables;
    add_tokens(all.handles, piece_.tokens);
    if (with_place) add_tokens(all.handles_in_place, piece_.tokens);
  }

  /// `stale` is empty for a flow by itself, which may be loaded beside any state of any world.
  void flow(const FlowView& flow, std::optional<bool> stale) {
    const vm::FlowState& state = flow.state;
    carried(state.local.carried, state.answers);
    if (state.position || !state.choices.empty()) suspended(state, stale);
    (out_ << R"(,"flow":{"id":)").number(static_cast<std::uint64_t>(flow.id));
    if (!flow.key.empty()) (out_ << R"(,"key":)").string(flow.key);
    (out_ << R"(,"turn":)").number(state.answers) << R"(,"status":")" << to_string(state.status) << R"(","said":)";
    transcript(state.said);
    if (state.watch) watch(*state.watch);
    if (state.pace == Pace::Line) out_ << R"(,"by_line":true)";
    if (state.interrupted) interrupted(*state.interrupted);
    out_ << "}";
  }

  /// Returns the entry's name.
  std::string entry(vm::Cell cell, const vm::Value& held) {
    if (cell < rules_.globals) {
      const std::string& name = program_.globals[cell];
      const std::string id = to_string(definition_id(IdTag::Variable, identities_.module_of(name), name));
      (out_ << R"(,"globals":{)").string(name) << ":";
      value(held);
      (out_ << R"(},"global_ids":{)").string(name) << R"(:")" << id << R"("})";
      return "globals/" + name;
    }
    const std::uint32_t counter = cell - rules_.globals;
    if (counter < story::FixedCounters) {
      fixed_counter(counter, held.as_int());
      return std::string(fixed_counter_names[counter]);
    }
    const std::string list = is_turn_stamp(counter) ? "turns" : "visits";
    out_ << R"(,")" << list << R"(":[)";
    if (held.as_int() != 0) count(counter, held.as_int());
    out_ << "]";
    return list + '/' + to_string(identities_.id(identities_.counted[counter]));
  }

  JsonText& out() { return out_; }

  Piece take() {
    piece_.json = out_.take();
    sort_distinct(piece_.tokens);
    return std::move(piece_);
  }

private:
  void fixed_counter(std::uint32_t counter, std::int32_t stored) {
    (out_ << R"(,")" << fixed_counter_names[counter] << R"(":)").number(stored);
  }

  void count(std::uint32_t counter, std::int32_t stored) {
    const MarkId id = identities_.counted[counter];
    (out_.next() << identities_.count_prefix(id)).number(is_turn_stamp(counter) ? stored - 1 : stored) << "}";
    piece_.mentions.push_back({id, Need::Count});
  }

  void counts(const vm::State& state) {
    struct Count {
      DefinitionId id;
      std::uint32_t counter;
      std::int32_t stored;
    };
    boost::container::small_vector<Count, 64> all;
    state.counters.for_each([&](std::uint32_t counter, std::int32_t stored) {
      if (stored != 0 && counter >= story::FixedCounters)
        all.push_back({identities_.id(identities_.counted[counter]), counter, stored});
    });
    std::ranges::sort(all, {}, &Count::id);
    for (const bool turns : {false, true}) {
      out_ << (turns ? R"(,"turns":[)" : R"(,"visits":[)");
      for (const Count& one : all) {
        if (is_turn_stamp(one.counter) == turns) count(one.counter, one.stored);
      }
      out_ << "]";
    }
  }

  void transcript(const vm::Transcript& said) {
    out_ << "[";
    said.for_each([&](vm::Transcript::Kind kind, std::string_view text) {
      if (kind == vm::Transcript::Kind::Note) return;
      (out_.next() << R"({")" << said_names[static_cast<std::size_t>(kind)] << R"(":)").string(text) << "}";
    });
    out_ << "]";
  }

  void watch(const vm::Watch& wake) {
    out_ << R"(,"wake":{"condition":)";
    value(wake.condition);
    if (wake.knot != none) {
      out_ << R"(,"knot":)";
      mark(wake.knot);
    }
    out_ << (wake.every_time ? R"(,"every_time":true)" : "") << (wake.primed ? "" : R"(,"spent":true)") << "}";
  }

  void interrupted(const vm::FlowState& innermost) {
    out_ << R"(,"interrupted":[)";
    for (const vm::FlowState* place = &innermost; place != nullptr; place = place->interrupted.get()) {
      out_.next() << R"({"status":")" << to_string(place->status) << R"(")";
      if (place->position || !place->choices.empty()) suspended(*place, std::nullopt);
      out_ << "}";
    }
    out_ << "]";
  }

  void suspended(const vm::FlowState& state, std::optional<bool> stale) {
    out_ << R"(,"suspended":{"choices":[)";
    for (const vm::PendingChoice& pending : state.choices) choice(pending);
    out_ << "]" << (stale.value_or(false) && !state.choices.empty() ? R"(,"stale":true)" : "");
    if (state.position) position(*state.position, state.status);
    const std::string log = state.guards ? guards(*state.guards, stale.value_or(true)) : "";
    stack_table();
    out_ << log;
    out_ << "}";
  }

  void choice(const vm::PendingChoice& pending) {
    out_.next() << R"({"at":)";
    mark(program_.choices[pending.site].body);
    (out_ << R"(,"text":)").string(pending.text.text());
    if (pending.tags.is_collection()) {
      out_ << R"(,"tags":[)";
      pending.tags.object<vm::Collection>().entries.for_each(
          [&](const auto& tag) { out_.next().string(tag.value.text()); });
      out_ << "]";
    }
    if (pending.detour != none)
      (out_ << R"(,"visits":)")
          .number(std::ranges::find(program_.detours, pending.detour, &story::Detour::target)->visits);
    if (pending.withdrawn) out_ << R"(,"withdrawn":true)";
    if (pending.added) out_ << R"(,"added":true)";
    stack(pending.stack);
    if (pending.unchecked) out_ << R"(,"unchecked":true)";
    if (pending.fork != none) {
      out_ << R"(,"fork":)";
      mark(identities_.marks.continuing_at(pending.fork, MarkKind::Thread));
      if (pending.fork_depth > 1) (out_ << R"(,"fork_depth":)").number(pending.fork_depth);
    }
    out_ << "}";
  }

  void position(const vm::Position& at, Status status) {
    out_ << (at.entering != none ? R"(,"position":{"entering":)" : R"(,"position":{"at":)");
    mark(at.entering != none       ? at.entering
         : status == Status::Ready ? identities_.marks.continuing_at(at.next)
                                   : identities_.marks.instruction_at(at.next));
    stack(at.stack);
    out_ << R"(,"threads":[)";
    for (const vm::Thread& thread : at.threads) {
      out_.next() << R"({"at":)";
      mark(identities_.marks.continuing_at(thread.resume_at, MarkKind::Thread));
      stack(thread.stack);
      out_ << "}";
    }
    out_ << R"(],"operands":[)";
    for (const vm::Value& operand : at.operands) {
      out_.next();
      value(operand);
    }
    out_ << "]";
    if (!at.draft.empty()) draft(at.draft);
    out_ << "}";
  }

  void draft(const vm::Draft& line) {
    (out_ << R"(,"draft":{"text":)").string(line.text) << R"(,"tags":)";
    transcript(line.tags);
    out_ << R"(,"levels":[)";
    const auto write_level = [&](const vm::Draft::Level& level) {
      (out_.next() << R"({"start":)").number(level.start) << R"(,"solid_end":)";
      out_.number(level.solid_end) << R"(,"glue":")" << glue_names[static_cast<std::size_t>(level.glue)] << R"(")";
      if (level.newline != none) (out_ << R"(,"newline":)").number(level.newline);
      out_ << (level.tagged ? R"(,"tagged":true})" : "}");
    };
    std::ranges::for_each(line.outer, write_level);
    write_level(line.level);
    out_ << "]}";
  }
};

void write_recipes(JsonText& out, const std::vector<vm::Token>& tokens, const RecipeBook& book) {
  std::map<std::string_view, std::vector<const SavedRecipe*>> kinds;
  for (const SavedRecipe& recipe : book.recipes) {
    if (std::ranges::binary_search(tokens, recipe.token))
      kinds[detail::kind_name(recipe.token.kind)].push_back(&recipe);
  }
  if (kinds.empty()) return;
  out << R"(,"handles":{)";
  for (const auto& [kind, recipes] : kinds) {
    out.next().string(kind) << ":[";
    for (const SavedRecipe* recipe : recipes)
      (out.next() << R"({"id":)").number(recipe->token.id) << R"(,"key":)" << recipe->key << "}";
    out << "]";
  }
  out << "}";
}

/// Writes what another version of the story will need, to find the places that a piece mentions.
void write_places(JsonText& out, const Identities& identities, Piece& piece, Purpose purpose) {
  sort_distinct(piece.mentions);
  boost::container::small_vector<std::pair<ElementId, ElementId>, 256> ranges;
  if (purpose == Purpose::Reloading) ranges.emplace_back(0, identities.map.origins.size());
  out << R"(,"places":{)";
  for (auto one = piece.mentions.begin(); one != piece.mentions.end(); ++one) {
    // The directions to a place cover those to its count.
    if (one + 1 != piece.mentions.end() && one[1].mark == one->mark) continue;
    const Identities::Directions& directions = identities.directions(*one);
    if (!directions.entry.empty()) out.next() << directions.entry;
    ranges.insert(ranges.end(), directions.elements.begin(), directions.elements.end());
  }
  out << "}";
  if (ranges.empty()) return;
  std::ranges::sort(ranges);
  out << R"(,"outline":")";
  ElementId written = 0;
  for (const auto& [first, end] : ranges) {
    if (end > written) identities.write_records(out, std::max(first, written), end);
    written = std::max(written, end);
  }
  out << R"(")";
}

}  // namespace

Piece write_flow(const Stage& stage, const FlowView& flow) {
  Writer writer(stage, usual_save_bytes + usual_variable_bytes * stage.rules.globals);
  writer.state(flow.state.local, Scope::Local, {Scope::Local});
  writer.flow(flow, std::nullopt);
  return writer.take();
}

Piece write_flow_of_world(const Stage& stage, const FlowView& flow, std::uint64_t last_flow_write) {
  Writer writer(stage, usual_part_bytes);
  writer.state(flow.state.local, Scope::Local, {});
  writer.flow(flow, last_flow_write > flow.state.offered_at);
  return writer.take();
}

WorldWriter::WorldWriter(const Stage& stage) : stage_(stage) {}

void WorldWriter::add(FlowId id, const Piece& flow) {
  char* const kept = std::pmr::polymorphic_allocator<char>(&memory_).allocate(flow.json.size());
  flows_.emplace_back(id, std::string_view(kept, std::ranges::copy(flow.json, kept).out));
  for (const Mention& one : flow.mentions) mentions_.emplace(one.mark, one.need);
  earlier_.insert(flow.earlier.begin(), flow.earlier.end());
  tokens_.insert(tokens_.end(), flow.tokens.begin(), flow.tokens.end());
}

Piece WorldWriter::write(const vm::State& world, std::uint64_t spawned) {
  if (!std::ranges::is_sorted(flows_)) std::ranges::sort(flows_);
  // With room for the tables that `finish` adds, so that the text is unlikely to move.
  std::size_t bytes = usual_save_bytes;
  for (const auto& [id, json] : flows_) bytes += json.size() + json.size() / 16;
  Writer writer(stage_, usual_save_bytes);
  JsonText& out = writer.out();
  out.reserve(bytes);
  writer.state(world, Scope::World, {Scope::World, Scope::Local});
  writer.carried(world.carried);
  (out << R"(,"spawned":)").number(spawned) << R"(,"flows":[)";
  for (const auto& [id, json] : flows_) out.next() << json << "}";
  out << "]";

  Piece whole = writer.take();
  for (const auto& [mark, need] : mentions_) whole.mentions.push_back({mark, need});
  whole.earlier.insert(whole.earlier.end(), earlier_.begin(), earlier_.end());
  whole.tokens.insert(whole.tokens.end(), tokens_.begin(), tokens_.end());
  sort_distinct(whole.tokens);
  return whole;
}

Save finish(const Identities& identities, Piece piece, const RecipeBook& book, Purpose purpose) {
  JsonText out(std::move(piece.json));
  add_held_tokens(piece.tokens, book.recipes);
  write_recipes(out, piece.tokens, book);
  out << R"(,"story":")" << identities.digest << R"(")" << identities.formerly
      << write_earlier(std::move(piece.earlier));
  write_places(out, identities, piece, purpose);
  // A string holds whatever bytes the host gave it. Saying so tells such a save from one that an editor has re-encoded.
  out << (story::utf8_length(out.view()) == out.view().size() ? "}" : R"(,"raw_bytes":true})");
  if (purpose == Purpose::Storing && out.view().size() > save_limits.file_bytes) {
    throw Error(ErrorCode::Limit, fmt::format("the save would be larger than {} bytes, which is all that a load takes; "
                                              "save the flows one by one",
                                              save_limits.file_bytes));
  }

  Save save{out.take()};
  for (const vm::Token& token : piece.tokens) save.tokens.push_back(detail::HandleAccess::make(token));
  std::ranges::copy_if(book.failures, std::back_inserter(save.failures), [&](const HandleFailure& failure) {
    return std::ranges::binary_search(piece.tokens, detail::HandleAccess::token(failure.token));
  });
  return save;
}

std::pair<std::string, Save> write_entry(const Stage& stage, vm::Cell cell, const vm::Value& value) {
  Writer writer(stage, usual_part_bytes);
  std::string name = writer.entry(cell, value);
  return {std::move(name), finish(stage.identities, writer.take())};
}

std::pair<std::string, Save> write_spawned_entry(const Identities& identities, std::uint64_t spawned) {
  return {"spawned", finish(identities, {fmt::format(R"({},"spawned":{})", save_opening, spawned)})};
}

std::pair<std::string, Save> write_carried_entry(const Stage& stage,
                                                 const std::shared_ptr<const vm::Carried>& carried) {
  Writer writer(stage, usual_part_bytes);
  writer.carried(carried);
  return {"carried", finish(stage.identities, writer.take())};
}

}  // namespace troupe::save
