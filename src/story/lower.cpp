#include "story/lower.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include <troupe/error.hpp>

#include "story/assembler.hpp"
#include "story/guards.hpp"

namespace troupe::story {
namespace {

using made_names::text_return;

/// A shuffle is seeded by the sum of the UTF-16 code units of its path.
std::uint32_t shuffle_seed(const std::string& path) {
  std::uint32_t sum = 0;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(path)) sum += unit;
  return sum;
}

std::string with_single_spaces(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  const auto extra = std::ranges::unique(spaced, [](char left, char right) { return left == ' ' && right == ' '; });
  spaced.erase(extra.begin(), extra.end());
  return spaced;
}

class Lowering {
public:
  explicit Lowering(Program& program) : program_(program), layout_(program.layout), code_(program) {}

  void run() {
    program_.containers.resize(layout_.size());
    program_.addresses.resize(layout_.spot_count());
    program_.code.reserve(layout_.spot_count());
    program_.origins.reserve(layout_.spot_count());
    targets_.resize(layout_.spot_count());
    program_.targets.resize(layout_.spot_count(), none);
    landed_on_.resize(layout_.spot_count());
    for (ContainerId id = 0; id < layout_.size(); ++id) resolve_paths(id);
    for (ContainerId id = 0; id < layout_.size(); ++id) number_counters(id);
    guard_finder_.emplace(program_);

    // Containers that only a name reaches follow the code that holds them, so a knot stays together.
    for (ContainerId id = 0; id < layout_.size(); ++id) {
      if (layout_[id].index != none) continue;
      evaluating_ = false;
      scope_ = layout_[id].scope;
      lower_container(id);
      code_.emit(Op::FallOff);
    }
    link();
    program_.steering.resize(program_.temporaries.size());
    for (std::uint32_t name = 0; name < program_.steering.size(); ++name)
      program_.steering[name] = guard_finder_->steers(program_.temporaries[name]);
  }

private:
  /// A divert whose address is not known until all code is laid out.
  struct Link {
    Spot from;
    Spot to;
  };

  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(ErrorCode::BadStory, fmt::format("at {}: {}", program_.describe(at_), problem));
  }

  [[nodiscard]] std::span<const Node> content(ContainerId id) const { return layout_[id].container->content; }

  template <class T>
  [[nodiscard]] const T* node_at(ContainerId id, std::size_t index) const {
    return layout_[id].container->node<T>(index);
  }

  /// Whatever has a name is counted even if the story never asks, since a patch may. So are the visits of every choice,
  /// which a patch may label or make once-only. Functions are too hot to count on the off chance.
  void number_counters(ContainerId id) {
    if (layout_.is_named(id) && !program_.containers[layout_[id].scope].called) {
      program_.layout.keep_counts(id, Container::CountVisits | Container::CountTurns);
    } else if (layout_[id].role == Role::ChoiceBody) {
      program_.layout.keep_counts(id, Container::CountVisits);
    }
    if ((layout_[id].counts & Container::CountVisits) != 0) program_.containers[id].visits = program_.counter_count++;
    if ((layout_[id].counts & Container::CountTurns) != 0) program_.containers[id].turns = program_.counter_count++;
  }

  /// Finds where a container's paths lead, and declares its globals.
  void resolve_paths(ContainerId id) {
    for (at_ = {id, 0}; at_.index < content(id).size(); ++at_.index) {
      const auto& node = content(id)[at_.index].value;
      if (const auto* assignment = std::get_if<Assignment>(&node)) {
        if (assignment->global && !assignment->reassign) program_.globals.add(assignment->name);
      } else if (const auto* divert = std::get_if<Divert>(&node)) {
        if (!divert->through_variable && divert->kind != Divert::Kind::External) resolve(divert->target);
        const ContainerId callee = divert->kind == Divert::Kind::External   ? layout_.child(0, divert->target)
                                   : divert->kind == Divert::Kind::Function ? program_.target_of(at_)
                                                                            : none;
        if (callee != none) program_.containers[callee].called = true;
      } else if (const auto* choice = std::get_if<ChoicePoint>(&node)) {
        resolve(choice->target);
      } else if (const auto* count = std::get_if<CountRead>(&node)) {
        resolve(count->path);
      } else if (const auto* value = std::get_if<DivertTarget>(&node)) {
        resolve(value->path);
      }
    }
  }

