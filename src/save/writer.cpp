#include "save/writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "save/carried.hpp"
#include "save/format.hpp"
#include "save/json_text.hpp"
#include "story/utf8.hpp"
#include "vm/collections.hpp"
#include "vm/convert.hpp"

namespace troupe::save {
namespace {

using align::Need;
using vm::Type;

constexpr std::size_t usual_save_bytes = 12000;
constexpr std::size_t usual_variable_bytes = 64;
constexpr std::size_t usual_part_bytes = 1000;

class Writer {
public:
  Writer(const Stage& stage, std::size_t usual_bytes)
      : identities_(stage.identities), rules_(stage.rules), program_(stage.identities.program) {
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

  void flow(const FlowView& flow, bool stale) {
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
  void mark(MarkId id) {
    const auto text = spell_id(identities_.id(id));
    out_ << R"(")" << std::string_view(text.data(), text.size()) << R"(")";
    piece_.mentions.push_back({id, Need::Place});
  }

  [[nodiscard]] bool is_turn_stamp(std::uint32_t counter) const {
    return program_.containers[identities_.counted[counter]].turns == counter;
  }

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

  void value(const vm::Value& held) {
    switch (held.type()) {
    case Type::Void: out_ << R"("Void")"; return;
    case Type::Null: out_ << R"("Null")"; return;
    case Type::Bool: out_ << (held.as_int() != 0 ? R"({"Bool":true)" : R"({"Bool":false)"); break;
    case Type::Int: (out_ << R"({"Int":)").number(held.as_int()); break;
    case Type::Float: real(held.as_float()); break;
    case Type::Literal:
    case Type::String: (out_ << R"({"String":)").string(held.text()); break;
    case Type::Tag: (out_ << R"({"Tag":)").string(held.text()); break;
    case Type::SmallList:
    case Type::List: list(held); break;
    case Type::Target:
      out_ << R"({"DivertTarget":)";
      mark(held.container());
      break;
    case Type::Handle:
      (out_ << R"({"Handle":{"kind":)").string(detail::kind_name(held.token().kind)) << R"(,"id":)";
      out_.number(held.token().id) << "}";
      piece_.tokens.push_back(held.token());
      break;
    case Type::Ref:
      if (held.ref_frame() == none) {
        (out_ << R"({"VariablePointer":)").string(program_.globals[held.ref_name()]);
      } else {
        (out_ << R"({"TempPointer":{"name":)").string(program_.temporaries[held.ref_name()]) << R"(,"frame":)";
        out_.number(held.ref_frame()) << "}";
      }
      break;
    default: collection(held);
    }
    out_ << "}";
  }

  /// The digits are a double's, so that reading them through a double cannot round twice.
  void real(float number) {
    out_ << R"({"Float":)";
    if (std::isnan(number)) {
      out_ << R"("NaN")";
    } else if (std::isinf(number)) {
      out_ << (number > 0 ? R"("Infinity")" : R"("-Infinity")");
    } else if (number == 0 && std::signbit(number)) {
      out_ << "-0.0";
    } else {
      out_.number(static_cast<double>(number));
    }
  }

  void list(const vm::Value& held) {
    out_ << R"({"List":{"items":[)";
    for (const story::ItemId item : vm::Lists::items(held)) out_.next().string(program_.lists.full_name(item));
    if (vm::Lists::count(held) == 0) {
      out_ << R"(],"origins":[)";
      for (const story::ListId origin : rules_.script.lists.origins(held))
        out_.next().string(program_.lists.list(origin).name);
    }
    out_ << "]}";
  }

  void collection(const vm::Value& held) {
    const auto& object = held.object<vm::Collection>();
    if (held.is(Type::Record)) {
      (out_ << R"({"Record":{"type":)").string(object.head.text()) << R"(,"fields":[)";
    } else if (held.is(Type::Closure)) {
      out_ << R"({"Closure":{"function":)";
      mark(object.head.container());
      out_ << R"(,"arguments":[)";
    } else {
      out_ << (held.is(Type::Map) ? R"({"Map":[)" : R"({"Array":[)");
    }
    const bool keyed = held.is(Type::Map) || held.is(Type::Record);
    object.entries.for_each([&](const vm::Entries::Entry& entry) {
      out_.next();
      if (keyed)
        (entry.key.is_string() ? (out_ << "[").string(entry.key.text()) : (out_ << "[").number(entry.key.as_int()))
            << ",";
      value(entry.value);
      if (keyed) out_ << "]";
    });
    out_ << (held.is(Type::Record) || held.is(Type::Closure) ? "]}" : "]");
  }

  void transcript(const vm::Transcript& said) {
    out_ << "[";
    said.for_each([&](vm::Transcript::Kind kind, std::string_view text) {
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
      // Each place has its own table of stacks.
      stacks_.clear();
      stack_numbers_.clear();
      stack_texts_.clear();
      if (place->position || !place->choices.empty()) suspended(*place, false);
      out_ << "}";
    }
    out_ << "]";
  }

  void suspended(const vm::FlowState& state, bool stale) {
    out_ << R"(,"suspended":{"choices":[)";
    for (const vm::PendingChoice& pending : state.choices) choice(pending);
    out_ << "]" << (stale && !state.choices.empty() ? R"(,"stale":true)" : "");
    if (state.position) position(*state.position, state.status);
    if (!stacks_.empty()) out_ << R"(,"stacks":[)" << stacks_ << "]";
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

  /// Refers to a stack by its place in `stacks`. Equal ones are written once, whether or not they were shared.
  void stack(const vm::SharedStack& shared) {
    if (!shared) return;
    const auto [known, unseen] = stack_numbers_.try_emplace(shared.get(), 0);
    if (unseen) {
      const std::size_t start = out_.view().size();
      frames(*shared);
      const auto [text, added] = stack_texts_.try_emplace(std::string(out_.view().substr(start)), stack_texts_.size());
      out_.truncate(start);
      if (added) stacks_.append(stacks_.empty() ? "" : ",").append(text->first);
      known->second = text->second;
    }
    (out_ << R"(,"stack":)").number(known->second);
  }

  void frames(const vm::FrozenStack& frozen) {
    out_ << "[";
    for (std::size_t depth = 0; depth < frozen.frames.size(); ++depth) {
      const vm::Frame& frame = frozen.frames[depth];
      const std::size_t end =
          depth + 1 < frozen.frames.size() ? frozen.frames[depth + 1].first_temporary : frozen.temporaries.size();
      out_.next() << "{";
      temporaries(std::span(frozen.temporaries.data() + frame.first_temporary, frozen.temporaries.data() + end));
      if (depth > 0) {
        out_ << R"(,"call":)";
        mark(identities_.marks.instruction_at(frame.return_to - 1));
      }
      if (frame.text_start != none) (out_ << R"(,"text_start":)").number(frame.text_start);
      if (frame.text_return != none) {
        out_ << R"(,"shared_text":)";
        mark(identities_.marks.continuing_at(frame.text_return, MarkKind::SharedText));
      }
      out_ << "}";
    }
    out_ << "]";
  }

  /// A frame keeps its temporaries in the order last used, which is no part of the state.
  void temporaries(std::span<const vm::Temporary> held) {
    boost::container::small_vector<const vm::Temporary*, 8> sorted;
    for (const vm::Temporary& temporary : held) sorted.push_back(&temporary);
    std::ranges::sort(sorted, {}, [&](const vm::Temporary* one) -> auto& { return program_.temporaries[one->name]; });
    out_ << R"("temporaries":{)";
    for (const vm::Temporary* temporary : sorted) {
      out_.next().string(program_.temporaries[temporary->name]) << ":";
      value(temporary->value);
    }
    out_ << "}";
  }

  const Identities& identities_;
  const vm::Rules& rules_;
  const story::Program& program_;
  JsonText out_;
  Piece piece_;
  std::string stacks_;
  boost::unordered_flat_map<const vm::FrozenStack*, std::size_t> stack_numbers_;
  boost::unordered_flat_map<std::string, std::size_t> stack_texts_;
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
  writer.flow(flow, false);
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
