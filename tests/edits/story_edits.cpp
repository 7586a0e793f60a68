#include "story_edits.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "prose.hpp"
#include "story_author.hpp"
#include "story_model.hpp"

namespace saves::model {
namespace {

bool has_words(const Node& node) { return node.kind == Kind::Line || node.kind == Kind::Choice; }
bool is_own_line(const Node& node) {
  return node.kind == Kind::Line && !node.twin && !node.gone && node.wording != Wording::Rewritten;
}
bool can_be(Shape shape, const Node& parent) { return parent.shape == Shape::Kept || parent.shape == shape; }
std::size_t index_in(const Node& parent, const Node& node) {
  return static_cast<std::size_t>(&node - parent.children.data());
}

/// How many calls to a tunnel a node holds, deleted ones too.
std::size_t calls_in(const Node& parent, Id tunnel) {
  std::size_t count = 0;
  for (const Node& node : parent.children)
    count += node.kind == Kind::Tunnel && node.target == tunnel ? 1 : calls_in(node, tunnel);
  return count;
}

bool holds_thread(const Node& page) { return page.children.back().target != nowhere; }

/// Each edit is offered a node and its parent, and says whether it could be made there.
class Editor {
public:
  Editor(Node& story, Author& author, Dice& dice) : story_(story), author_(author), dice_(dice) {}

  void edit() {
    static constexpr std::array edits{
        &Editor::insert_line,  &Editor::insert_call,   &Editor::insert_choice, &Editor::insert_page,
        &Editor::delete_line,  &Editor::delete_call,   &Editor::delete_choice, &Editor::delete_page,
        &Editor::misspell,     &Editor::reword,        &Editor::rewrite,       &Editor::rewrite_named_choice,
        &Editor::swap_lines,   &Editor::swap_choices,  &Editor::swap_chapters, &Editor::tag,
        &Editor::split,        &Editor::merge,         &Editor::rename,        &Editor::change_level,
        &Editor::guard_choice, &Editor::grow_sequence,
    };
    std::vector<std::pair<Node*, Node*>> spots;
    for_each_node(story_, [&](Node& node, Node& parent) { spots.emplace_back(&node, &parent); });
    const auto make = dice_.among(edits);
    for (; !spots.empty(); spots.pop_back()) {
      std::swap(spots[dice_.below(spots.size())], spots.back());
      if ((this->*make)(*spots.back().first, *spots.back().second)) return;
    }
  }

private:
  static bool insert(Node& parent, std::size_t index, const Node& node) {
    parent.shape = Shape::Grown;
    parent.children.insert(parent.children.begin() + static_cast<std::ptrdiff_t>(index), node);
    return true;
  }

  bool insert_line(Node& node, Node& parent) {
    if ((node.kind != Kind::Line && node.kind != Kind::Tunnel) || !can_be(Shape::Grown, parent)) return false;
    return insert(parent, index_in(parent, node) + dice_.below(2), author_.line());
  }

  bool insert_call(Node& node, Node& /*parent*/) {
    if (node.kind != Kind::Chapter || node.pinned) return false;
    Node& page = node.children[dice_.below(node.children.size() - 1)];
    const Node call = author_.tunnel();
    if (!can_be(Shape::Grown, page) || calls_in(page, call.target) > 0 || lost_calls_.contains(call.target))
      return false;
    added_calls_.insert(call.target);
    return insert(page, page.children.size() - 1, call);
  }

  bool insert_choice(Node& node, Node& parent) {
    if (node.kind != Kind::Choice || !can_be(Shape::Grown, parent)) return false;
    return insert(parent, index_in(parent, node), author_.choice());
  }

  bool insert_page(Node& node, Node& parent) {
    if (parent.kind != Kind::Chapter || parent.pinned || !can_be(Shape::Grown, parent)) return false;
    return insert(parent, index_in(parent, node), author_.page());
  }

  bool erase(Node& node, Node& parent) {
    if (node.pinned || !can_be(Shape::Cut, parent)) return false;
    std::set<Id> calls;
    const auto note_call = [&](const Node& each, const Node&) {
      if (each.kind == Kind::Tunnel) calls.insert(each.target);
    };
    note_call(node, parent);
    for_each_node(node, note_call);
    if (std::ranges::any_of(calls, [&](Id tunnel) { return added_calls_.contains(tunnel); })) return false;
    lost_calls_.merge(calls);
    parent.shape = Shape::Cut;
    node.gone = true;
    return true;
  }

  bool delete_line(Node& node, Node& parent) { return node.kind == Kind::Line && erase(node, parent); }
  bool delete_choice(Node& node, Node& parent) { return node.kind == Kind::Choice && erase(node, parent); }

  bool delete_call(Node& node, Node& parent) {
    return node.kind == Kind::Tunnel && calls_in(parent, node.target) == 1 && erase(node, parent);
  }

  bool delete_page(Node& node, Node& parent) {
    if (node.kind != Kind::Page || parent.pinned || holds_thread(node)) return false;
    if (node.twin && &*std::ranges::find_if(parent.children, &Node::twin) != &node) return false;
    return erase(node, parent);
  }

