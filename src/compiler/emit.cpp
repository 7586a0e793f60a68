#include "compiler/emit.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "compiler/assembler.hpp"
#include "story/roles.hpp"

namespace troupe::compiler {
namespace {

namespace made_names = story::made_names;
using story::Container;
using Jump = story::Divert;

std::string qualified_name(const ListItem& item) { return fmt::format("{}.{}", item.list, item.name.text); }

class Emitter {
public:
  Emitter(Context& context, story::Tree& tree)
      : report_(context.report), out_(tree, context), count_all_(context.options.count_all_visits) {}

  void emit_story(const Flow& story, const Names& names) {
    box_->container->flags = flags_of(story);
    emit_flow(story);
    add(Command::Done);
    if (!names.story().variables.empty()) {
      inside(out_.open_aside(*box_, made_names::declarations), [&] {
        evaluate([&] {
          for (const Declaration* global : names.globals) emit_global(*global);
        });
        add(Command::End);
      });
    }
    out_.link();
  }

private:
  using Box = Assembler::Box;
  using Label = Assembler::Label;

  void add(Assembler::Value value) { out_.add(*box_, value); }
  void add(Assembler::Value value, const Label& target) { out_.add(*box_, value, target); }

  void inside(const Box& box, const auto& emit_content) {
    const Box* outer = std::exchange(box_, &box);
    emit_content();
    box_ = outer;
  }

  void evaluate(const auto& emit_operations) {
    add(Command::BeginEval);
    emit_operations();
    add(Command::EndEval);
  }

  void emit_string(const auto& emit_content) {
    add(Command::BeginString);
    emit_content();
    add(Command::EndString);
  }

  [[nodiscard]] std::uint8_t flags_of(const Place& place, bool needs_visits = false) const {
    const unsigned counts = (place.count_visits || needs_visits || count_all_ ? Container::CountVisits : 0) |
                            (place.count_turns ? Container::CountTurns : 0);
    return counts != 0 && as_flow(&place) == nullptr ? counts | Container::CountAtStartOnly : counts;
  }

  // Knots and weave.

  void emit_flow(const Flow& flow) {
    out_.locate(flow.name.at);
    places_[&flow] = {box_};
    // The last argument is on top of the stack.
    for (const Parameter& parameter : std::views::reverse(flow.parameters))
      add(story::Assignment{out_.keep(parameter.name.text)});
    if (flow.body.empty() && !flow.children.empty() && flow.children.front()->parameters.empty()) {
      add(Jump{}, places_[flow.children.front()]);
    }
    emit_weave(flow.body);
    for (const Flow* child : flow.children) {
      out_.locate(child->name.at);
      inside(out_.open_aside(*box_, child->name.text, flags_of(*child)), [&] { emit_flow(*child); });
    }
  }

  void emit_global(const Declaration& global) {
    out_.locate(global.name.at);
    if (global.value != nullptr) {
      emit(*global.value);
    } else {
      story::ListLiteral list;
      for (const ListItem& item : global.items) {
        if (item.initial) list.items.emplace_back(qualified_name(item), item.value);
      }
      if (list.items.empty()) list.origins.emplace_back(global.name.text);
      add(out_.keep(std::move(list)));
    }
    add(story::Assignment{out_.keep(global.name.text), true});
  }

  /// A weave needs a container of its own only to hold the names of its choices and gathers.
  void emit_weave(Block block) {
    const bool has_points = std::ranges::any_of(block, [](const Item& item) { return item.point() != nullptr; });
    inside(has_points ? out_.open(*box_) : *box_, [&] { emit(block); });
  }

  void emit(Block block) {
    const Box* const top = box_;
    const Box* section = top;  // The latest gather, which holds the choices after it.
    bool section_has_choices = false;
    std::size_t choices = 0;
    std::size_t gathers = 0;
    std::vector<const Point*> loose_ends;

    for (const Item& item : block) {
      out_.locate(item.at);
      const Point* point = item.point();
      if (point == nullptr) {
        std::visit([&](const auto& node) { visit(node, item.at); }, item.value);
        if (item.is<Weave>()) box_ = section;
        continue;
      }
      if (const Choice* choice = item.node<Choice>()) {
        box_ = section;
        emit_choice(*choice, choices++);
        section_has_choices = true;
      } else {
        const std::string name =
            point->name.text.empty() ? made_names::gather(gathers++) : std::string(point->name.text);
        // The flow stops at choices. With none before it, it falls into the gather.
        box_ = section = std::exchange(section_has_choices, false) ? &out_.open_aside(*top, name, flags_of(*point))
                                                                   : &out_.open(*section, name, flags_of(*point));
      }
      places_[point] = {box_};
      if (point->gather != nullptr) loose_ends.push_back(point);
    }
    for (const Point* point : loose_ends) {
      out_.locate(point->name.at);
      out_.add(*places_[point].box, Jump{}, places_[point->gather]);
    }
    box_ = top;
  }

