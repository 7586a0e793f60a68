#include "save/version1/place_table.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "save/marks.hpp"
#include "vm/draft.hpp"

namespace troupe::save::version1 {
namespace {

using story::Command;
using story::Divert;
using story::Role;
namespace made_names = story::made_names;

class Tabulator {
public:
  Tabulator(const story::Program& program, PlaceTable& table)
      : program_(program), layout_(program.layout), out_(table), places_(table.places) {}

  void run() {
    out_.contents.emplace_back();
    out_.paths.resize(layout_.size());
    places_.resize(layout_.size());
    read_.resize(layout_.size());
    for (const story::ChoiceSite& site : program_.choices) {
      places_[site.body].kind = PlaceKind::Choice;
      bodies_.emplace(layout_.number(site.spot), site.body);
    }
    for (ContainerId id = 0; id < layout_.size(); ++id) classify(id);
    for (Address address = 0; address < program_.code.size(); ++address) {
      if (resting_kind(program_.code[address])) rests_.emplace(program_.origins[address], address);
    }
    read(0, {});
    relate();
  }

private:
  /// What a container inherits from where it stands.
  struct Setting {
    ContainerId parent = 0;
    std::uint64_t before = 0;
  };

  /// One container, part way through.
  struct Run {
    ContainerId id;
    Setting setting;
    Content first;  // The first solid statement,
    Content rest;   // and those after it.
    Content statement;
    Content expression;
    std::vector<Content> parts{1};  // The expression, cut after each string.
    std::uint32_t string_depth = 0;
    bool evaluating = false;
    std::vector<PlaceId> in_statement;
    std::vector<PlaceId> in_expression;
    std::vector<PlaceId> before_statement;  // Lines that wait to learn what follows them.
  };

  void classify(ContainerId id) {
    const story::Container& container = *layout_[id].container;
    Place& place = places_[id];
    place.container = id;
    place.scope = layout_[id].scope;
    if (place.scope == id || (place.kind != PlaceKind::Choice && layout_[id].role == Role::Label)) {
      const std::string& prefix = out_.paths[place.scope];
      std::string path =
          place.scope == id ? layout_.path(id) : (prefix + (prefix.empty() ? "" : ".")).append(container.name);
      if (taken_.insert(path).second) {
        place.kind = PlaceKind::Named;
        out_.paths[id] = std::move(path);
      }
    } else if (layout_[id].role == Role::Gather) {
      place.kind = PlaceKind::Gather;
    } else if (place.kind != PlaceKind::Choice && layout_[id].role == Role::Sequence) {
      place.kind = PlaceKind::Sequence;
    }
  }

  /// Whether a container's content is its own, and no part of the statement that holds it.
  [[nodiscard]] bool stands_alone(ContainerId id) const {
    return places_[id].kind == PlaceKind::Named || places_[id].kind == PlaceKind::Choice ||
           places_[id].kind == PlaceKind::Gather;
  }

  std::uint32_t keep(Content content) {
    if (content.shape == 0) return 0;
    out_.contents.push_back(std::move(content));
    return static_cast<std::uint32_t>(out_.contents.size() - 1);
  }

  void put(PlaceId id, const Setting& setting) {
    places_[id].parent = setting.parent;
    places_[id].around.before = static_cast<std::uint32_t>(setting.before);
    places_[id].order = ++order_;
  }

  /// Tabulates a container and all that is in it. Returns what it adds to the statement that holds it.
  Content read(ContainerId id, Setting setting) {
    if (read_[id]) return {};
    read_[id] = true;
    const PlaceKind kind = places_[id].kind;
    if (kind != PlaceKind::Choice) put(id, setting);
    if (stands_alone(id)) setting = {id, out_.contents[places_[id].text].shape};

    Run run{id, setting};
    const story::Container& container = *layout_[id].container;
    for (std::uint32_t index = 0; index < container.content.size(); ++index) read_node(run, {id, index});
    end_statement(run);
    if (kind == PlaceKind::Sequence) run.first = run.rest = {};
    for (ContainerId inner = id + 1; inner < layout_[id].after; inner = layout_[inner].after) {
      const bool first_item =
          kind == PlaceKind::Sequence && layout_[inner].container->name == made_names::sequence_item(0);
      (first_item ? run.first : run.rest).add(read(inner, setting));
    }

    Content whole = run.first;
    whole.add(run.rest);
    if (kind != PlaceKind::Choice) places_[id].text = keep(std::move(run.first));
    places_[id].body = keep(kind == PlaceKind::Choice ? whole : std::move(run.rest));
    return stands_alone(id) ? Content{} : whole;
  }