  void resolve(std::string_view path) {
    const auto spot = layout_.find(path, at_.container);
    if (!spot) fail(fmt::format("the path '{}' leads nowhere; compile the story again", path));
    targets_[layout_.number(at_)] = *spot;
    program_.targets[layout_.number(at_)] = layout_.container_at(*spot);
    if (spot->index != none) landed_on_[layout_.number(*spot)] = true;
  }

  [[nodiscard]] Spot target() const { return targets_[layout_.number(at_)]; }

  [[nodiscard]] ContainerId target_container() const {
    const ContainerId id = program_.target_of(at_);
    if (id == none) fail(fmt::format("'{}' is not a container; compile the story again", layout_.path(target())));
    return id;
  }

  /// A stand-in for the address of `to`, which `link` replaces.
  std::uint32_t link_to(Spot to) {
    links_.push_back({at_, to});
    return static_cast<std::uint32_t>(links_.size() - 1);
  }

  void lower_container(ContainerId id) {
    ContainerCode& info = program_.containers[id];
    const bool counted = info.visits != none || info.turns != none;
    const bool skipped_label = id == inlined_label_ && !counted;
    info.entry = skipped_label ? code_.here() : code_.label();
    code_.come_from(layout_.number({id, 0}));
    if (counted) {
      code_.emit(Op::Visit, id);
      code_.label();
    }
    std::optional<GuardFinder::Found> guard;
    for (std::uint32_t index = 0;; ++index) {
      at_ = {id, index};
      const std::uint32_t number = layout_.number(at_);
      program_.addresses[number] = landed_on_[number] ? code_.label() : code_.here();
      code_.come_from(number);
      if (index == content(id).size()) break;
      mark_guard(guard);
      std::visit([&](const auto& node) { lower_node(node); }, content(id)[index].value);
    }
  }

  /// Begins or ends a guard, if one does so at this node. `guard` is the one in the container's current expression.
  void mark_guard(std::optional<GuardFinder::Found>& guard) {
    if (!guard && !guarding_ && string_depth_ == 0 &&
        layout_[at_.container].container->has(at_.index, Command::BeginEval))
      guard = guard_finder_->at(at_);
    if (guard && at_.index == guard->first) begin_guard(guard->site);
    if (!guard || at_.index != guard->last) return;
    if (!guard->of_choice) end_guard();
    guard.reset();
  }

  [[nodiscard]] std::uint32_t last_guard() const { return static_cast<std::uint32_t>(program_.guards.size() - 1); }

  void begin_guard(const GuardSite& site) {
    program_.guards.emplace_back(site).begin = code_.here();
    code_.emit(Op::BeginGuard, last_guard());
    program_.guards.back().end = program_.guards.back().begin;
    guarding_ = true;
  }

  void end_guard() {
    if (!std::exchange(guarding_, false)) return;
    program_.guards.back().end = code_.here();
    code_.emit(Op::EndGuard, last_guard());
  }

  void lower_node(const Container* /*container*/) { lower_container(layout_.container_at(at_)); }

  std::uint32_t literal(std::string_view text) {
    program_.literals.push_back({text, none, is_tidy(text), text.starts_with(' '), text.empty() ? '\0' : text.back()});
    return static_cast<std::uint32_t>(program_.literals.size() - 1);
  }

  /// The site that a node notes as it prints, or `none`.
  [[nodiscard]] std::uint32_t note_site(Spot spot) const {
    const std::uint32_t site = program_.notes ? program_.notes->site_at[layout_.number(spot)] : none;
    return site != none && string_depth_ > 0 && program_.notes->sites[site].constant_offer ? none : site;
  }

  void lower_node(const Text& node) { lower_text(node.text, at_); }

  void lower_text(std::string_view text, Spot spot) {
    if (!evaluating_ && text == "\n") return code_.emit(Op::Newline);
    const auto [op, id] = text.size() < long_text ? printing(text) : printing_once(text);
    code_.emit(evaluating_ ? Op::PushString : op, id);
    if (const std::uint32_t site = note_site(spot); site != none) code_.emit(Op::Note, site);
  }