  /// Offers the choice, and leaves the container of its content open.
  void emit_choice(const Choice& choice, std::size_t number) {
    using enum story::ChoicePoint::Flag;
    const bool has_start = !choice.start.empty();
    const unsigned flags = (choice.conditions.empty() ? 0 : Condition) | (has_start ? StartText : 0) |
                           (choice.offered.empty() ? 0 : ChoiceOnlyText) | (choice.fallback ? Fallback : 0) |
                           (choice.sticky ? 0 : OnceOnly);
    const Box& content = out_.open_aside(*box_, made_names::choice_body(number), flags_of(choice, !choice.sticky));
    content.container->label = out_.keep(choice.name.text);

    // The text before the brackets runs both when offered and when chosen, and jumps back through a temporary.
    constexpr std::string_view text_return = made_names::text_return;
    Label& start = out_.label();
    const auto run_start = [&](Label& back, std::string_view name) {
      add(Jump{}, start);
      back = {&out_.open(*box_, name)};
    };
    const auto emit_offer = [&] {
      if (has_start) {
        Label& back = out_.label();
        add(story::DivertTarget{}, back);
        add(story::Assignment{text_return});
        emit_string([&] { run_start(back, made_names::after_offered_text); });
        start = {&out_.open_aside(*box_, made_names::shared_text)};
        inside(*start.box, [&] {
          emit(choice.start);
          add(Jump{.target = text_return, .through_variable = true});
        });
      }
      if (!choice.offered.empty()) emit_string([&] { emit(choice.offered); });
      for (const Expression& condition : choice.conditions) {
        out_.locate(condition.at);
        emit(condition);
        if (&condition != &choice.conditions.front()) add(Operator::And);
      }
    };
    inside(has_start ? out_.open(*box_) : *box_, [&] {
      if ((flags & (Condition | StartText | ChoiceOnlyText)) != 0) evaluate(emit_offer);
      out_.locate(choice.name.at);
      add(story::ChoicePoint{.flags = static_cast<std::uint8_t>(flags)}, out_.label(content));
    });

    box_ = &content;
    if (has_start) {
      Label& back = out_.label();
      evaluate([&] { add(story::DivertTarget{}, back); });
      add(story::Assignment{text_return});
      run_start(back, made_names::after_chosen_text);
    }
    emit(choice.chosen);
  }

  // Other items.

  void visit(Command command, Location /*at*/) { add(command); }
  void visit(const Weave& weave, Location /*at*/) { emit_weave(weave.content); }
  void visit(const Print& print, Location /*at*/) {
    evaluate([&] {
      emit(*print.value);
      add(Command::Output);
    });
  }
  void visit(const Discard& discard, Location /*at*/) {
    evaluate([&] {
      emit(*discard.call);
      add(Command::Pop);
    });
  }

  void visit(const Text& text, Location at) {
    const std::string_view kept = text.text.size() < story::long_text ? keep_text(text.text) : keep_once(text.text);
    const std::vector<story::Node>& before = box_->content->nodes;
    const auto* command = before.empty() ? nullptr : std::get_if<Command>(&before.back().value);
    if (command != nullptr && *command == Command::BeginTag && story::reads_as_directive(kept))
      report_.stop(at, "this tag would read as a directive; write the directive plainly, or reword the tag");
    add(story::Text{kept});
  }

  /// Compiled ink holds no control characters but newline and tab.
  std::string_view keep_text(std::string_view written) {
    std::string text(written);
    std::erase_if(text, [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; });
    return out_.keep(text);
  }

  std::string_view keep_once(std::string_view written) {
    const auto [known, added] = long_texts_.try_emplace(written.data());
    if (added) known->second = keep_text(written);
    return known->second;
  }

