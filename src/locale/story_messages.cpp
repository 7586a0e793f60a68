// Finds the messages in ink's compiled form, so a story from JSON has the same ones as its source.

#include "locale/story_messages.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "core/story_data.hpp"
#include "locale/glue.hpp"

namespace troupe::locale {
namespace {

using story::Command;
using story::ContainerId;
using story::Role;
using story::Spot;

/// Where the parts that are being read go.
struct Reading {
  Parts& parts;
  std::vector<std::string>& tags;
  bool is_branch = false;
  bool glued_in_branch = false;
  bool ends_with_glue = false;
};

bool is_solid(const Part& part) { return part.spot != none || part.kind == Part::Kind::Select; }

bool has_same_spots(const Parts& one, const Parts& other) {
  const auto solid = [](Parts parts) {
    std::erase_if(parts, std::not_fn(is_solid));
    return parts;
  };
  return std::ranges::equal(solid(one), solid(other), [](const Part& left, const Part& right) {
    return left.spot == right.spot && std::ranges::equal(left.branches, right.branches, has_same_spots);
  });
}

class MessageFinder {
public:
  explicit MessageFinder(StoryMessages& out)
      : out_(out),
        program_(out.program),
        layout_(program_.layout),
        walked_(layout_.size()),
        in_line_(layout_.size(), true),
        strings_seen_(layout_.spot_count()) {}

  void run() {
    for (ContainerId id = layout_.size(); id-- > 1;) {
      for (Spot at{id, 0}; in_line_[id] && at.index < container(id).content.size(); ++at.index)
        in_line_[id] = !breaks_line(at);
      if (!in_line_[id] || layout_.is_named(id)) in_line_[layout_[id].parent] = false;
    }
    walk(0);
    add_list_items();
    note_first_values();
    const std::vector<bool> joined = join_glued_pieces(program_, pieces_, out_.all);
    for (MessageId id = 0; id < out_.all.size(); ++id) {
      Message& message = out_.all[id];
      if (message.choice != none && has_same_spots(message.parts, out_.all[message.choice].parts))
        fold_into_offer(message);
      name_arguments(message, joined[id]);
    }
  }

private:
  [[nodiscard]] const story::Container& container(ContainerId id) const { return *layout_[id].container; }
  template <class T>
  [[nodiscard]] const T* node(Spot at) const {
    return container(at.container).node<T>(at.index);
  }
  [[nodiscard]] bool has(Spot at, Command command) const { return container(at.container).has(at.index, command); }
  [[nodiscard]] Spot after(Spot at) const { return {at.container, index_after(container(at.container), at.index)}; }
  [[nodiscard]] bool is_end(Spot at) const { return at.index >= container(at.container).content.size(); }

  /// Whether a divert is the compiler's own, within a conditional, a sequence or a choice's text.
  [[nodiscard]] bool is_plumbing(Spot at, const story::Divert& divert) const {
    if (divert.kind != story::Divert::Kind::Goto) return false;
    if (divert.through_variable) return divert.target == story::made_names::text_return;
    const ContainerId target = program_.target_of(at);
    return target == none || layout_[target].role == Role::Branch || layout_[target].role == Role::SequenceItem;
  }

  [[nodiscard]] bool breaks_line(Spot at) const {
    if (const auto* text = node<story::Text>(at)) return text->text == "\n";
    if (const auto* divert = node<story::Divert>(at)) {
      const bool calls = divert->kind == story::Divert::Kind::Function || divert->kind == story::Divert::Kind::External;
      return !calls && !is_plumbing(at, *divert);
    }
    return node<story::ChoicePoint>(at) != nullptr || node<story::Assignment>(at) != nullptr ||
           has(at, Command::Done) || has(at, Command::End) || has(at, Command::Return) ||
           has(at, Command::TunnelReturn);
  }

  /// The branch that a node tests for and holds, or `none`.
  [[nodiscard]] ContainerId branch_at(Spot at) const {
    const ContainerId holder = is_end(at) ? none : layout_.container_at(at);
    const ContainerId branch = holder == none ? none : layout_.child(holder, story::made_names::branch);
    return branch != none && layout_[branch].role == Role::Branch ? branch : none;
  }

  MessageId add(Message message, Spot at) {
    message.scope = layout_[at.container].scope;
    message.where = program_.line_of(at);
    if (const Holder result = out_.values.result_of(message.scope); result != none && message.group == none)
      message.group = out_.values.group_of(result);
    out_.all.push_back(std::move(message));
    return static_cast<MessageId>(out_.all.size() - 1);
  }

