#include "story/outliner.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "story/code_hashes.hpp"
#include "story/gist.hpp"
#include "story/hash.hpp"

namespace troupe::story {
namespace {

constexpr std::uint32_t low_bits(std::uint64_t hash, int bits) { return hash & ((std::uint32_t{1} << bits) - 1); }

/// What follows the name in a `~` line that ends at a node.
std::string sign_of(const Container& holder, std::size_t last) {
  if (holder.node<Assignment>(last) != nullptr) return " = ...";
  const auto* op = holder.node<Assignment>(last - 1) != nullptr ? holder.node<Operator>(last - 2) : nullptr;
  return op != nullptr ? ' ' + std::string(spelling(*op)) + "= ..." : "(...)";
}

class Outliner {
  using Kind = Element::Kind;

public:
  Outliner(const Program& program, SourceMap& map)
      : program_(program), layout_(program.layout), hashes_(program), map_(map), structured_(layout_.size()) {}

  std::vector<Element> run() {
    map_.digest = hashes_.story();
    map_.owners.resize(layout_.spot_count(), none);
    map_.of_containers.resize(layout_.size(), none);
    constexpr std::size_t usual_spots_in_element = 6;
    all_.reserve(layout_.spot_count() / usual_spots_in_element);
    map_.origins.reserve(all_.capacity());
    find_structure();
    for (ContainerId id = 0; id < layout_.size(); ++id) {
      if (layout_[id].scope == id) add_scope(id);
    }
    // JSON that no compiler wrote may have containers where no statement has any.
    for (ContainerId id = 1; id < layout_.size(); ++id) {
      if (map_.of_containers[id] == none) map_.of_containers[id] = map_.of_containers[layout_[id].parent];
    }
    for (const auto& [element, place] : targets_) all_[element].target = map_.of_containers[place];
    spread_effects();
    return std::move(all_);
  }

private:
  /// An element whose children are being read.
  struct Level {
    ElementId parent;
    ElementId latest = none;  // Its latest child.
    ElementId line = none;    // The child that is still open, which `gist` describes.
    Gist gist;
    Wording spoken;  // By its children.
  };

  [[nodiscard]] const Container& container(ContainerId id) const { return *layout_[id].container; }

  /// Whether a node is a divert that the writer wrote, or an end, or a return.
  [[nodiscard]] bool leaves(Spot at) const {
    const Container& holder = container(at.container);
    if (const auto* command = holder.node<Command>(at.index)) {
      return *command == Command::Done || *command == Command::End || *command == Command::Return ||
             *command == Command::TunnelReturn;
    }
    const auto* divert = holder.node<Divert>(at.index);
    if (divert == nullptr || divert->kind != Divert::Kind::Goto) return false;
    if (divert->through_variable) return divert->target != made_names::text_return;
    const ContainerId place = program_.target_of(at);
    return place != none && layout_.is_named(place) && container(place).label.empty();
  }

  /// The kind of the statement that ends at a node, unless that is a line.
  [[nodiscard]] std::optional<Kind> statement_ending(Spot at) const {
    const Container& holder = container(at.container);
    if (holder.node<ChoicePoint>(at.index) != nullptr) return Kind::Choice;
    if (const auto* set = holder.node<Assignment>(at.index))
      return set->name != made_names::text_return ? std::optional(Kind::Logic) : std::nullopt;
    const auto* divert = holder.node<Divert>(at.index);
    if (divert != nullptr && divert->kind == Divert::Kind::Tunnel) return Kind::Tunnel;
    if (divert != nullptr && holder.has(at.index - 1, Command::Thread)) return Kind::Thread;
    const bool discards = holder.has(at.index - 1, Command::Pop) || holder.node<Assignment>(at.index - 1) != nullptr;
    if (discards && holder.has(at.index, Command::EndEval)) return Kind::Logic;
    return leaves(at) ? std::optional(Kind::Divert) : std::nullopt;
  }

  [[nodiscard]] bool is_newline(Spot at) const {
    const auto* text = container(at.container).node<Text>(at.index);
    return text != nullptr && text->text == "\n";
  }

