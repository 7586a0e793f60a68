#include "save/part_writer.hpp"

#include <algorithm>
#include <cmath>

#include "save/format.hpp"
#include "vm/collections.hpp"
#include "vm/convert.hpp"

namespace troupe::save {

using align::Need;
using vm::Type;

void PartWriter::mark(MarkId id, Need need) {
  const auto text = spell_id(identities_.id(id));
  out_ << R"(")" << std::string_view(text.data(), text.size()) << R"(")";
  piece_.mentions.push_back({id, need});
}

bool PartWriter::is_turn_stamp(std::uint32_t counter) const {
  return program_.containers[identities_.counted[counter]].turns == counter;
}

void PartWriter::value(const vm::Value& held) {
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
void PartWriter::real(float number) {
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

void PartWriter::list(const vm::Value& held) {
  out_ << R"({"List":{"items":[)";
  for (const story::ItemId item : vm::Lists::items(held)) out_.next().string(program_.lists.full_name(item));
  if (vm::Lists::count(held) == 0) {
    out_ << R"(],"origins":[)";
    for (const story::ListId origin : rules_.script.lists.origins(held))
      out_.next().string(program_.lists.list(origin).name);
  }
  out_ << "]}";
}

void PartWriter::collection(const vm::Value& held) {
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

void PartWriter::stack(const vm::SharedStack& shared) {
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

void PartWriter::frames(const vm::FrozenStack& frozen) {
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
void PartWriter::temporaries(std::span<const vm::Temporary> held) {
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

void PartWriter::stack_table() {
  if (stacks_.empty()) return;
  out_ << R"(,"stacks":[)" << stacks_ << "]";
  stacks_.clear();
  stack_numbers_.clear();
  stack_texts_.clear();
}

/// What a guard read keeps no resource alive, so its tokens are no part of the save.
std::string PartWriter::guards(const vm::GuardLog& log, bool of_any_age) {
  bool says_something = false;
  for (std::size_t index = 0; index < log.guards.size() && !says_something; ++index) {
    says_something = (!log.guards[index].unrecorded || !log.inputs_of(index).empty()) &&
                     place_of_guard(identities_, log.guards[index].site).mark != none;
  }
  if (!says_something) return {};
  const std::size_t start = out_.view().size();
  out_ << R"(,"guards":{"all":[)";
  std::size_t decided = 0;
  for (std::size_t index = 0; index < log.guards.size(); ++index) {
    const GuardPlace place = place_of_guard(identities_, log.guards[index].site);
    if (place.mark == none) continue;
    guard(log.guards[index], place, log.inputs_of(index));
    decided += log.guards[index].first_input < log.decided ? 1 : 0;
  }
  (out_ << R"(],"decided":)").number(decided);
  number_unless("choices_before", log.choices_before, 0);
  number_unless("least_depth", log.least_depth, none);
  number_unless("base_depth", log.base_depth, 0);
  if (log.rerouted) out_ << R"(,"rerouted":true)";
  out_ << (of_any_age || log.of_any_age ? R"(,"any_age":true})" : "}");
  std::string member(out_.view().substr(start));
  out_.truncate(start);
  return member;
}

void PartWriter::number_unless(std::string_view name, std::uint32_t number, std::uint32_t usual) {
  if (number != usual) (out_ << R"(,")" << name << R"(":)").number(number);
}

void PartWriter::guard(const vm::Guard& logged, GuardPlace place, std::span<const vm::GuardInput> inputs) {
  out_.next() << R"({"at":)";
  mark(place.mark);
  number_unless("nth", place.nth, 0);
  number_unless("depth", logged.depth, 0);
  number_unless("least_depth", logged.least_depth, none);
  out_ << (logged.gathered ? R"(,"gathered":true)" : "") << (logged.settled ? R"(,"settled":true)" : "")
       << (logged.unrecorded ? R"(,"unrecorded":true)" : "");
  if (logged.fell) out_ << R"(,"fell":true)";
  stack(logged.stack);
  const std::size_t tokens = piece_.tokens.size();
  const auto results = std::ranges::find(inputs, vm::GuardInput::Kind::Result, &vm::GuardInput::kind);
  if (results != inputs.begin()) {
    out_ << R"(,"inputs":[)";
    std::for_each(inputs.begin(), results, [&](const vm::GuardInput& input) { guard_input(input); });
    out_ << "]";
  }
  if (results != inputs.end()) {
    out_ << R"(,"results":[)";
    std::for_each(results, inputs.end(), [&](const vm::GuardInput& result) { out_.next(), value(result.value); });
    out_ << "]";
  }
  piece_.tokens.resize(tokens);
  out_ << "}";
}

void PartWriter::guard_input(const vm::GuardInput& input) {
  const bool is_answer = input.kind == vm::GuardInput::Kind::Answer;
  const std::uint32_t counter = input.cell - rules_.globals;
  if (is_answer) {
    out_.next() << R"({"answer":true)";
  } else if (input.cell < rules_.globals) {
    (out_.next() << R"({"variable":)").string(program_.globals[input.cell]);
  } else if (counter < story::FixedCounters) {
    (out_.next() << R"({"counter":)").string(fixed_counter_names[counter]);
  } else {
    out_.next() << (is_turn_stamp(counter) ? R"({"turns":)" : R"({"visits":)");
    mark(identities_.counted[counter], Need::Count);
  }
  out_ << (input.live ? R"(,"live":true,"value":)" : R"(,"value":)");
  value(input.value);
  if (input.live && differs(input.left, is_answer ? vm::Value{} : input.value)) {
    out_ << R"(,"left":)";
    value(input.left);
  }
  out_ << "}";
}

}  // namespace troupe::save