  /// The instruction that prints a text, and its literal.
  std::pair<Op, std::uint32_t> printing(std::string_view text) {
    const std::uint32_t id = literal(text);
    const bool plain = std::ranges::any_of(text, [](char byte) { return byte != ' ' && byte != '\t'; }) &&
                       (program_.literals[id].tidy || text.find('\n') == std::string_view::npos);
    if (plain && !program_.literals[id].tidy) {
      const std::uint32_t tidied = literal(program_.made_text.emplace_back(with_single_spaces(text)));
      program_.literals[id].tidied = tidied;
    }
    return {plain ? Op::Text : Op::Write, id};
  }

  std::pair<Op, std::uint32_t> printing_once(std::string_view text) {
    const auto [known, added] = long_texts_.try_emplace(text.data());
    if (added) known->second = printing(text);
    return known->second;
  }

  void lower_node(const WholeTag& tag) { code_.emit(Op::WholeTag, literal(tag.text)); }

  /// A constant outside an expression goes nowhere.
  void push_constant(Op op, std::uint32_t operand = 0) {
    if (evaluating_) code_.emit(op, operand);
  }

  void lower_node(bool value) { push_constant(Op::PushBool, value ? 1 : 0); }
  void lower_node(std::int32_t value) { push_constant(Op::PushInt, static_cast<std::uint32_t>(value)); }
  void lower_node(float value) { push_constant(Op::PushFloat, std::bit_cast<std::uint32_t>(value)); }
  void lower_node(Operator op) { code_.emit(op_for(op)); }

  std::uint32_t list_constant(ListConstant constant) {
    program_.list_constants.push_back(std::move(constant));
    return static_cast<std::uint32_t>(program_.list_constants.size() - 1);
  }

  void lower_node(const ListLiteral* list) {
    ListConstant constant;
    for (const auto& [name, value] : list->items) {
      constant.items.push_back(program_.lists.find_item(name));
      if (constant.items.back() == none) fail(fmt::format("no LIST declares the item '{}'", name));
    }
    for (const std::string& name : list->origins) {
      constant.origins.push_back(program_.lists.find_list(name));
      if (constant.origins.back() == none) fail(fmt::format("there is no LIST named '{}'", name));
    }
    push_constant(Op::PushList, list_constant(std::move(constant)));
  }

  /// Temporaries are numbered within their knot or stitch in the order met, which is the order that
  /// they are usually declared in.
  void emit_temporary(Op op, std::string_view name) {
    const std::uint32_t id = program_.temporaries.add(name);
    const auto [hint, added] = hints_.try_emplace({scope_, id}, 0);
    if (added) hint->second = hint_counts_[scope_]++;
    code_.emit(op, id, hint->second);
  }

  void read_variable(std::string_view name) {
    if (const auto global = program_.globals.find(name); global != none) return code_.emit(Op::GetGlobal, global);
    const ItemId item = program_.lists.find_item(name);
    if (item == none) return emit_temporary(Op::GetTemp, name);
    code_.emit(Op::PushList, list_constant({.items = {item}}));
  }

  void lower_node(const VariableRead& read) { read_variable(read.name); }

  void lower_node(const Assignment& assignment) {
    if (assignment.name == text_return) return;
    if (!assignment.global && !assignment.reassign) return emit_temporary(Op::DeclareTemp, assignment.name);
    const std::uint32_t global = program_.globals.find(assignment.name);
    if (global == none) return emit_temporary(Op::SetTemp, assignment.name);
    code_.emit(Op::SetGlobal, global);
  }

  void lower_node(const VariablePointer& pointer) {
    if (program_.globals.find(pointer.name) == none && program_.lists.find_item(pointer.name) != none) {
      return read_variable(pointer.name);
    }
    code_.emit(Op::PushRef, program_.temporaries.add(pointer.name), program_.globals.find(pointer.name));
  }

  void push_visits(ContainerId id, std::int32_t offset) {
    const std::uint32_t counter = program_.containers[id].visits;
    if (counter == none) return code_.emit(Op::Uncounted, id);
    code_.emit(Op::GetCounter, counter, static_cast<std::uint32_t>(offset));
  }

  void lower_node(const CountRead& /*read*/) { push_visits(target_container(), 0); }