  // Lines.

  /// `offer` is the message of the choice whose body it is.
  void walk(ContainerId id, MessageId offer = none) {
    walked_[id] = true;
    for (Spot at{id, 0}; !is_end(at); offer = none) {
      read_piece(at, offer);
      if (!is_end(at)) read_statement(at);
    }
    layout_.for_each_aside(id, [&](ContainerId inner) {
      if (!walked_[inner] && layout_[inner].role != Role::SharedText) walk(inner);
    });
  }

  /// Reads as far as a line surely runs.
  void read_piece(Spot& at, MessageId offer) {
    Message message{.choice = offer};
    Piece piece;
    Reading reading{message.parts, message.tags};
    for (Spot start = at; !is_end(at); start = at) {
      const std::size_t parts = message.parts.size();
      const bool is_glue = has(at, Command::Glue);
      if (!read_part(at, reading)) break;
      const bool ends_with_glue = std::exchange(reading.ends_with_glue, false);
      piece.has_inner_glue = reading.glued_in_branch;
      piece.starts_with_glue |= is_glue && piece.start == Spot{};
      if (std::ranges::none_of(std::span(message.parts).subspan(parts), is_solid)) continue;
      piece.ends_with_glue = ends_with_glue;
      if (piece.start == Spot{}) piece.start = start;
      piece.end = at;
    }
    if (piece.start != Spot{}) {
      piece.message = add(std::move(message), piece.start);
      pieces_.push_back(piece);
    } else if (offer != none) {
      std::ranges::move(message.tags, std::back_inserter(out_.all[offer].tags));
    }
  }

  void read_statement(Spot& at) {
    const Spot start = at;
    at = after(at);
    if (const ContainerId inner = layout_.container_at(start); inner != none) return walk(inner);
    const Spot point = has(start, Command::BeginEval) ? at : start;
    if (node<story::ChoicePoint>(point) == nullptr) return find_strings(start, at.index);
    at.index = point.index + 1;
    const MessageId offer = read_offer(start, point);
    if (const ContainerId body = program_.target_of(point);
        layout_[body].index == none && !walked_[body] && layout_[body].role == Role::ChoiceBody)
      walk(body, offer);
  }

  /// The expression before a choice point makes its one or two strings, and then its condition.
  MessageId read_offer(Spot at, Spot point) {
    using story::ChoicePoint;
    Message message{.kind = Message::Kind::Choice};
    int strings =
        std::popcount(node<ChoicePoint>(point)->flags & unsigned{ChoicePoint::StartText | ChoicePoint::ChoiceOnlyText});
    while (strings > 0 && at.index < point.index) {
      if (!has(at, Command::BeginString)) {
        ++at.index;
        continue;
      }
      read_string(at, {message.parts, message.tags});
      at = after(at);
      --strings;
    }
    find_strings(at, point.index);
    if (std::ranges::none_of(message.parts, is_solid)) return none;
    return out_.offers[layout_.number(point)] = add(std::move(message), point);
  }

  /// A choice that says just what it offers is one message.
  void fold_into_offer(Message& spoken) {
    Message& offer = out_.all[spoken.choice];
    std::ranges::move(spoken.tags, std::back_inserter(offer.tags));
    offer.is_piece = spoken.is_piece;
    offer.after = spoken.after;
    spoken.parts.clear();
    spoken.tags.clear();
  }

  // Parts.

  /// Reads what stands at a spot and moves past it, unless that cannot be inside a message.
  bool read_part(Spot& at, Reading& reading) {
    if (const auto* text = node<story::Text>(at); text != nullptr && text->text != "\n") {
      const bool solid = !without_white_ends(text->text).empty();
      reading.parts.push_back({.text = text->text, .spot = solid ? layout_.number(at) : none});
    } else if (has(at, Command::BeginEval)) {
      return read_expression(at, reading);
    } else if (const auto* whole = node<story::WholeTag>(at)) {
      reading.tags.emplace_back(without_white_ends(whole->text));
    } else if (has(at, Command::BeginTag)) {
      const auto* tag = node<story::Text>({at.container, at.index + 1});
      if (tag != nullptr && has({at.container, at.index + 2}, Command::EndTag))
        reading.tags.emplace_back(without_white_ends(tag->text));
    } else if (has(at, Command::Glue)) {
      (reading.is_branch ? reading.glued_in_branch : reading.ends_with_glue) = true;
    } else if (const auto* divert = node<story::Divert>(at)) {
      const ContainerId target = divert->through_variable ? none : program_.target_of(at);
      if (target != none && layout_[target].role == Role::SharedText && !layout_.holds(target, at.container)) {
        read_all({target, 0}, none, reading);
      } else if (divert->conditional || target != none || !is_plumbing(at, *divert)) {
        return false;
      }
    } else if (const ContainerId inner = layout_.container_at(at); inner != none) {
      const bool is_sequence = layout_[inner].role == Role::Sequence && in_line_[inner];
      if (!is_sequence && (!container(inner).content.empty() || !container(inner).name.starts_with('$'))) return false;
      std::vector<ContainerId> items;
      layout_.for_each_aside(inner, [&](ContainerId item) { items.push_back(item); });
      std::ranges::sort(items, {},
                        [&](ContainerId item) { return std::pair(container(item).name.size(), container(item).name); });
      add_select(nullptr, items, reading);
    } else if (!has(at, Command::Nop) && !has(at, Command::Pop)) {
      return false;
    }
    at = after(at);
    return true;
  }

