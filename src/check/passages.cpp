#include "check/passages.hpp"

#include <algorithm>

#include "vm/draft.hpp"

namespace troupe::checker {

using story::Element;

Passages::Passages(const ControlFlow& flow)
    : program_(flow.program),
      map_(story::map_source(program_)),
      lines_(program_.code.size(), none),
      knots_(program_.code.size(), none) {
  std::vector<std::uint32_t> by_element(map_.origins.size(), none);
  bool left_out = false;
  for (const Element& element : map_.outline.elements()) {
    const story::SourceMap::Origin& origin = map_.origins[element.id];
    const std::string& scope = map_.outline[element.scope].name;
    Passage passage{.where = place(origin.where, scope), .text = std::string(origin.text)};
    story::ElementId parent = element.scope;
    if (element.is(Element::Kind::Scope)) {
      left_out = is_left_out(scope, flow);
      if (origin.container == 0) continue;
      passage.kind = program_.containers[origin.container].called ? Passage::Kind::Function : Passage::Kind::Knot;
      passage.text = scope;
      parent = map_.of_containers[program_.layout[origin.container].parent];
    } else if (element.is(Element::Kind::Choice)) {
      passage.kind = Passage::Kind::Choice;
    } else if (!element.is(Element::Kind::Line)) {
      continue;
    }
    if (left_out || passage.text.empty()) continue;
    by_element[element.id] = static_cast<std::uint32_t>(all_.size());
    parents_.push_back(parent != none && parent < element.id ? by_element[parent] : none);
    all_.push_back(std::move(passage));
  }
  find_instructions(by_element);
}

bool Passages::is_left_out(std::string_view scope, const ControlFlow& flow) const {
  const auto external = std::ranges::find(program_.externals, scope, &story::External::name);
  if (external != program_.externals.end())
    return flow.links[external - program_.externals.begin()] != vm::Link::Fallback;
  return story::is_standard_knot(scope) || scope == story::made_names::declarations;
}

void Passages::find_instructions(std::span<const std::uint32_t> by_element) {
  std::vector<std::uint32_t> by_container(program_.layout.size(), none);
  for (const Element& element : map_.outline.elements()) {
    const story::ContainerId container = map_.origins[element.id].container;
    if (container == none || by_element[element.id] == none) continue;
    by_container[container] = by_element[element.id];
    // A function counts no visits, and the host's own divert counts them with no instruction.
    if (element.is(Element::Kind::Scope)) knots_[program_.address({container, none})] = by_element[element.id];
  }
  for (Address address = 0; address < program_.code.size(); ++address) {
    const story::Instruction& instruction = program_.code[address];
    if (const std::uint32_t visited = instruction.op == Op::Visit ? by_container[instruction.a] : none; visited != none)
      (all_[visited].kind == Passage::Kind::Choice ? lines_ : knots_)[address] = visited;
    const bool prints = story::is_output(instruction.op) ||
                        (instruction.op <= Op::Write && !vm::trimmed(program_.literals[instruction.a].text).empty());
    const story::ElementId owner = prints ? map_.owners[program_.origins[address]] : none;
    if (owner != none && map_.outline[owner].is(Element::Kind::Line)) lines_[address] = by_element[owner];
  }
}

SourcePlace Passages::place(story::SourceLine where, std::string knot) const {
  return {where.line != 0 ? program_.tree.files[where.file] : "", where.line, std::move(knot)};
}

SourcePlace Passages::place_of(Address address) const {
  const story::Spot spot = program_.origin(address);
  std::string knot = program_.layout.path(program_.layout[spot.container].scope);
  return place(program_.line_of(spot), knot == story::made_names::declarations ? "" : std::move(knot));
}

std::string Passages::describe_choice(std::uint32_t site) const {
  const story::ElementId owner = map_.owners[program_.layout.number(program_.choices[site].spot)];
  return owner != none ? map_.describe(owner) : "a choice";
}

Address Passages::in_story(Address address, std::span<const vm::Frame> frames) const {
  const auto is_standard = [&](Address at) {
    return story::is_standard_knot(program_.layout.label(program_.layout[program_.origin(at).container].scope));
  };
  for (auto frame = frames.rbegin(); frame != frames.rend() && is_standard(address); ++frame) {
    if (frame->return_to != none) address = frame->return_to - 1;
  }
  return address;
}

}  // namespace troupe::checker
