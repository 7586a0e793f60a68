#include "save/identities.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "align/excerpt.hpp"
#include "save/reference.hpp"
#include "save/version1/matcher.hpp"
#include "story/lookup.hpp"

namespace troupe::save {
namespace {

constexpr ElementId records_in_block = 128;

}  // namespace

Identities::Identities(const story::Program& program)
    : program(program),
      map(story::map_source(program)),
      marks(program, map),
      counted(program.counter_count, none),
      digest(fmt::format("{:016x}", map.digest)),
      count_prefixes_(program.layout.size()),
      records_(map.origins.size() / records_in_block + 1),
      directions_(std::size_t{2} * marks.size()) {
  for (const auto* group : {&program.tree.directives.variables, &program.tree.directives.knots}) {
    for (const story::Annotation& annotation : *group) modules_.emplace(annotation.name, annotation.module);
  }
  name_containers();
  for (std::uint32_t global = 0; global < program.globals.size(); ++global) {
    const std::string& name = program.globals[global];
    variables.push_back({global, json_string(name) + ':' +
                                     json_string(to_string(definition_id(IdTag::Variable, module_of(name), name)))});
  }
  std::ranges::sort(variables, {}, [&](const Variable& variable) -> auto& { return program.globals[variable.global]; });
  const boost::json::object former = FormerNames(program.tree.directives).to_json();
  if (!former.empty()) formerly = R"(,"formerly":)" + boost::json::serialize(former);
}

Identities::~Identities() = default;

void Identities::name_containers() {
  container_ids_.reserve(program.layout.size());
  for (MarkId mark = 0; mark < program.layout.size(); ++mark) {
    DefinitionId& id = container_ids_.emplace_back(numbered_id(static_cast<char>(marks[mark].part.kind), mark));
    if (const std::string name = path(mark); !name.empty()) {
      const DefinitionId named = definition_id(IdTag::Address, module_of(map.outline[element(mark).scope].name), name);
      // JSON can give two places one name.
      if (by_named_id_.emplace(named, mark).second) id = named;
    }
    for (const std::uint32_t counter : {program.containers[mark].visits, program.containers[mark].turns}) {
      if (counter != none) counted[counter] = mark;
    }
  }
}

DefinitionId Identities::id(MarkId mark) const {
  return mark < container_ids_.size() ? container_ids_[mark]
                                      : numbered_id(static_cast<char>(marks[mark].part.kind), marks[mark].number);
}

std::string_view Identities::count_prefix(ContainerId container) const {
  return count_prefixes_.get(container, [&] {
    return fmt::format(R"({{"id":"{}"{},"count":)", to_string(id(container)),
                       is_numbered(id(container)) ? "" : R"(,"path":)" + json_string(path(container)));
  });
}

void Identities::write_records(JsonText& out, ElementId first, ElementId end) const {
  while (first < end) {
    const ElementId base = first - first % records_in_block;
    const Records& block = records_.get(base / records_in_block, [&] { return make_records(base); });
    const std::size_t start = block.starts[first - base];
    first = std::min(end, base + records_in_block);
    out << std::string_view(block.text).substr(start, block.starts[first - base] - start);
  }
}

Identities::Records Identities::make_records(ElementId first) const {
  const std::span<const Element> rest = map.outline.elements().subspan(first);
  Records made{.starts = {0}};
  std::string record;
  for (const Element& one : rest.first(std::min<std::size_t>(records_in_block, rest.size()))) {
    record.clear();
    align::append_record(record, one);
    if (!one.name.empty()) record = json_string(record);
    made.text += one.name.empty() ? record : std::string_view(record).substr(1, record.size() - 2);
    made.starts.push_back(made.text.size());
  }
  return made;
}

const Identities::Directions& Identities::directions(Mention mention) const {
  return directions_.get(std::size_t{2} * mention.mark + static_cast<std::size_t>(mention.need),
                         [&] { return make_directions(mention); });
}

Identities::Directions Identities::make_directions(Mention mention) const {
  const Mark& mark = marks[mention.mark];
  const Element& owner = element(mention.mark);
  const bool by_name = !is_numbered(id(mention.mark)) && !owner.is(Element::Kind::Choice);
  const bool stands_there = mention.need == align::Need::Place && !by_name;
  Directions made;
  for (const ElementId one :
       align::surroundings(map.outline, owner, stands_there ? align::Need::Place : align::Need::Count)) {
    if (made.elements.empty() || made.elements.back().second != one) made.elements.emplace_back(one, one);
    ++made.elements.back().second;
  }
  // A count has its name beside it.
  if (by_name && mention.need == align::Need::Count) return made;

  const std::optional<EffectsAround> effects =
      stands_there ? std::optional(effects_around(mention.mark)) : std::nullopt;
  const std::string behind = effects ? spell_effects(map, effects->behind) : "";
  const std::string ahead = effects ? spell_effects(map, effects->ahead) : "";
  // A save gives away no words that its player has not seen.
  const std::string description = mark.part.kind == MarkKind::Start ? map.locate(owner.id) : map.describe(owner.id);
  const bool unread = mark.part.kind == MarkKind::Whole && !program.layout[mention.mark].container->is_counted();
  std::string parameters;
  for (const std::uint32_t name : stands_there ? marks.parameters_around(owner.id) : std::vector<std::uint32_t>())
    parameters += program.temporaries[name] + ',';
  std::erase_if(parameters, [](char sign) { return sign == '.' || sign == '/'; });
  const Reference reference{owner.id, mark.part, unread, behind, ahead, parameters, description};
  made.entry = fmt::format(R"("{}":{})", to_string(id(mention.mark)),
                           json_string(by_name ? path(mention.mark) : reference.to_string()));
  return made;
}

MarkId Identities::find(DefinitionId wanted) const {
  if (!is_numbered(wanted)) return story::index_in(by_named_id_, wanted);
  const MarkId mark = marks.numbered(static_cast<MarkKind>(wanted.bits >> 32), static_cast<std::uint32_t>(wanted.bits));
  return mark != none && id(mark) == wanted ? mark : none;
}

MarkId Identities::named(const std::string& path) const {
  const Element* found = index().named(path);
  return found != nullptr ? map.origins[found->id].container : none;
}

std::string Identities::path(MarkId mark) const {
  const bool has_name = marks[mark].part.kind == MarkKind::Whole && !element(mark).name.empty();
  return has_name ? map.outline.path(element(mark)) : "";
}

EffectsAround Identities::effects_around(MarkId mark) const {
  using enum EffectsAround::Stance;
  const MarkKind kind = marks[mark].part.kind;
  const bool offered = kind == MarkKind::Whole && element(mark).is(Element::Kind::Choice);
  return {map, element(mark), offered ? Offering : kind == MarkKind::Start ? Entering : Inside};
}

std::string_view Identities::module_of(std::string_view name) const {
  const auto found = modules_.find(name);
  return found == modules_.end() ? std::string_view() : found->second;
}

const align::Index& Identities::index() const {
  return index_.get([&] { return std::make_unique<align::Index>(map.outline); });
}

const Renames& Identities::renames() const {
  return renames_.get([&] { return std::make_unique<Renames>(*this, HostRenames{}); });
}

const version1::Matcher& Identities::version1_matcher() const {
  return version1_matcher_.get([&] { return std::make_unique<version1::Matcher>(*this, renames()); });
}

const std::vector<std::string>& Identities::line_ids() const {
  return line_ids_.get([&] { return std::make_unique<std::vector<std::string>>(map.line_ids()); });
}

}  // namespace troupe::save