  void lower_node(const DivertTarget& /*value*/) {
    const auto sets_text_return = [&](std::uint32_t ahead) {
      const auto* assignment = node_at<Assignment>(at_.container, at_.index + ahead);
      return assignment != nullptr && assignment->name == text_return;
    };
    const bool closes_first = node_at<Command>(at_.container, at_.index + 1) != nullptr;
    if (!sets_text_return(closes_first ? 2 : 1)) return push_constant(Op::PushTarget, target_container());

    // Either way the divert to the shared text is three nodes on, and the label to come back to follows it.
    const Spot divert{at_.container, at_.index + 3};
    if (plain_shared_text(divert) != nullptr &&
        layout_.container_at({divert.container, divert.index + 1}) == target_container()) {
      inlined_divert_ = divert;
      inlined_label_ = target_container();
    } else {
      code_.emit(Op::SetTextReturn, link_to(target()));
    }
  }

  /// The text that a divert leads to, if that is a choice's shared text and holds no logic.
  [[nodiscard]] const Text* plain_shared_text(Spot spot) const {
    const auto* divert = node_at<Divert>(spot.container, spot.index);
    if (divert == nullptr || divert->kind != Divert::Kind::Goto || divert->through_variable || divert->conditional) {
      return nullptr;
    }
    const Spot to = targets_[layout_.number(spot)];
    const auto* back = to.index == none ? node_at<Divert>(to.container, 1) : nullptr;
    if (back == nullptr || back->target != text_return || !layout_.visited(spot.container, to).empty()) return nullptr;
    return node_at<Text>(to.container, 0);
  }

  void lower_node(const Divert& divert) {
    if (at_ == inlined_divert_) return lower_text(plain_shared_text(at_)->text, {target().container, 0});
    const bool plain = divert.kind == Divert::Kind::Goto && !divert.through_variable;
    if (plain) return code_.emit(divert.conditional ? Op::JumpIf : Op::Jump, link_to(target()));

    if (divert.conditional) code_.emit(Op::JumpUnless, link_to(spot_ahead(1)));
    if (divert.kind == Divert::Kind::External) {
      const std::uint32_t id = external(divert);
      const ContainerId fallback = program_.externals[id].fallback;
      code_.emit(Op::External, id, fallback == none ? none : link_to({fallback, none}));
    } else if (!divert.through_variable) {
      code_.emit(divert.kind == Divert::Kind::Function ? Op::Call : Op::Tunnel, link_to(target()));
    } else if (divert.target == text_return) {
      code_.emit(Op::TextReturn);
    } else {
      const bool steers = divert.kind != Divert::Kind::Function && !guarding_;
      if (steers) begin_guard({.branches = true, .leaves = true});
      read_variable(divert.target);
      if (steers) end_guard();
      code_.emit(Op::Indirect, static_cast<std::uint32_t>(divert.kind), literal(divert.target));
    }
  }

  /// A later spot in this container, for a jump that is no divert of the story's and so counts no visit.
  Spot spot_ahead(std::uint32_t nodes) {
    const Spot spot{at_.container, std::min<std::uint32_t>(at_.index + nodes, content(at_.container).size())};
    landed_on_[layout_.number(spot)] = true;
    return spot;
  }

  std::uint32_t external(const Divert& call) {
    const std::uint32_t id = external_names_.add(call.target);
    if (id == program_.externals.size()) {
      program_.externals.push_back({call.target, call.external_arguments, layout_.child(0, call.target)});
    } else if (program_.externals[id].arguments != call.external_arguments) {
      fail(fmt::format("the external '{}' is called with {} arguments here and {} elsewhere", call.target,
                       call.external_arguments, program_.externals[id].arguments));
    }
    return id;
  }

  void lower_node(const ChoicePoint& choice) {
    const ContainerId body = target_container();
    const bool once_only = (choice.flags & ChoicePoint::OnceOnly) != 0;
    const std::uint32_t visits = once_only ? program_.containers[body].visits : none;
    const bool guarded = std::exchange(guarding_, false);
    if (once_only && visits == none) return code_.emit(Op::Uncounted, body);
    const bool conditional = (choice.flags & ChoicePoint::Condition) != 0;
    const auto strings = static_cast<std::uint8_t>(
        std::popcount(choice.flags & unsigned{ChoicePoint::StartText | ChoicePoint::ChoiceOnlyText}));
    const bool computed = conditional || strings != 0;
    const Address start = computed && !expression_parts_.empty() ? expression_parts_.front() : code_.here();
    if (!guarded) program_.guards.push_back({.begin = code_.here()});
    program_.guards.back().end = code_.here();
    program_.choices.push_back({at_, body, link_to({body, none}), start, conditional ? condition_start(strings) : none,
                                visits, last_guard(), choice.flags, strings});
    code_.emit(Op::Choice, static_cast<std::uint32_t>(program_.choices.size() - 1), none);
    if (strings == 2) join_choice_text();
  }