  /// A container is structured if it holds more than some of the words of one line.
  void find_structure() {
    for (ContainerId id = layout_.size(); id-- > 1;) {
      bool structured = structured_[id] || layout_[id].role == Role::Gather || layout_[id].role == Role::Label;
      for (Spot at{id, 0}; !structured && at.index < container(id).content.size(); ++at.index)
        structured = is_newline(at) || statement_ending(at);
      if (structured) structured_[id] = structured_[layout_[id].parent] = true;
    }
  }

  ElementId open(Kind kind, ElementId parent, Spot start) {
    const auto id = static_cast<ElementId>(all_.size());
    all_.push_back({.kind = kind, .id = id, .parent = parent, .scope = parent == none ? id : all_[parent].scope});
    map_.origins.push_back({.start = start, .where = program_.line_of(start)});
    return id;
  }

  ElementId open_child(Level& level, Kind kind, Spot start) {
    end_line(level);
    return level.latest = open(kind, level.parent, start);
  }

  void close(ElementId id, const Wording& wording, bool spoken) {
    Element& element = all_[id];
    element.end = static_cast<ElementId>(all_.size());
    element.words = low_bits(wording.hash, Element::hash_bits);
    element.sketch = wording.sketch;
    element.flags |= spoken ? Element::Spoken : 0;
  }

  /// Makes a container the one that an element stands for.
  void stand_for(ElementId id, ContainerId place) {
    map_.origins[id].container = place;
    map_.of_containers[place] = id;
    if (layout_.is_named(place) && layout_[place].scope != place) all_[id].name = layout_.label(place);
  }

  void take_line_id(ElementId id, const Gist& gist) {
    if (gist.line_id.empty() || all_[id].line_id != 0) return;
    all_[id].line_id = std::max(low_bits(hash_bytes(gist.line_id), Element::hash_bits), 1U);
    map_.origins[id].line_id = map_.texts.keep(gist.line_id);
  }

  void note_effects(ElementId id, const Gist& gist, bool certain) {
    const std::uint32_t effect = std::max(low_bits(gist.shape, Element::logic_bits), 1U);
    if (certain || gist.changes_state) map_.origins[id].effect = effect;
    if (gist.changes_state) changing_.push_back(all_[id].scope);
    for (const ContainerId callee : gist.callees) calls_.emplace(callee, std::pair(id, effect));
  }

  /// A statement also has effects if it calls a function that has.
  void spread_effects() {
    std::vector<bool> seen(all_.size());
    while (!changing_.empty()) {
      const ElementId function = changing_.back();
      changing_.pop_back();
      if (seen[function]) continue;
      seen[function] = true;
      for (auto [call, last] = calls_.equal_range(map_.origins[function].container); call != last; ++call) {
        map_.origins[call->second.first].effect = call->second.second;
        changing_.push_back(all_[call->second.first].scope);
      }
    }
  }

  void add_scope(ContainerId place) {
    const ElementId id = open(Kind::Scope, none, {place, 0});
    stand_for(id, place);
    all_[id].name = layout_.path(place);
    all_[id].logic = low_bits(hashes_.scope(place), Element::logic_bits);
    Wording wording = read_children(id, place);
    const bool spoken = !wording.empty();
    for (const Element& inner : std::span(all_).subspan(id + 1)) {
      wording.hash =
          mix(mix(wording.hash, inner.words), std::uint64_t{inner.end - inner.id} << 4 | std::uint8_t(inner.kind));
      if (!spoken) wording.sketch.add(inner.sketch);
    }
    close(id, wording, false);
  }

  /// Returns what the children say.
  Wording read_children(ElementId parent, ContainerId place) {
    Level level{parent};
    read_statements(level, place);
    end_line(level);
    return level.spoken;
  }

