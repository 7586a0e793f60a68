#include "story_reader.hpp"

#include <cstddef>
#include <vector>

#include "story_model.hpp"

namespace saves::model {

Index::Index(const Node& story) { add(story, nowhere, true); }

void Index::add(const Node& node, Id after, bool alive) {
  alive = alive && !node.gone;
  entries_[node.id] = {&node, after, alive};
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    const bool last = node.kind == Kind::Menu || index + 1 == node.children.size();
    add(node.children[index], last ? after : node.children[index + 1].id, alive);
  }
}

Id Index::inside(Id id) const {
  const std::vector<Node>& children = (*this)[id].children;
  return children.empty() ? after(id) : children.front().id;
}

void Reader::gather(const Index& story) {
  offer.clear();
  const auto add_choices = [&](const Node& menu) {
    for (const Node& choice : menu.children) {
      if (!choice.gone && choice.guard != Guard::Fails) offer.push_back(choice.id);
    }
  };
  const Node& menu = story[at];
  // A thread is a chapter of one page.
  if (menu.target != nowhere) add_choices(story[menu.target].children.front().children.back());
  add_choices(menu);
}

const Node* Reader::read(const Index& story) {
  for (;;) {
    const Node& node = story[at];
    at = story.after(node.id);
    if (!story.has(node.id)) continue;
    switch (node.kind) {
    case Kind::Sequence: ++runs[node.id]; [[fallthrough]];
    case Kind::Line: said = node.id; return &node;
    case Kind::Divert: at = node.target; break;
    case Kind::Return:
      at = story.after(calls.back());
      calls.pop_back();
      break;
    case Kind::Menu:
      if (node.target == nowhere) {
        at = node.id;
        if (!calls.empty() && story[calls.back()].kind == Kind::Menu) {
          at = calls.back();
          calls.pop_back();
        }
        gather(story);
        return nullptr;
      }
      [[fallthrough]];
    case Kind::Tunnel:
      calls.push_back(node.id);
      at = node.target;
      break;
    default:
      if (node.guard != Guard::Fails) at = story.inside(node.id);
    }
  }
}

void Reader::choose(const Index& story, Id choice) {
  if (story[choice].once) used.insert(choice);
  at = story.inside(choice);
  offer.clear();
}

}  // namespace saves::model