  void read_node(Run& run, story::Spot spot) {
    const story::Node& node = layout_[spot.container].container->content[spot.index];
    const auto* command = std::get_if<Command>(&node.value);
    if (command != nullptr) follow_nesting(run, *command);
    if (const auto rest = rests_.find(layout_.number(spot)); rest != rests_.end()) add_rest(run, spot, rest->second);
    if (const auto* choice = std::get_if<story::ChoicePoint>(&node.value)) return read_choice(run, spot, *choice);

    const ContainerId inner = layout_.container_at(spot);
    if (inner != none && stands_alone(inner)) end_statement(run);
    Content piece;
    if (inner != none) piece = read(inner, run.setting);
    std::visit([&](const auto& value) { describe(piece, value, spot.container); }, node.value);
    run.statement.add(piece);
    if (run.evaluating || std::holds_alternative<Divert>(node.value)) run.expression.add(piece);
    if (run.evaluating) run.parts.back().add(piece);
    if (run.string_depth == 0 && ends_statement(node)) end_statement(run);
  }

  void follow_nesting(Run& run, Command command) {
    if (command == Command::BeginString) ++run.string_depth;
    if (command == Command::EndString && run.string_depth > 0) {
      if (--run.string_depth == 0) run.parts.emplace_back();
    }
    if (run.string_depth > 0) return;
    if (command == Command::BeginEval) end_expression(run);
    if (command == Command::BeginEval || command == Command::EndEval) run.evaluating = command == Command::BeginEval;
  }

  static bool ends_statement(const story::Node& node) {
    if (const auto* text = std::get_if<story::Text>(&node.value)) return text->text == "\n";
    if (const auto* set = std::get_if<story::Assignment>(&node.value)) return set->name != made_names::text_return;
    const auto* divert = std::get_if<Divert>(&node.value);
    return divert != nullptr && !divert->conditional && divert->kind != Divert::Kind::Function &&
           divert->kind != Divert::Kind::External;
  }

  void add_rest(Run& run, story::Spot spot, Address address) {
    // Both formats give these kinds the same letters.
    Place place{static_cast<PlaceKind>(*resting_kind(program_.code[address])), places_[spot.container].scope,
                spot.container};
    place.address = address;
    if (!run.evaluating && place.kind != PlaceKind::Line) end_expression(run);
    const auto id = static_cast<PlaceId>(places_.size());
    places_.push_back(place);
    put(id, run.setting);
    run.in_statement.push_back(id);
    if (place.kind != PlaceKind::Line) run.in_expression.push_back(id);
  }

  void end_expression(Run& run) {
    const std::uint32_t expression = run.in_expression.empty() ? 0 : keep(std::move(run.expression));
    for (const PlaceId id : run.in_expression) places_[id].body = expression;
    run.in_expression.clear();
    run.expression = {};
    run.parts.assign(1, {});
  }

  /// A choice is not `own`: it is no part of the body that offers it.
  void end_statement(Run& run, bool own = true) {
    end_expression(run);
    const Content statement = std::exchange(run.statement, {});
    const std::uint32_t kept = keep(statement);
    if (own && statement.solid()) {
      for (const PlaceId line : run.before_statement) places_[line].body = kept;
      run.before_statement.clear();
    }
    std::array<std::uint32_t, 128> seen{};
    for (const PlaceId id : run.in_statement) {
      places_[id].text = kept;
      places_[id].nth = seen[static_cast<std::uint8_t>(places_[id].kind)]++;
      if (places_[id].kind == PlaceKind::Line) run.before_statement.push_back(id);
    }
    run.in_statement.clear();
    if (!own) return;
    (run.first.solid() ? run.rest : run.first).add(statement);
    if (statement.has_text) run.setting.before = statement.shape;
  }

  /// The expression before a choice makes its one or two strings, and then its condition.
  void read_choice(Run& run, story::Spot spot, const story::ChoicePoint& choice) {
    using story::ChoicePoint;
    const auto body = bodies_.find(layout_.number(spot));
    if (body != bodies_.end() && places_[body->second].kind == PlaceKind::Choice) {
      const ContainerId shared =
          (choice.flags & ChoicePoint::StartText) != 0 ? layout_.child(run.id, made_names::shared_text) : none;
      Content text = shared != none && !stands_alone(shared) ? read(shared, run.setting) : Content{};
      Setting setting = run.setting;
      const auto strings = static_cast<std::size_t>(
          std::popcount(choice.flags & unsigned{ChoicePoint::StartText | ChoicePoint::ChoiceOnlyText}));
      for (std::size_t part = 0; part < run.parts.size(); ++part) {
        if (part < strings) {
          text.add(run.parts[part]);
          continue;
        }
        if (run.parts[part].shape != 0) setting.before = mix(setting.before, run.parts[part].shape);
        for (const std::uint32_t name : run.parts[part].names)
          setting.before = mix(setting.before, hash_bytes(out_.names[name]));
      }
      put(body->second, setting);
      places_[body->second].text = keep(std::move(text));
    }
    end_statement(run, false);
  }

  void add_name(Content& content, std::string_view role, std::string_view name) {
    if (name == made_names::text_return) return;
    content.add(hash_bytes(role));
    content.names.push_back(out_.names.add(name));
  }