  void read_statements(Level& level, ContainerId place) {
    if (map_.of_containers[place] == none) map_.of_containers[place] = level.parent;
    for (Spot at{place, 0}; at.index < container(place).content.size();) at.index = read_statement(level, at);
    layout_.for_each_aside(place, [&](ContainerId inner) {
      if (map_.of_containers[inner] == none && layout_[inner].scope != inner) read_weave(level, inner);
    });
  }

  void read_weave(Level& level, ContainerId place) {
    if (layout_[place].role == Role::Gather || layout_[place].role == Role::Label) {
      const ElementId id = open_child(level, Kind::Gather, {place, 0});
      stand_for(id, place);
      close(id, {}, false);
    }
    read_statements(level, place);
  }

  /// The index after the expression that starts at a spot, if one does.
  [[nodiscard]] std::uint32_t past_expression(Spot at) const {
    const Container& holder = container(at.container);
    if (!holder.has(at.index, Command::BeginEval)) return at.index;
    for (std::uint32_t depth = 0; at.index < holder.content.size();) {
      depth += holder.has(at.index, Command::BeginEval) ? 1 : 0;
      if (holder.has(at.index++, Command::EndEval) && --depth == 0) break;
    }
    return at.index;
  }

  /// The branch that a node tests for and holds, or `none`.
  [[nodiscard]] ContainerId branch_at(Spot at) const {
    const ContainerId holder = at.index < container(at.container).content.size() ? layout_.container_at(at) : none;
    const ContainerId branch = holder == none ? none : layout_.child(holder, made_names::branch);
    return branch != none && layout_[branch].role == Role::Branch ? branch : none;
  }

  /// Reads one statement, or one piece of a line. Returns the index after it.
  std::uint32_t read_statement(Level& level, Spot start) {
    const ContainerId place = start.container;
    const std::uint32_t past = past_expression(start);
    if (past > start.index && statement_ending({place, past - 1})) return add_statement(level, start, past - 1);
    const std::uint32_t last = past + (container(place).has(past, Command::Thread) ? 1 : 0);
    if (last < container(place).content.size() && statement_ending({place, last})) {
      return container(place).node<ChoicePoint>(last) != nullptr ? add_choice(level, start, last)
                                                                 : add_statement(level, start, last);
    }

    std::uint32_t end = past;
    bool structured = false;
    for (; branch_at({place, end}) != none; ++end) structured |= structured_[layout_.container_at({place, end})];
    if (structured) return add_block(level, start, past, end);
    const ContainerId inner = layout_.container_at(start);
    if (inner != none && structured_[inner]) {
      layout_[inner].role == Role::Sequence ? add_sequence(level, start, inner) : read_weave(level, inner);
      return start.index + 1;
    }

    end = std::max(end, start.index + 1);
    if (level.line == none) level.line = open(Kind::Line, level.parent, start);
    read_words(level.line, level.gist, start, end);
    if (is_newline(start)) end_line(level);
    return end;
  }

  void end_line(Level& level) {
    const ElementId id = std::exchange(level.line, none);
    if (id == none) return;
    const Gist gist = std::exchange(level.gist, {});
    if (gist.empty() && id + 1 == all_.size())
      return drop_line(level.latest != none ? level.latest : level.parent, gist);
    level.latest = id;
    level.spoken.add(gist.spoken);
    close(id, gist.wording(), !gist.spoken.empty());
    map_.origins[id].text = map_.texts.keep(gist.text());
    take_line_id(id, gist);
    note_effects(id, gist, false);
  }

  /// A line that says nothing, such as the newline after a block, is part of what came before it.
  void drop_line(ElementId heir, const Gist& gist) {
    const ElementId id = all_.back().id;
    for (; !owned_.empty() && *owned_.back() == id; owned_.pop_back()) *owned_.back() = heir;
    if (all_[heir].is(Kind::Choice)) take_line_id(heir, gist);
    all_.pop_back();
    map_.origins.pop_back();
  }

  void own(ElementId& slot, ElementId owner) {
    if (!owned_.empty() && *owned_.back() != owner) owned_.clear();
    owned_.push_back(&(slot = owner));
  }