  /// If both of a choice's strings are constant, the first becomes the whole text and the second empty.
  void join_choice_text() {
    const std::vector<Address>& parts = expression_parts_;
    if (parts.size() != 3 || parts[1] != parts[0] + 1 || parts[2] != parts[0] + 2) return;
    Instruction& start = program_.code[parts[0]];
    Instruction& rest = program_.code[parts[1]];
    if (start.op != Op::PushString || rest.op != Op::PushString) return;
    std::string& joined = program_.made_text.emplace_back(program_.literals[start.a].text);
    start.a = literal(joined.append(program_.literals[rest.a].text));
    rest.a = literal("");
    expression_parts_.clear();
  }

  /// A choice's expression computes its one or two strings and then its condition.
  [[nodiscard]] Address condition_start(std::size_t strings) const {
    return strings < expression_parts_.size() ? expression_parts_[strings] : none;
  }

  void lower_node(Command command) {
    switch (command) {
    case Command::BeginEval:
      evaluating_ = true;
      if (string_depth_ == 0) expression_parts_.assign(1, code_.here());
      break;
    case Command::EndEval: evaluating_ = false; break;
    case Command::BeginString:
      evaluating_ = false;
      ++string_depth_;
      code_.emit(Op::BeginString);
      break;
    case Command::EndString:
      evaluating_ = true;
      code_.emit(Op::EndString);
      if (program_.notes && program_.code.back().op == Op::EndString) program_.code.back().op = Op::EndNotedString;
      if (string_depth_ == 1) expression_parts_.push_back(code_.here());
      if (string_depth_ > 0) --string_depth_;
      break;
    case Command::Output:
      note_site(at_) != none ? code_.emit(Op::NotedOutput, note_site(at_)) : code_.emit(Op::Output);
      break;
    case Command::Nop: break;
    case Command::TunnelReturn: code_.emit(Op::TunnelOnward); break;
    case Command::Void: push_constant(Op::PushVoid); break;
    case Command::Turns: code_.emit(Op::GetCounter, TurnCounter); break;
    case Command::VisitIndex: push_visits(at_.container, -1); break;
    case Command::Shuffle: code_.emit(Op::Shuffle, shuffle_seed(layout_.path(at_.container))); break;
    case Command::Thread:
      program_.guards.push_back({.begin = code_.here(), .end = code_.here(), .results = 0});
      code_.emit(Op::EndGuard, last_guard());
      code_.emit(Op::Thread, link_to(spot_ahead(2)));
      break;
    case Command::ListRandom:
      program_.draws_from_lists = true;
      code_.emit(Op::ListRandom);
      break;
#define TROUPE_SAME_NAME(name) \
  case Command::name: code_.emit(Op::name); break;
      TROUPE_SAME_NAME(Glue)
      TROUPE_SAME_NAME(Duplicate)
      TROUPE_SAME_NAME(Pop)
      TROUPE_SAME_NAME(Return)
      TROUPE_SAME_NAME(BeginTag)
      TROUPE_SAME_NAME(EndTag)
      TROUPE_SAME_NAME(ChoiceCount)
      TROUPE_SAME_NAME(TurnsSince)
      TROUPE_SAME_NAME(ReadCount)
      TROUPE_SAME_NAME(Random)
      TROUPE_SAME_NAME(SeedRandom)
      TROUPE_SAME_NAME(Done)
      TROUPE_SAME_NAME(End)
      TROUPE_SAME_NAME(ListFromInt)
      TROUPE_SAME_NAME(ListRange)
#undef TROUPE_SAME_NAME
    }
  }