  /// A path to something unnamed is the compiler's own plumbing, and says nothing.
  void add_path(Content& content, std::string_view role, std::string_view path, ContainerId from) {
    const ContainerId target = layout_.container_at(*layout_.find(path, from));
    if (target != none && places_[target].kind == PlaceKind::Named) add_name(content, role, out_.paths[target]);
  }

  template <class T>
  void describe(Content& content, const T& node, ContainerId from) {
    if constexpr (std::same_as<T, story::Text> || std::same_as<T, story::WholeTag>) {
      const std::string_view text = vm::trimmed(node.text);
      content.has_text = !text.empty() && text != "\n";
      if (content.has_text) content.add(hash_bytes(text));
    } else if constexpr (std::same_as<T, Command>) {
      const bool plumbing = node == Command::BeginEval || node == Command::EndEval || node == Command::Nop ||
                            node == Command::BeginString || node == Command::EndString;
      if (!plumbing) content.add(hash_bytes(spelling(node)));
    } else if constexpr (std::same_as<T, story::Operator>) {
      content.add(hash_bytes(spelling(node)));
    } else if constexpr (std::same_as<T, float>) {
      content.add(mix(1, std::bit_cast<std::uint32_t>(node)));
    } else if constexpr (std::integral<T>) {
      content.add(mix(2, static_cast<std::uint32_t>(node)));
    } else if constexpr (std::same_as<T, Divert>) {
      const std::string_view role = node.kind == Divert::Kind::Goto     ? "->"
                                    : node.kind == Divert::Kind::Tunnel ? "->t->"
                                                                        : "()";
      if (node.through_variable || node.kind == Divert::Kind::External) return add_name(content, role, node.target);
      add_path(content, role, node.target, from);
    } else if constexpr (std::same_as<T, story::CountRead> || std::same_as<T, story::DivertTarget>) {
      add_path(content, "path", node.path, from);
    } else if constexpr (std::same_as<T, const story::ListLiteral*>) {
      for (const auto& item : node->items) add_name(content, "item", item.first);
    } else if constexpr (requires { node.name; }) {
      add_name(content, std::same_as<T, story::Assignment> ? "=" : "read", node.name);
    }
  }

  /// Fills in the surroundings that depend on what comes later.
  void relate() {
    struct Tally {
      std::uint64_t digest = 0;
      std::uint32_t count = 0;
    };
    std::vector<PlaceId> in_order(places_.size());
    for (PlaceId id = 0; id < places_.size(); ++id) in_order[id] = id;
    std::ranges::stable_sort(in_order, {}, [&](PlaceId id) { return places_[id].order; });
    std::vector<Tally> parents(layout_.size());
    std::vector<Tally> scopes(layout_.size());
    for (const PlaceId id : in_order) {
      Place& place = places_[id];
      if (place.kind == PlaceKind::Named) continue;
      const std::uint64_t says = mix(mix(static_cast<std::uint8_t>(place.kind), out_.contents[place.text].shape),
                                     out_.contents[place.body].shape);
      for (Tally* tally : {&parents[place.parent], &scopes[place.scope]}) tally->digest = mix(tally->digest, says);
      place.around.in_parent = parents[place.parent].count++;
      place.around.in_scope = scopes[place.scope].count++;
    }
    for (Place& place : places_) {
      const Place& parent = places_[place.parent];
      const std::uint64_t heading = parent.kind != PlaceKind::Named ? mix(1, out_.contents[parent.text].shape)
                                    : parent.scope == place.parent  ? 0
                                                                    : hash_bytes(layout_[place.parent].container->name);
      place.around.parent = static_cast<std::uint32_t>(heading);
      place.around.in_parent = static_cast<std::uint32_t>(mix(parents[place.parent].digest, place.around.in_parent));
      place.around.in_scope = static_cast<std::uint32_t>(mix(scopes[place.scope].digest, place.around.in_scope));
    }
  }

  const story::Program& program_;
  const story::Layout& layout_;
  PlaceTable& out_;
  std::vector<Place>& places_;
  boost::unordered_flat_map<std::uint32_t, ContainerId> bodies_;  // By the number of a choice point's spot.
  boost::unordered_flat_map<std::uint32_t, Address> rests_;       // By the number of the spot that made it.
  boost::unordered_flat_set<std::string> taken_;
  std::vector<bool> read_;
  std::uint32_t order_ = 0;
};

}  // namespace

void Content::add(std::uint64_t token) { shape = mix(shape, token); }

void Content::add(const Content& more) {
  if (more.shape == 0) return;
  shape = shape == 0 ? more.shape : mix(shape, more.shape);
  names.insert(names.end(), more.names.begin(), more.names.end());
  has_text |= more.has_text;
}

PlaceTable::PlaceTable(const story::Program& program) { Tabulator(program, *this).run(); }

}  // namespace troupe::save::version1