  /// Adds some nodes, and all inside them, to one statement.
  void read_words(ElementId owner, Gist& gist, Spot at, std::uint32_t end) {
    for (; at.index < end; ++at.index) {
      own(map_.owners[layout_.number(at)], owner);
      const ContainerId inner = layout_.container_at(at);
      if (inner == none) {
        gist.add(program_, at);
        continue;
      }
      const bool is_branch = branch_at(at) != none;
      if (is_branch)
        at.index > 0 && branch_at({at.container, at.index - 1}) != none ? gist.next_alternative() : gist.open_braces();
      layout_[inner].role == Role::Sequence ? read_sequence_in_line(owner, gist, inner)
                                            : read_words(owner, gist, inner);
      if (is_branch && branch_at({at.container, at.index + 1}) == none) gist.close_braces();
    }
  }

  void read_words(ElementId owner, Gist& gist, ContainerId place) {
    own(map_.of_containers[place], owner);
    read_words(owner, gist, {place, 0}, static_cast<std::uint32_t>(container(place).content.size()));
    layout_.for_each_aside(place, [&](ContainerId inner) { read_words(owner, gist, inner); });
  }

  void read_sequence_in_line(ElementId owner, Gist& gist, ContainerId place) {
    const ElementId id = open(Kind::Sequence, owner, {place, 0});
    all_[id].flags = Element::InLine;
    stand_for(id, place);
    const Gist::Mark start = gist.begin_sequence();
    layout_.for_each_aside(place, [&](ContainerId item) {
      if (item != place + 1) gist.next_alternative();
      read_words(owner, gist, item);
    });
    const auto [wording, text] = gist.end_sequence(start);
    map_.origins[id].text = map_.texts.keep(text);
    close(id, wording, !wording.empty());
    all_[id].end = id + 1;  // A sequence inside it is its sibling.
  }

  std::uint32_t add_statement(Level& level, Spot start, std::uint32_t last) {
    const Spot end{start.container, last};
    const Kind kind = *statement_ending(end);
    const ElementId id = open_child(level, kind, start);
    Gist gist;
    read_words(id, gist, start, last + 1);
    Wording wording = gist.names;
    wording.add(gist.spoken);
    close(id, wording, false);
    if (kind == Kind::Thread) all_[id].logic = low_bits(wording.hash, Element::logic_bits);

    const Container& holder = container(start.container);
    const auto* set = holder.node<Assignment>(holder.has(last, Command::EndEval) ? last - 1 : last);
    const bool declares = set != nullptr && !set->global && !set->reassign;
    note_effects(id, gist, kind == Kind::Tunnel || (kind == Kind::Logic && !declares));
    if (holder.node<Divert>(last) != nullptr && program_.target_of(end) != none)
      targets_.emplace_back(id, program_.target_of(end));
    map_.origins[id].leaves_tunnel = holder.has(last, Command::TunnelReturn);
    if (kind == Kind::Logic && !gist.callees.empty()) targets_.emplace_back(id, gist.callees.back());
    map_.origins[id].text = map_.texts.keep(kind == Kind::Logic    ? "~ " + gist.subject + sign_of(holder, last)
                                            : kind == Kind::Tunnel ? "-> " + gist.subject + " ->"
                                            : kind == Kind::Thread ? "<- " + gist.subject
                                                                   : "");
    return last + 1;
  }