  void visit(const Return& result, Location /*at*/) {
    evaluate([&] { result.value != nullptr ? emit(*result.value) : add(Command::Void); });
    add(Command::Return);
  }

  void visit(Assignment* assignment, Location /*at*/) {
    const story::Assignment store{out_.keep(assignment->variable.text), assignment->global, !assignment->declares};
    evaluate([&] {
      if (assignment->op) add(story::VariableRead{store.name});
      emit(*assignment->value);
      if (!assignment->op) return;
      add(*assignment->op);
      add(store);
    });
    if (!assignment->op) add(store);
  }

  void visit(const Divert& divert, Location /*at*/) {
    const Target* target = divert.target;
    if (divert.kind == Divert::Kind::TunnelReturn) {
      evaluate([&] {
        if (target == nullptr) return add(Command::Void);
        emit(target->arguments);
        emit_address(*target);
      });
      add(Command::TunnelReturn);
    } else if (!emit_ending(*target)) {
      if (!target->arguments.empty()) evaluate([&] { emit(target->arguments); });
      if (divert.kind == Divert::Kind::Thread) add(Command::Thread);
      emit_jump(*target, divert.kind == Divert::Kind::Tunnel ? Jump::Kind::Tunnel : Jump::Kind::Goto);
    }
  }

  bool emit_ending(const Target& target) {
    if (target.kind != Target::Kind::End && target.kind != Target::Kind::Done) return false;
    add(target.kind == Target::Kind::End ? Command::End : Command::Done);
    return true;
  }

  void emit_jump(const Target& target, Jump::Kind kind) {
    if (target.kind == Target::Kind::Place) return add(Jump{.kind = kind}, places_[target.place]);
    Jump jump{out_.keep(target.path[0].text), kind, target.kind == Target::Kind::Variable};
    if (target.kind == Target::Kind::External) {
      jump.kind = Jump::Kind::External;
      jump.external_arguments = static_cast<std::uint32_t>(target.arguments.size());
    }
    add(jump);
  }

  void emit_address(const Target& target) {
    if (target.kind == Target::Kind::Variable) return add(story::VariableRead{out_.keep(target.path[0].text)});
    add(story::DivertTarget{}, places_[target.place]);
  }

  void visit(Conditional* conditional, Location at) {
    using enum Branch::Test;
    if (conditional->subject != nullptr) evaluate([&] { emit(*conditional->subject); });
    Label& end = out_.label();
    for (const Branch& branch : conditional->branches) {
      out_.locate(branch.at);
      inside(out_.open(*box_), [&] { emit_branch(branch, conditional->multiline, end); });
    }
    out_.locate(at);
    if (conditional->branches.front().test == Match && conditional->branches.back().test == Match) add(Command::Pop);
    out_.land(*box_, end);
  }

  /// While branches are matched against the subject it stays on the stack, and the one that is taken drops it.
  void emit_branch(const Branch& branch, bool multiline, const Label& end) {
    using enum Branch::Test;
    if (branch.test == Match) add(Command::Duplicate);
    if (branch.expression != nullptr) {
      evaluate([&] {
        emit(*branch.expression);
        if (branch.test == Match) add(Operator::Equal);
      });
    }
    const Box& content = out_.open_aside(*box_, made_names::branch);
    add(Jump{.conditional = branch.test != NoMatch && branch.test != Otherwise}, out_.label(content));
    inside(content, [&] {
      if (branch.test == Match || branch.test == NoMatch) add(Command::Pop);
      if (multiline) add(story::Text{"\n"});
      emit(branch.content);
      add(Jump{}, end);
    });
  }

  void visit(Sequence* sequence, Location at) {
    // One that runs once stops on an empty element after its last.
    const auto written = static_cast<std::int32_t>(sequence->elements.size());
    const std::int32_t count = written + ((sequence->style & Sequence::Once) != 0 ? 1 : 0);
    inside(out_.open(*box_, "", Container::CountVisits | Container::CountAtStartOnly), [&] {
      evaluate([&] { emit_element_number(sequence->style, count); });
      Label& end = out_.label();
      for (std::int32_t number = 0; number < count; ++number) {
        evaluate([&] { emit_is_equal(number); });
        const Box& content = out_.open_aside(*box_, made_names::sequence_item(number));
        add(Jump{.conditional = true}, out_.label(content));
        inside(content, [&] {
          add(Command::Pop);
          if (number < written) emit(sequence->elements[number]);
          add(Jump{}, end);
        });
        out_.locate(at);
      }
      out_.land(*box_, end);
    });
  }

