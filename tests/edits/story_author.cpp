#include "story_author.hpp"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "story_model.hpp"

namespace saves::model {

std::string Author::id_tag() { return fmt::format(" #{}:t{}", dice_.one_in(2) ? "line" : "id", ++last_id_); }

Node Author::line() {
  Node line = node(Kind::Line);
  line.text = prose_.line();
  line.identified = dice_.one_in(8);
  if (line.identified) line.tags = id_tag();
  return line;
}

Node Author::pinned_line(const std::string& text) {
  Node line = node(Kind::Line);
  line.text = text;
  line.pinned = true;
  return line;
}

Node Author::tunnel() {
  Node call = node(Kind::Tunnel);
  call.target = dice_.among(tunnels_);
  return call;
}

Node Author::divert(Id target) {
  Node divert = node(Kind::Divert);
  divert.target = target;
  return divert;
}

Node Author::heading() {
  Node heading = node(Kind::Heading);
  heading.name = prose_.name();
  heading.level = static_cast<Level>(dice_.below(3));
  return heading;
}

void Author::add_statements(Node& parent, std::size_t count) {
  for (; count > 0; --count) {
    const std::size_t roll = dice_.below(10);
    if (roll < 2 && twins_ && !tunnels_.empty()) {
      Node call = tunnel();
      parent.children.push_back(call);
      call.id = ++last_id_;
      if (dice_.one_in(3)) parent.children.push_back(call);
    } else if (roll == 2) {
      Node sequence = node(Kind::Sequence);
      sequence.items = {prose_.line(), prose_.line(), prose_.line()};
      parent.children.push_back(sequence);
    } else if (roll == 3 && parent.kind != Kind::Block) {
      Node block = node(Kind::Block);
      block.guard = dice_.one_in(4) ? Guard::Fails : Guard::Holds;
      block.children.push_back(pinned_line(prose_.line()));
      add_statements(block, dice_.below(2));
      parent.children.push_back(block);
    } else {
      parent.children.push_back(line());
    }
  }
}

Node Author::choice(const std::string& text, bool once) {
  Node choice = node(Kind::Choice);
  choice.text = text;
  choice.once = once;
  const std::size_t naming = dice_.below(8);
  if (naming == 0) choice.name = prose_.name();
  if (naming == 1) choice.tags = id_tag();
  choice.identified = naming < 2;
  if (twins_ && dice_.one_in(3)) {
    choice.children.push_back(node(Kind::Line));
    choice.children.back().text = prose_.stock_line();
    choice.children.back().twin = true;
  }
  add_statements(choice, dice_.below(3));
  return choice;
}

Node Author::choice() { return choice(dice_.one_in(3) ? prose_.topic() : prose_.action(), !dice_.one_in(5)); }

/// Every menu ends with a choice that is always on offer, so that no flow runs out of content.
Node Author::last_choice(const std::string& text) {
  Node last = choice(text, false);
  last.pinned = true;
  return last;
}

/// Every page starts with a line of its own, so that no other run of statements reads the same as a page.
Node Author::opening() {
  Node page = node(Kind::Page);
  page.children.push_back(pinned_line(prose_.line()));
  add_statements(page, dice_.below(3));
  return page;
}

Node Author::next_page() {
  Node page = opening();
  page.twin = true;
  if (page.children.size() > 1) page.children.push_back(pinned_line(prose_.line()));
  Node next = node(Kind::Choice);
  next.text = "Next";
  next.twin = next.pinned = true;
  page.children.push_back(node(Kind::Menu));
  page.children.back().children = {next};
  return page;
}

Node Author::question_page() {
  Node page = opening();
  page.children.push_back(pinned_line(prose_.question()));
  Node menu = node(Kind::Menu);
  menu.children = {choice("Yes", true), last_choice("No")};
  menu.children.front().children.push_back(pinned_line(prose_.line()));
  for (Node& answer : menu.children) answer.twin = true;
  page.children.push_back(menu);
  return page;
}

/// A conversation that comes back to its choices until the player leaves.
Node Author::topics_page() {
  Node page = opening();
  Node top = heading();
  top.pinned = true;
  page.children.push_back(top);
  page.children.push_back(pinned_line(prose_.line()));
  Node menu = node(Kind::Menu);
  for (std::size_t count = 2 + dice_.below(3); count > 0; --count) {
    menu.children.push_back(choice(prose_.topic(), true));
    menu.children.back().children.push_back(divert(top.id));
  }
  menu.children.push_back(last_choice("Leave"));
  menu.children.back().twin = true;
  page.children.push_back(menu);
  return page;
}

Node Author::actions_page() {
  Node page = opening();
  Node menu = node(Kind::Menu);
  for (std::size_t count = 1 + dice_.below(3); count > 0; --count) {
    Node action = choice();
    if (dice_.one_in(6)) action.guard = dice_.one_in(3) ? Guard::Fails : Guard::Holds;
    if (!nested_ && dice_.one_in(4)) {
      nested_ = true;
      action.children.push_back(dice_.one_in(2) ? question_page() : actions_page());
      nested_ = false;
    }
    menu.children.push_back(action);
  }
  menu.children.push_back(last_choice(prose_.action()));
  page.children.push_back(menu);
  return page;
}

Node Author::page() {
  switch (dice_.below(twins_ ? 6 : 4)) {
  case 0: return topics_page();
  case 1: return actions_page();
  case 2:
  case 3: return question_page();
  default: return next_page();
  }
}

Node Author::chapter(std::vector<Node> pages) {
  Node chapter = node(Kind::Chapter);
  chapter.name = prose_.name();
  chapter.children = std::move(pages);
  chapter.children.push_back(node(Kind::Return));
  return chapter;
}

Node Author::hub(const std::vector<Node>& chapters) {
  Node menu = node(Kind::Menu);
  for (const Node& chapter : chapters) {
    Node enter = node(Kind::Choice);
    enter.text = prose_.action();
    enter.pinned = true;
    enter.children = {node(Kind::Tunnel), line()};
    enter.children.front().target = chapter.id;
    enter.children.front().pinned = true;
    menu.children.push_back(enter);
  }
  Node page = node(Kind::Page);
  page.children = {pinned_line(prose_.line()), menu};
  Node hub = chapter({page});
  hub.children.back() = divert(hub.id);
  return hub;
}

Node Author::story() {
  // Those that are called come first, while there is nothing for them to call.
  const Node thread = chapter({actions_page()});
  const std::vector<Node> tunnels{chapter({opening()}), chapter({question_page()})};
  for (const Node& tunnel : tunnels) tunnels_.push_back(tunnel.id);

  std::vector<Node> chapters;
  for (std::size_t count = 2 + dice_.below(2); count > 0; --count) {
    std::vector<Node> pages(2 + dice_.below(4));
    for (Node& each : pages) {
      each = page();
      if (dice_.one_in(7)) each.children.back().target = thread.id;
      if (&each != pages.data() && dice_.one_in(3)) each.children.insert(each.children.begin(), heading());
    }
    chapters.push_back(chapter(pages));
  }

  Node story = node(Kind::Story);
  story.children = {hub(chapters), thread, tunnels.front(), tunnels.back()};
  for (Node& fixed : story.children) fixed.pinned = true;
  story.children.insert(story.children.begin() + 1, chapters.begin(), chapters.end());
  twins_ = false;
  return story;
}

}  // namespace saves::model
