#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "prose.hpp"
#include "story_model.hpp"

namespace saves::model {

/// Draws a story that is full of twins, and then new material for edits of it.
class Author {
public:
  explicit Author(Dice& dice) : dice_(dice), prose_(dice) {}

  /// A hub, the chapters that it calls, and the tunnels and the thread that those call. Call it once. What is drawn
  /// afterwards has no stock lines, `[Next]` choices or calls, which could pass for others that were deleted.
  Node story();

  Node line();
  Node tunnel();
  Node choice();
  Node page();
  Node heading();
  std::string id_tag();

  Prose& prose() { return prose_; }

private:
  Node node(Kind kind) { return {.kind = kind, .id = ++last_id_}; }
  Node pinned_line(const std::string& text);
  Node divert(Id target);
  Node choice(const std::string& text, bool once);
  Node last_choice(const std::string& text);
  void add_statements(Node& parent, std::size_t count);

  Node opening();
  Node next_page();
  Node question_page();
  Node topics_page();
  Node actions_page();
  Node chapter(std::vector<Node> pages);
  Node hub(const std::vector<Node>& chapters);

  Dice& dice_;
  Prose prose_;
  Id last_id_ = nowhere;
  std::vector<Id> tunnels_;
  bool twins_ = true;
  bool nested_ = false;
};

}  // namespace saves::model