  void emit_element_number(unsigned style, std::int32_t count) {
    const bool stops = (style & (Sequence::Stopping | Sequence::Once)) != 0;
    add(Command::VisitIndex);
    if (style != Sequence::Shuffle) {
      add(stops ? count - 1 : count);
      add(stops ? Operator::Min : Operator::Modulo);
    }
    if ((style & Sequence::Shuffle) == 0) return;
    // The element that a shuffle stops on is not shuffled.
    Label& shuffled = out_.label();
    if (stops) {
      emit_is_equal(count - 1);
      add(Jump{.conditional = true}, shuffled);
    }
    add(stops ? count - 1 : count);
    add(Command::Shuffle);
    if (stops) out_.land(*box_, shuffled);
  }

  void emit_is_equal(std::int32_t number) {
    add(Command::Duplicate);
    add(number);
    add(Operator::Equal);
  }

  // Expressions.

  void emit(const Expression& expression) {
    std::visit([&](const auto& node) { visit(node, expression.at); }, expression.value);
  }

  void emit(std::span<Expression> expressions) {
    for (const Expression& expression : expressions) emit(expression);
  }

  void visit(bool value, Location /*at*/) { add(value); }
  void visit(std::int32_t value, Location /*at*/) { add(value); }
  void visit(float value, Location /*at*/) { add(value); }
  void visit(const Address& address, Location /*at*/) { emit_address(*address.target); }
  void visit(const Unary& unary, Location /*at*/) {
    emit(*unary.operand);
    add(unary.op);
  }
  void visit(const String& string, Location /*at*/) {
    emit_string([&] { emit(string.content); });
  }

  void visit(const Chain& chain, Location /*at*/) {
    emit(chain.operands[0]);
    for (std::size_t index = 0; index < chain.operators.size(); ++index) {
      emit(chain.operands[index + 1]);
      add(chain.operators[index]);
    }
  }

  void visit(const Reference& reference, Location at) {
    if (reference.constant != nullptr) {
      emit(*reference.constant);
      out_.locate(at);
    } else if (reference.counted != nullptr) {
      add(story::CountRead{}, places_[reference.counted]);
    } else if (reference.by_reference) {
      add(story::VariablePointer{out_.keep(dotted(reference.path))});
    } else {
      add(story::VariableRead{out_.keep(dotted(reference.path))});
    }
  }

  void visit(const ListValue& value, Location /*at*/) {
    story::ListLiteral list;
    for (const ListValue::Member& member : value.members) {
      if (member.item != nullptr) list.items.emplace_back(qualified_name(*member.item), member.item->value);
    }
    add(out_.keep(std::move(list)));
  }

  void visit(const Call& call, Location /*at*/) {
    const Target& target = *call.target;
    const std::string_view name = target.path[0].text;
    if (emit_ending(target)) return;
    if (target.kind == Target::Kind::List) {
      if (target.arguments.empty()) return add(out_.keep(story::ListLiteral{.origins = {std::string(name)}}));
      add(story::Text{out_.keep(name)});
    }
    emit(target.arguments);
    if (target.kind == Target::Kind::List) {
      add(Command::ListFromInt);
    } else if (target.kind == Target::Kind::Builtin) {
      std::visit([&](auto word) { add(word); }, find_builtin(name)->word);
    } else {
      emit_jump(target, Jump::Kind::Function);
    }
  }

  /// Declarations and notes leave nothing where they stand.
  void visit(const auto& /*node*/, Location /*at*/) {}

  Reporter& report_;
  Assembler out_;
  const Box* box_ = &out_.root();  ///< Where the next node goes.
  bool count_all_;
  std::unordered_map<const Place*, Label> places_;
  std::unordered_map<const char*, std::string_view> long_texts_;  // By where each is in the source.
};

}  // namespace

void emit(const Flow& story, const Names& names, Context& context, story::Tree& tree) {
  Emitter(context, tree).emit_story(story, names);
  for (const Declaration* global : names.globals) {
    if (global->kind != Declaration::Kind::List) continue;
    story::ListDefinition& list = tree.lists.emplace_back(story::ListDefinition{std::string(global->name.text)});
    for (const ListItem& item : global->items) list.items.emplace_back(item.name.text, item.value);
  }
}

}  // namespace troupe::compiler