  /// The expression before a choice point makes its one or two strings, and then its condition.
  std::uint32_t add_choice(Level& level, Spot start, std::uint32_t last) {
    const ContainerId place = start.container;
    const std::uint8_t flags = container(place).node<ChoicePoint>(last)->flags;
    Spot condition = start;
    int strings = std::popcount(flags & unsigned{ChoicePoint::StartText | ChoicePoint::ChoiceOnlyText});
    for (int depth = 0; strings > 0 && condition.index < last; ++condition.index) {
      depth += container(place).has(condition.index, Command::BeginString) ? 1 : 0;
      if (container(place).has(condition.index, Command::EndString) && --depth == 0) --strings;
    }

    const ElementId id = open_child(level, Kind::Choice, start);
    Gist text;
    Gist unspoken;
    const ContainerId shared = layout_.child(place, made_names::shared_text);
    if (shared != none && layout_[shared].role == Role::SharedText && map_.of_containers[shared] == none)
      read_words(id, text, shared);
    text.string_depth = 1;
    read_words(id, text, start, condition.index);
    read_words(id, unspoken, condition, last + 1);
    all_[id].logic =
        low_bits(mix(hashes_.nodes(condition, last), flags & (ChoicePoint::OnceOnly | ChoicePoint::Fallback)),
                 Element::logic_bits);
    map_.origins[id].text = map_.texts.keep(text.text());
    map_.origins[id].fixed_text = map_.texts.keep(text.fixed_text(map_.texts));
    map_.origins[id].where = program_.line_of({place, last});
    take_line_id(id, text);
    level.spoken.add(text.spoken);

    const ContainerId body = program_.target_of({place, last});
    if (layout_[body].role == Role::ChoiceBody && layout_[body].index == none && map_.of_containers[body] == none &&
        layout_.holds(layout_[body].parent, place)) {
      stand_for(id, body);
      level.spoken.add(read_children(id, body));
    }
    close(id, text.wording(), !text.spoken.empty());
    return last + 1;
  }

  /// The nodes from `start` work out the subject, and those from `first` up to `end` each hold a branch.
  std::uint32_t add_block(Level& level, Spot start, std::uint32_t first, std::uint32_t end) {
    const ElementId id = open_child(level, Kind::Block, start);
    Gist tests;
    read_words(id, tests, start, first);
    std::uint64_t logic = hashes_.nodes(start, first);
    Wording spoken;
    for (Spot at{start.container, first}; at.index < end; ++at.index) {
      const ContainerId holder = layout_.container_at(at);
      const auto size = static_cast<std::uint32_t>(container(holder).content.size());
      const ElementId branch = open(Kind::Branch, id, {branch_at(at), 0});
      map_.of_containers[holder] = branch;
      Gist test;
      read_words(branch, test, {holder, 0}, size);
      // A branch is taken only if those before it are not.
      logic = mix(logic, hashes_.nodes({holder, 0}, size));
      all_[branch].logic = low_bits(logic, Element::logic_bits);
      spoken.add(read_children(branch, branch_at(at)));
      close(branch, test.wording(), false);
      tests.names.add(test.names);
    }
    close(id, spoken.empty() ? tests.names : spoken, !spoken.empty());
    level.spoken.add(spoken);
    return end;
  }

  void add_sequence(Level& level, Spot start, ContainerId place) {
    const ElementId id = open_child(level, Kind::Sequence, start);
    stand_for(id, place);
    Wording spoken;
    Wording logic;
    layout_.for_each_aside(place, [&](ContainerId item) {
      const ElementId branch = open(Kind::Branch, id, {item, 0});
      const Wording said = read_children(branch, item);
      close(branch, said, false);
      spoken.add(said);
      if (branch + 1 == all_.size()) return;
      logic.add({all_[branch + 1].words, all_[branch + 1].sketch});
      if (map_.origins[id].text.empty()) map_.origins[id].text = map_.origins[branch + 1].text;
    });
    close(id, spoken.empty() ? logic : spoken, !spoken.empty());
    level.spoken.add(spoken);
  }

  const Program& program_;
  const Layout& layout_;
  CodeHashes hashes_;
  SourceMap& map_;
  std::vector<bool> structured_;
  std::vector<Element> all_;
  std::vector<ElementId*> owned_;                           // Where the map names the latest owner.
  std::vector<std::pair<ElementId, ContainerId>> targets_;  // Until every container has its element.
  std::vector<ElementId> changing_;                         // Scopes that change state.
  std::multimap<ContainerId, std::pair<ElementId, std::uint32_t>>
      calls_;  // Each caller, with its effect if it has one.
};

}  // namespace

std::vector<Element> list_elements(const Program& program, SourceMap& map) { return Outliner(program, map).run(); }

}  // namespace troupe::story
