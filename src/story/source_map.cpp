#include "story/source_map.hpp"

#include <filesystem>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include <troupe/detail/utf8_path.hpp>

#include "story/hash.hpp"
#include "story/outliner.hpp"
#include "story/utf8.hpp"

namespace troupe::story {
namespace {

using Kind = Element::Kind;

/// Links the children of an element whose own links are known.
void link_children(std::vector<Element>& all, const Element& parent) {
  const bool leads_in = parent.is(Kind::Scope) || parent.is(Kind::Choice);
  const bool alternatives = parent.is(Kind::Block) || parent.is(Kind::Sequence);
  const ElementId way_out = parent.is(Kind::Scope) ? none : parent.after;
  ElementId last = leads_in ? parent.id : parent.before;
  for (ElementId first = parent.id + 1; first < parent.end;) {
    if (alternatives || all[first].has(Element::InLine)) {
      all[first].before = parent.before;
      all[first].after = parent.after;
      first = all[first].end;
      continue;
    }
    ElementId next = all[first].end;
    while (all[first].is(Kind::Choice) && next < parent.end && all[next].is(Kind::Choice)) next = all[next].end;
    for (const ElementId before = last; first < next; first = all[first].end) {
      all[first].before = before;
      all[first].after = all[first].is(Kind::Divert) ? all[first].target : next < parent.end ? next : way_out;
      last = first;
    }
  }
}

void link(std::vector<Element>& all, SourceMap::Entrances& entrances) {
  for (const Element& element : all) {
    const ElementId scope = element.target == none ? element.scope : all[element.target].scope;
    if (scope != element.scope) entrances[scope].push_back(element.id);
  }
  for (const auto& [scope, ways_in] : entrances) {
    if (ways_in.size() == 1) all[scope].before = ways_in.front();
  }
  for (Element& element : all) {
    if (element.is(Kind::Scope) && element.end > element.id + 1) element.after = element.id + 1;
    link_children(all, element);
  }
}

/// Calls `visit(element, alone)` for each element, with whether no other has its key.
void find_unique(std::vector<Element>& all, const auto& key_of, const auto& visit) {
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> counts(all.size());
  for (const Element& element : all) ++counts[key_of(element)];
  for (Element& element : all) visit(element, counts[key_of(element)] == 1);
}

void flag_unique(std::vector<Element>& all) {
  const auto flag = [](Element::Flag which) {
    return [which](Element& one, bool alone) { one.flags |= alone ? which : 0; };
  };
  find_unique(all, std::mem_fn(&Element::twin_key), flag(Element::UniqueInStory));
  find_unique(all, [&](const Element& one) { return mix(one.twin_key(), one.scope); }, flag(Element::UniqueInScope));
  find_unique(
      all, [](const Element& one) { return one.is(Kind::Scope) || one.name.empty() ? 0 : hash_bytes(one.name); },
      flag(Element::UniqueLabel));
  find_unique(
      all, [](const Element& one) { return one.line_id; },
      [](Element& one, bool alone) { one.line_id = alone ? one.line_id : 0; });
}

std::string_view noun(Kind kind) {
  switch (kind) {
  case Kind::Scope: return "the start";
  case Kind::Gather: return "the gather";
  case Kind::Choice: return "the choice";
  case Kind::Line: return "the line";
  case Kind::Sequence: return "the sequence";
  case Kind::Block:
  case Kind::Branch: return "the conditional";
  case Kind::Logic: return "the statement";
  case Kind::Tunnel: return "the tunnel call";
  case Kind::Thread: return "the thread";
  case Kind::Divert: break;
  }
  return "the divert or return";
}

std::string whereabouts(const SourceMap& map, ElementId id) {
  const std::string& scope = map.outline[map.outline[id].scope].name;
  const SourceLine where = map.origins[id].where;
  return (scope.empty() ? "at the top of the story" : fmt::format("in '{}'", scope)) +
         (where.line == 0 ? "" : fmt::format(" ({}:{})", map.files[where.file], where.line));
}

}  // namespace

std::string SourceMap::describe(ElementId id) const {
  constexpr std::size_t most_quoted = 40;
  const std::string_view text = origins[id].text;
  if (text.empty()) return locate(id);
  const std::string_view quoted = first_code_points(text, most_quoted);
  return fmt::format("{} '{}{}' {}", noun(outline[id].kind), quoted, quoted.size() < text.size() ? "..." : "",
                     whereabouts(*this, id));
}

std::string SourceMap::locate(ElementId id) const {
  return fmt::format("{} {}", noun(outline[id].kind), whereabouts(*this, id));
}

std::vector<std::string> SourceMap::line_ids() const {
  std::vector<std::string> ids(origins.size());
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> twins;
  for (const Element& element : outline.elements()) {
    if ((!element.is(Kind::Line) && !element.is(Kind::Choice)) || origins[element.id].text.empty()) continue;
    const std::uint64_t key = mix(hash_bytes(outline[element.scope].name), element.twin_key());
    ids[element.id] = element.line_id != 0 ? std::string(origins[element.id].line_id)
                                           : fmt::format("{:016x}", mix(key, twins[key]++));
  }
  return ids;
}

Outline link_outline(std::vector<Element> elements, SourceMap::Entrances& entrances) {
  link(elements, entrances);
  flag_unique(elements);
  return Outline(std::move(elements));
}

SourceMap map_source(const Program& program) {
  SourceMap map;
  map.outline = link_outline(list_elements(program, map), map.entrances);
  for (const std::string& name : program.tree.files) {
    const std::filesystem::path file = detail::utf8_path(name);
    const std::filesystem::path folder = detail::utf8_path(program.tree.files.front()).parent_path();
    const std::filesystem::path relative = file.lexically_normal().lexically_relative(folder.lexically_normal());
    map.files.push_back((relative.empty() ? file.filename() : relative).generic_string());
  }
  return map;
}

}  // namespace troupe::story