  /// The choice point that a divert to `spot` runs before anything else, or `Spot{}`.
  [[nodiscard]] Spot bare_choice_at(Spot spot) const {
    while (layout_.container_at(spot) != none) spot = {layout_.container_at(spot), 0};
    return node_at<ChoicePoint>(spot.container, spot.index) != nullptr ? spot : Spot{};
  }

  /// The reference takes a choice as a divert from whatever ran just before its choice point. If that was a
  /// divert from outside, the knot and stitch around the choice count a second visit. So such a divert gets its
  /// own copy of the choice point, whose pick counts those.
  Address route(const Link& link) {
    const Spot choice = bare_choice_at(link.to);
    if (choice == Spot{} || program_.code[program_.address(choice)].op != Op::Choice) return count_visits(link);
    const Address offer = program_.address(choice);
    const std::uint32_t site = program_.code[offer].a;
    const Spot body{program_.choices[site].body, none};
    const auto read_visits = [&](ContainerId from) {
      std::vector<ContainerId> visits = layout_.visited(from, body);
      std::erase_if(visits, [&](ContainerId id) { return !layout_[id].container->is_counted(); });
      return visits;
    };
    const std::vector<ContainerId> visits = read_visits(link.from.container);
    if (visits == read_visits(choice.container)) return count_visits(link);
    const Address target = count_visits({link.from, body});
    program_.detours.push_back({site, static_cast<std::uint32_t>(visits.size()), target});
    const Address detour = code_.label();
    code_.come_from(layout_.number(choice));
    for (const ContainerId id : layout_.visited(link.from.container, link.to)) code_.emit(Op::Visit, id);
    for (Address at = program_.address(link.to); at < offer; ++at) code_.emit(Op::Visit, program_.code[at].a);
    code_.emit(Op::Choice, site, target);
    code_.emit(Op::Jump, offer + 1);
    return detour;
  }

  /// The address that counts a divert's visits and then runs its target.
  Address count_visits(const Link& link) {
    const std::vector<ContainerId> visits = layout_.visited(link.from.container, link.to);
    const Address landing = program_.address(link.to);
    if (visits.empty()) return landing;
    if (visits.size() == 1 && program_.containers[visits[0]].entry + 1 == landing) return landing - 1;
    const Address detour = code_.label();
    code_.come_from(layout_.number(link.from));
    for (const ContainerId id : visits) code_.emit(Op::Visit, id);
    code_.emit(Op::Jump, landing);
    return detour;
  }

  void link() {
    const Address laid_out = code_.here();
    for (Address address = 0; address < laid_out; ++address) {
      Instruction instruction = program_.code[address];  // A copy, because `route` may add code.
      if (instruction.op == Op::SetTextReturn) {
        instruction.a = program_.address(links_[instruction.a].to);
      } else if (traits_of(instruction.op).a == Operand::Code) {
        instruction.a = route(links_[instruction.a]);
      } else if (instruction.op == Op::External && instruction.b != none) {
        instruction.b = route(links_[instruction.b]);
      }
      program_.code[address] = instruction;
    }
    for (ChoiceSite& site : program_.choices) site.target = route(links_[site.target]);
    code_.shorten_jumps();
  }

  Program& program_;
  const Layout& layout_;
  Assembler code_;
  std::optional<GuardFinder> guard_finder_;

  std::vector<Spot> targets_;    // By spot number: where that node's path leads.
  std::vector<bool> landed_on_;  // By spot number: whether a jump lands there.
  std::vector<Link> links_;
  Names external_names_;
  boost::unordered_flat_map<const char*, std::pair<Op, std::uint32_t>> long_texts_;
  boost::unordered_flat_map<std::pair<ContainerId, std::uint32_t>, std::uint32_t> hints_;
  boost::unordered_flat_map<ContainerId, std::uint32_t> hint_counts_;

  Spot at_;
  ContainerId scope_ = 0;
  bool evaluating_ = false;  // Between `ev` and `/ev`, where text is a value and is not printed.
  bool guarding_ = false;    // The last guard has begun, and has yet to end.
  std::uint32_t string_depth_ = 0;
  std::vector<Address> expression_parts_;  // The start of the latest expression, then the end of each string in it.
  Spot inlined_divert_;
  ContainerId inlined_label_ = none;
};

}  // namespace

void lower(Program& program) { Lowering(program).run(); }

}  // namespace troupe::story
