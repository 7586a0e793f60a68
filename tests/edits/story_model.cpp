#include "story_model.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include <boost/algorithm/string/join.hpp>
#include <fmt/core.h>

namespace saves::model {
namespace {

class InkWriter {
public:
  explicit InkWriter(const Node& story) {
    std::string knot;
    std::string scope;
    for_each_node(story, [&](const Node& node, const Node&) {
      if (node.kind != Kind::Chapter && node.kind != Kind::Heading) return;
      if (node.level == Level::Knot) scope = knot = node.name;
      if (node.level == Level::Stitch) scope = knot + '.' + node.name;
      paths_[node.id] = node.level == Level::Gather ? scope + '.' + node.name : scope;
    });
    ink_ = "VAR awake = true\nVAR cursed = false\n-> " + story.children.front().name + '\n';
    write_children(story, 0);
  }

  [[nodiscard]] const std::string& ink() const { return ink_; }

private:
  static std::string_view condition(Guard guard) { return guard == Guard::Holds ? "awake" : "cursed"; }

  void put(std::size_t depth, const std::string& line) { ink_ += std::string(2 * depth, ' ') + line + '\n'; }

  void write_children(const Node& parent, std::size_t depth) {
    for (const Node& node : parent.children) {
      if (!node.gone) write(node, depth);
    }
  }

  void write_header(const Node& node) {
    put(0, (node.level == Level::Knot ? "=== " : "= ") + node.name);
    if (!node.was.empty()) put(0, "#@was(" + node.was + ')');
  }

  void write_choice(const Node& choice, std::size_t depth) {
    std::string line = std::string(depth + 1, choice.once ? '*' : '+');
    if (!choice.name.empty()) line += " (" + choice.name + ')';
    if (choice.guard != Guard::None) line += fmt::format(" {{{}}}", condition(choice.guard));
    put(depth, line + " [" + choice.text + choice.tags + ']');
    write_children(choice, depth + 1);
  }

  /// `depth` is how many choices hold the node.
  void write(const Node& node, std::size_t depth) {
    switch (node.kind) {
    case Kind::Story:
    case Kind::Page: return write_children(node, depth);
    case Kind::Chapter: write_header(node); return write_children(node, depth);
    case Kind::Heading:
      if (node.level == Level::Gather) return put(depth, "- (" + node.name + ')');
      put(depth, "-> " + paths_.at(node.id));
      return write_header(node);
    case Kind::Line: return put(depth, node.text + node.tags);
    case Kind::Sequence: return put(depth, '{' + boost::join(node.items, "|") + '}');
    case Kind::Block:
      put(depth, fmt::format("{{{}:", condition(node.guard)));
      write_children(node, depth + 1);
      return put(depth, "}");
    case Kind::Tunnel: return put(depth, "-> " + paths_.at(node.target) + " ->");
    case Kind::Divert: return put(depth, "-> " + paths_.at(node.target));
    case Kind::Return: return put(depth, "->->");
    case Kind::Menu:
      if (node.target != nowhere) put(depth, "<- " + paths_.at(node.target));
      write_children(node, depth);
      return put(depth, std::string(depth + 1, '-'));
    case Kind::Choice: return write_choice(node, depth);
    }
  }

  std::map<Id, std::string> paths_;
  std::string ink_;
};

}  // namespace

std::string ink_of(const Node& story) { return InkWriter(story).ink(); }

}  // namespace saves::model