  /// Changes a line, or a choice and often the first line of its body.
  bool touch(Node& node, std::string (Prose::*change)(std::string)) {
    if (!has_words(node) || node.wording != Wording::Kept) return false;
    node.text = (author_.prose().*change)(node.text);
    node.wording = Wording::Touched;
    if (!node.children.empty() && dice_.one_in(2)) touch(node.children.front(), change);
    return true;
  }

  bool misspell(Node& node, Node& /*parent*/) { return touch(node, &Prose::with_typo); }
  bool reword(Node& node, Node& /*parent*/) { return touch(node, &Prose::reworded); }

  bool rewrite(Node& node, Node& parent) {
    if (!has_words(node) || node.wording != Wording::Kept) return false;
    if (!node.identified) {
      if (node.pinned || node.twin || !can_be(Shape::Rewritten, parent)) return false;
      if (node.kind == Kind::Choice && std::ranges::none_of(node.children, is_own_line)) return false;
      parent.shape = Shape::Rewritten;
    }
    std::vector<std::string>& nearby = words_under_[parent.id];
    for (const Node& sibling : parent.children) nearby.push_back(sibling.text);
    do {
      node.text = node.kind == Kind::Line ? author_.prose().line() : author_.prose().action();
    } while (std::ranges::any_of(nearby, [&](const std::string& text) { return shared_words(text, node.text) > 1; }));
    node.wording = Wording::Rewritten;
    if (node.kind == Kind::Choice && !node.identified) {
      for (Node& line : node.children) line.pinned = true;
    }
    return true;
  }

  bool rewrite_named_choice(Node& node, Node& parent) {
    if (node.kind != Kind::Choice || !node.identified || !rewrite(node, parent)) return false;
    for (Node& line : node.children) rewrite(line, node);
    return true;
  }

  bool swap_with_next(Node& node, Node& parent, const auto& movable) {
    const std::size_t next = index_in(parent, node) + 1;
    if (next == parent.children.size() || !can_be(Shape::Reordered, parent)) return false;
    if (!movable(node) || !movable(parent.children[next])) return false;
    parent.shape = Shape::Reordered;
    std::swap(node, parent.children[next]);
    return true;
  }

  bool swap_lines(Node& node, Node& parent) {
    return swap_with_next(node, parent, [](const Node& each) { return is_own_line(each) && !each.pinned; });
  }

  bool swap_choices(Node& node, Node& parent) {
    return swap_with_next(node, parent, [](const Node& each) { return each.kind == Kind::Choice; });
  }

  bool swap_chapters(Node& node, Node& parent) {
    return index_in(parent, node) > 0 &&
           swap_with_next(node, parent, [](const Node& each) { return each.kind == Kind::Chapter; });
  }

  /// Tags a node and its siblings, as a tool for voice or translation does.
  bool tag(Node& node, Node& parent) {
    if (!has_words(node)) return false;
    for (Node& each : parent.children) {
      if (has_words(each)) each.tags += each.tags.empty() && dice_.one_in(2) ? author_.id_tag() : " #mood:grim";
    }
    return true;
  }

  bool split(Node& node, Node& parent) {
    if (node.kind != Kind::Page || parent.kind != Kind::Chapter) return false;
    const auto spot = static_cast<std::ptrdiff_t>(dice_.below(node.children.size()));
    node.children.insert(node.children.begin() + spot, author_.heading());
    return true;
  }

  bool merge(Node& node, Node& /*parent*/) {
    if (node.kind != Kind::Heading || node.pinned) return false;
    node.gone = true;
    return true;
  }

  bool rename(Node& node, Node& /*parent*/) {
    if ((node.kind != Kind::Chapter && node.kind != Kind::Heading) || node.wording != Wording::Kept) return false;
    if (dice_.one_in(2)) node.was = node.name;
    node.name = author_.prose().name();
    node.wording = Wording::Touched;
    return true;
  }

  bool change_level(Node& node, Node& /*parent*/) {
    if (node.kind != Kind::Heading) return false;
    node.level = node.level == Level::Gather ? Level::Stitch : Level::Gather;
    return true;
  }

  bool guard_choice(Node& node, Node& /*parent*/) {
    if (node.kind != Kind::Choice || node.pinned) return false;
    node.guard = node.guard == Guard::Fails || dice_.one_in(2) ? Guard::Holds : Guard::Fails;
    return true;
  }

  bool grow_sequence(Node& node, Node& /*parent*/) {
    if (node.kind != Kind::Sequence || node.wording != Wording::Kept) return false;
    const auto spot = static_cast<std::ptrdiff_t>(dice_.below(node.items.size() + 1));
    node.items.insert(node.items.begin() + spot, author_.prose().line());
    node.wording = Wording::Touched;
    return true;
  }

  Node& story_;
  Author& author_;
  Dice& dice_;
  std::set<Id> added_calls_;  ///< By the tunnel that they call.
  std::set<Id> lost_calls_;
  std::map<Id, std::vector<std::string>>
      words_under_;  ///< All that a node's children have said, where one was rewritten.
};

}  // namespace

Node edited(Node story, std::size_t count, Author& author, Dice& dice) {
  Editor editor(story, author, dice);
  for (; count > 0; --count) editor.edit();
  return story;
}

}  // namespace saves::model
