#include "compiler/assembler.hpp"

#include "story/utf8.hpp"

namespace troupe::compiler {
namespace {

using Box = Assembler::Box;

/// Appends ".part" for each step down from `ancestor` to `box`.
void append_steps(std::string& path, const Box* ancestor, const Box* box) {
  if (box == ancestor) return;
  append_steps(path, ancestor, box->parent);
  path += '.';
  path += box->container->name.empty() ? std::to_string(box->index) : std::string(box->container->name);
}

std::string steps(const Box* ancestor, const Assembler::Label& target) {
  std::string path;
  append_steps(path, ancestor, target.box);
  if (target.index) path.append(".").append(std::to_string(*target.index));
  return path;
}

const Box* common_ancestor(const Box* left, const Box* right) {
  while (left != right) {
    const Box*& deeper = left->level > right->level ? left : right;
    deeper = deeper->parent;
  }
  return left;
}

/// The relative path from a node in `from`, where that is the shorter one.
std::string shortest_path(const Box* from, const Assembler::Label& target, std::string absolute) {
  const Box* shared = common_ancestor(from, target.box);
  if (shared->parent == nullptr) return absolute;
  std::string relative;
  for (std::size_t level = shared->level; level <= from->level; ++level) relative += ".^";
  relative += steps(shared, target);
  return story::count_code_points(relative) < story::count_code_points(absolute) ? relative : absolute;
}

}  // namespace

void Assembler::locate(Location at) {
  if (at == at_) return;
  at_ = at;
  where_ = {at.file, context_.line(at)};
}

const Box& Assembler::open(const Box& parent, std::string_view name, std::uint8_t flags) {
  const Box& box = track({keep(name), flags}, parent, 1);
  add(parent, box.container);
  return box;
}

const Box& Assembler::open_aside(const Box& parent, std::string_view name, std::uint8_t flags) {
  const Box& box = track({.name = keep(name), .flags = flags, .where = where_}, parent, 2);
  parent.content->named.push_back(box.container);
  return box;
}

const Box& Assembler::track(const story::Container& container, const Box& parent, std::size_t json_levels) {
  const Box& box =
      boxes_.emplace_back(Box{tree_.arena.make(container), &contents_.emplace_back(), &parent,
                              parent.content->nodes.size(), parent.level + 1, parent.json_depth + json_levels});
  // What compiles must also load from its JSON under the same limits. A list in it takes two more levels.
  context_.check_nesting(box.json_depth + 2, at_, "in the compiled story, braces, choices and gathers in a row");
  return box;
}

void Assembler::add(const Box& box, Value value) { box.content->nodes.push_back({value, where_}); }

void Assembler::add(const Box& box, Value value, const Label& target) {
  uses_.push_back({&box, box.content->nodes.size(), &target});
  add(box, value);
}

void Assembler::land(const Box& box, Label& label) {
  label = {&box, box.content->nodes.size()};
  add(box, story::Command::Nop);
}

void Assembler::link() {
  for (const Use& use : uses_) {
    Value& node = use.box->content->nodes[use.index].value;
    std::string path = steps(&root(), *use.target).substr(1);
    // A value travels, so its path cannot be relative.
    if (auto* value = std::get_if<story::DivertTarget>(&node)) {
      value->path = keep(path);
      continue;
    }
    path = shortest_path(use.box, *use.target, std::move(path));
    if (auto* divert = std::get_if<story::Divert>(&node)) {
      divert->target = keep(path);
    } else if (auto* choice = std::get_if<story::ChoicePoint>(&node)) {
      choice->target = keep(path);
    } else {
      std::get<story::CountRead>(node).path = keep(path);
    }
  }
  for (const Box& box : boxes_) {
    const Content content = std::move(*box.content);
    box.container->content = tree_.arena.keep(content.nodes);
    box.container->named = tree_.arena.keep(content.named);
  }
}

}  // namespace troupe::compiler