  void read_all(Spot at, std::uint32_t end, Reading& reading) {
    while (!is_end(at) && at.index < end) {
      const std::size_t parts = reading.parts.size();
      if (!read_part(at, reading)) at = after(at);
      reading.ends_with_glue &= std::ranges::none_of(std::span(reading.parts).subspan(parts), is_solid);
    }
  }

  void read_string(Spot at, Reading reading) { read_all({at.container, at.index + 1}, after(at).index - 1, reading); }

  bool read_expression(Spot& at, Reading& reading) {
    Spot next = after(at);
    const Spot output{at.container, next.index - 2};
    const std::uint32_t end = next.index;
    const auto* assignment = node<story::Assignment>(next);
    if (next.index >= 2 && has(output, Command::Output)) {
      reading.parts.push_back(
          {.kind = Part::Kind::Slot, .spot = layout_.number(output), .expression = out_.values.expression_at(output)});
    } else if (assignment != nullptr && assignment->name == story::made_names::text_return) {
      ++next.index;
    } else {
      std::vector<ContainerId> branches;
      for (; branch_at(next) != none; ++next.index) {
        if (!in_line_[layout_.container_at(next)]) return false;
        branches.push_back(branch_at(next));
      }
      const Expression* condition = out_.values.expression_at({at.container, end - 1});
      if (branches.empty() || condition == nullptr) return false;
      const Spot last{layout_[branches.back()].parent,
                      static_cast<std::uint32_t>(container(layout_[branches.back()].parent).content.size() - 1)};
      if (node<story::Divert>(last)->conditional) branches.push_back(none);
      add_select(condition, branches, reading);
      while (has(next, Command::Pop) || has(next, Command::Nop)) ++next.index;
    }
    find_strings(at, end);
    at = next;
    return true;
  }

  /// `none` stands for an empty branch.
  void add_select(const Expression* condition, const std::vector<ContainerId>& branches, Reading& reading) {
    Part select{.kind = Part::Kind::Select, .expression = condition};
    bool solid = false;
    for (const ContainerId branch : branches) {
      Reading inner{select.branches.emplace_back(), reading.tags, true};
      if (branch != none) read_all({branch, 0}, none, inner);
      reading.glued_in_branch |= inner.glued_in_branch;
      solid |= std::ranges::any_of(inner.parts, is_solid);
    }
    if (solid) {
      reading.parts.push_back(std::move(select));
    } else if (std::ranges::any_of(select.branches, std::not_fn(&Parts::empty))) {
      reading.parts.push_back({.text = " "});
    }
  }

  // Strings and lists.

  void find_strings(Spot at, std::uint32_t end) {
    while (at.index < end) {
      if (!has(at, Command::BeginString)) {
        ++at.index;
        continue;
      }
      if (!strings_seen_[layout_.number(at)]) add_string(at);
      at = after(at);
    }
  }

  void add_string(Spot at) {
    strings_seen_[layout_.number(at)] = true;
    const Holder holder = out_.values.string_at(at);
    Message message{.kind = Message::Kind::String,
                    .group = out_.values.group_of(holder),
                    .is_piece = out_.values.is_joined(holder)};
    read_string(at, {message.parts, message.tags});
    if (!out_.values.is_printed(holder) || std::ranges::none_of(message.parts, is_solid)) return;
    const bool constant = message.parts.size() == 1 && message.parts.front().kind == Part::Kind::Text;
    constant ? add_constant(std::move(message), at) : void(add(std::move(message), at));
  }

