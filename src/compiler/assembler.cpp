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
  path += box->container->name.empty() ? std::to_string(box->index) : box->container->name;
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

const Box& Assembler::open(const Box& parent, std::string name, std::uint8_t flags) {
  auto container = std::make_unique<story::Container>(story::Container{std::move(name), flags});
  const Box& box = track(*container, parent, 1);
  add(parent, std::move(container));
  return box;
}

const Box& Assembler::open_aside(const Box& parent, std::string name, std::uint8_t flags) {
  auto& named = parent.container->named;
  return track(*named.emplace_back(std::make_unique<story::Container>(story::Container{std::move(name), flags})),
               parent, 2);
}

const Box& Assembler::track(story::Container& container, const Box& parent, std::size_t json_levels) {
  const Box& box = boxes_.emplace_back(
      Box{&container, &parent, parent.container->content.size(), parent.level + 1, parent.json_depth + json_levels});
  // What compiles must also load from its JSON under the same limits. A list in it takes two more levels.
  context_.check_nesting(box.json_depth + 2, at_, "in the compiled story, braces, choices and gathers in a row");
  return box;
}

void Assembler::add(const Box& box, Value value) { box.container->content.push_back({std::move(value), where_}); }

void Assembler::add(const Box& box, Value value, const Label& target) {
  uses_.push_back({&box, box.container->content.size(), &target});
  add(box, std::move(value));
}

void Assembler::land(const Box& box, Label& label) {
  label = {&box, box.container->content.size()};
  add(box, story::Command::Nop);
}

void Assembler::link() {
  for (const Use& use : uses_) {
    Value& node = use.box->container->content[use.index].value;
    std::string path = steps(&root(), *use.target).substr(1);
    // A value travels, so its path cannot be relative.
    if (auto* value = std::get_if<story::DivertTarget>(&node)) {
      value->path = std::move(path);
      continue;
    }
    path = shortest_path(use.box, *use.target, std::move(path));
    if (auto* divert = std::get_if<story::Divert>(&node)) {
      divert->target = std::move(path);
    } else if (auto* choice = std::get_if<story::ChoicePoint>(&node)) {
      choice->target = std::move(path);
    } else {
      std::get<story::CountRead>(node).path = std::move(path);
    }
  }
}

}  // namespace troupe::compiler