  /// A variable holds only the text, so all that have the same text and can reach the same slots are one message.
  void add_constant(Message message, Spot at) {
    message.parts.front().spot = none;
    const auto [found, added] =
        constant_strings_.try_emplace({without_white_ends(message.parts.front().text), message.group});
    if (added) {
      found->second = add(std::move(message), at);
    } else {
      out_.all[found->second].is_piece |= message.is_piece;
    }
    constants_at_[layout_.number(at)] = found->second;
  }

  /// Where each `LIST` is declared.
  [[nodiscard]] Spot declaration_of(std::string_view name) const {
    const ContainerId declarations = layout_.child(0, story::made_names::declarations);
    for (Spot at{declarations, 0}; declarations != none && !is_end(at); ++at.index) {
      if (const auto* assignment = node<story::Assignment>(at); assignment != nullptr && assignment->name == name)
        return at;
    }
    return {0, 0};
  }

  void add_list_items() {
    Spot last;
    for (story::ListId id = 0; id < program_.lists.list_count(); ++id) {
      if (!out_.values.is_printed(ValueFlow::items_of(id))) continue;
      const story::ListTable::Definition& list = program_.lists.list(id);
      last = declaration_of(list.name);
      for (story::ItemId item = list.first; item < list.first + list.size; ++item) {
        out_.items[item] = add({.kind = Message::Kind::ListItem,
                                .parts = {{.text = program_.lists.item(item).name}},
                                .list = list.name,
                                .group = out_.values.group_of(ValueFlow::items_of(id))},
                               last);
      }
    }
    if (last == Spot{}) return;
    static const Expression items{
        .ink = "the items so far, when a list of several is printed", .name = "items", .is_variable = true};
    static const Expression item{.ink = "the next one; {last, select, yes {...} other {...}} can tell the last",
                                 .name = "item",
                                 .is_variable = true};
    out_.list_joiner = add({.kind = Message::Kind::ListItem,
                            .parts = {{.kind = Part::Kind::Slot, .expression = &items},
                                      {.text = ", "},
                                      {.kind = Part::Kind::Slot, .expression = &item}}},
                           last);
  }

  /// Tells each value which variables are declared with it.
  void note_first_values() {
    std::vector<MessageId> held;
    const auto hold_item = [&](std::string_view name) {
      const auto found = out_.items.find(program_.lists.find_item(name));
      if (found != out_.items.end()) held.push_back(found->second);
    };
    const ContainerId declarations = layout_.child(0, story::made_names::declarations);
    for (Spot at{declarations, 0}; declarations != none && !is_end(at); ++at.index) {
      if (const auto* list = node<const story::ListLiteral*>(at)) {
        for (const auto& [name, value] : (*list)->items) hold_item(name);
      } else if (const auto* read = node<story::VariableRead>(at)) {
        hold_item(read->name);
      } else if (const auto string = constants_at_.find(layout_.number(at)); string != constants_at_.end()) {
        held.push_back(string->second);
      } else if (const auto* assignment = node<story::Assignment>(at)) {
        for (const MessageId id : std::exchange(held, {})) out_.all[id].starts_in.push_back(assignment->name);
      }
    }
  }

  StoryMessages& out_;
  const story::Program& program_;
  const story::Layout& layout_;
  std::vector<bool> walked_;
  std::vector<bool> in_line_;  // By container: it holds no more than some words of one line.
  std::vector<bool> strings_seen_;
  std::vector<Piece> pieces_;
  boost::unordered_flat_map<std::pair<std::string_view, Holder>, MessageId> constant_strings_;
  boost::unordered_flat_map<std::uint32_t, MessageId> constants_at_;  // The same, by the number of each spot.
};

}  // namespace

StoryMessages::StoryMessages(Story source)
    : story(std::move(source)), program(detail::StoryAccess::data(story).script.program), values(program) {
  MessageFinder(*this).run();
}

std::uint32_t index_after(const story::Container& holder, std::uint32_t index) {
  for (const auto& [begin, end] :
       {std::pair(Command::BeginEval, Command::EndEval), {Command::BeginString, Command::EndString}}) {
    if (!holder.has(index, begin)) continue;
    for (int depth = 0; index < holder.content.size();) {
      depth += holder.has(index, begin) ? 1 : 0;
      if (holder.has(index++, end) && --depth == 0) break;
    }
    return index;
  }
  if (!holder.has(index, Command::BeginTag)) return index + 1;
  while (index + 1 < holder.content.size() && !holder.has(index, Command::EndTag)) ++index;
  return index + 1;
}

}  // namespace troupe::locale
