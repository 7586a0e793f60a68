// An assertion is compiled in a story of its own, which declares the names that it may use, and its function is then
// moved to the real story. Compiled ink names variables and functions as the source does, so only the paths of labels
// differ between the two.

#include "check/assertions.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <fmt/format.h>

#include "compiler/compiler.hpp"
#include "core/story_data.hpp"

namespace troupe::checker {
namespace {

bool is_name_byte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return std::isalnum(code) != 0 || byte == '_' || byte == '.' || code >= 0x80;
}

std::string parameter_list(std::uint32_t count) {
  std::string list;
  for (std::uint32_t index = 0; index < count; ++index)
    list += fmt::format("{}troupe_{}", index > 0 ? ", " : "", index);
  return list;
}

class AssertionCompiler {
public:
  /// `tree` is to keep the function's nodes.
  AssertionCompiler(const story::Program& program, std::string_view expression, story::Tree& tree)
      : program_(program), expression_(expression), tree_(tree) {}

  const story::Container* compile(const std::string& name) {
    if (expression_.find_first_of("\r\n") != expression_.npos) refuse("it must be on one line");
    const std::string body = with_stand_ins();
    const std::string source = fmt::format("{}{}-> END\n=== function {}()\n~ return {}\n{}", declarations(), externals_,
                                           name, body, stand_ins_);
    try {
      const compiler::Compiled compiled = compiler::compile(source, "assertion", {});
      const auto& functions = compiled.tree.root.named;
      const story::Container& function = **std::ranges::find(functions, name, &story::Container::name);
      std::vector<story::Node> nodes;
      for (const story::Node& node : function.content) nodes.push_back(moved(node));
      return tree_.arena.make(story::Container{.name = tree_.arena.keep(name), .content = tree_.arena.keep(nodes)});
    } catch (const CompileError& error) {
      refuse(std::ranges::find(error.diagnostics(), Severity::Error, &Diagnostic::severity)->message);
    }
  }

private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Error(ErrorCode::InvalidArgument, fmt::format("in the assertion '{}': {}", expression_, problem));
  }

  [[nodiscard]] std::string declarations() const {
    std::string text;
    for (const story::ListDefinition& list : program_.tree.lists) {
      std::vector<std::string> items;
      for (const auto& [item, value] : list.items) items.push_back(fmt::format("{} = {}", item, value));
      text += fmt::format("LIST {} = {}\n", list.name, fmt::join(items, ", "));
    }
    for (const std::string& variable : program_.globals) {
      if (program_.lists.find_list(variable) == story::none) text += fmt::format("VAR {} = 0\n", variable);
    }
    return text;
  }

  /// The expression, with a knot of a made-up name for each knot, stitch or label.
  std::string with_stand_ins() {
    std::string body;
    bool quoted = false;
    for (std::string_view rest = expression_; !rest.empty();) {
      const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest, is_name_byte) - rest.begin());
      const std::string_view word = rest.substr(0, std::max<std::size_t>(length, 1));
      rest.remove_prefix(word.size());
      quoted ^= word == "\"";
      const std::size_t next = rest.find_first_not_of(" \t");
      body += quoted || length == 0 ? std::string(word) : stand_in(word, next != rest.npos && rest[next] == '(');
    }
    return body;
  }

  std::string stand_in(std::string_view name, bool called) {
    const story::ContainerId place = program_.find_target(name);
    const bool is_place = place != story::none && program_.layout.is_named(place) &&
                          program_.globals.find(name) == story::none && program_.lists.find_item(name) == story::none;
    if (!called) {
      if (!is_place) return std::string(name);
      const auto [known, added] =
          paths_.try_emplace(fmt::format("troupe_place_{}", place), program_.layout.path(place));
      if (added) stand_ins_ += fmt::format("=== {}\n-> END\n", known->first);
      return known->first;
    }
    if (!functions_.insert(name).second) return std::string(name);
    const auto external = std::ranges::find(program_.externals, name, &story::External::name);
    if (external != program_.externals.end()) {
      externals_ += fmt::format("EXTERNAL {}({})\n", name, parameter_list(external->arguments));
    } else if (is_place) {
      const std::string signature = fmt::format("{}({})", name, parameter_list(program_.parameter_count(place)));
      if (story::is_standard_knot(name)) {
        externals_ += fmt::format("EXTERNAL {}\n", signature);
      } else {
        stand_ins_ += fmt::format("=== function {}\n~ return 0\n", signature);
      }
    }
    return std::string(name);
  }

  /// The node, with its text in the arena and its path one of the real story's.
  story::Node moved(const story::Node& node) {
    story::Node copy{node.value, {}};
    const auto keep = [&](std::string_view& text) { text = tree_.arena.keep(text); };
    const auto follow = [&](std::string_view& path) {
      const auto found = paths_.find(std::string(path));
      path = tree_.arena.keep(found != paths_.end() ? found->second : path);
    };
    if (auto* text = std::get_if<story::Text>(&copy.value)) keep(text->text);
    if (auto* variable = std::get_if<story::VariableRead>(&copy.value)) keep(variable->name);
    if (auto* call = std::get_if<story::Divert>(&copy.value)) keep(call->target);
    if (auto* count = std::get_if<story::CountRead>(&copy.value)) follow(count->path);
    if (auto* target = std::get_if<story::DivertTarget>(&copy.value)) follow(target->path);
    if (auto* list = std::get_if<const story::ListLiteral*>(&copy.value))
      *list = &tree_.list_literals.emplace_back(**list);
    if (std::holds_alternative<const story::Container*>(copy.value))
      refuse("its strings cannot have conditions or sequences; put those in a function of the story's");
    return copy;
  }

  const story::Program& program_;
  std::string_view expression_;
  story::Tree& tree_;
  std::string externals_;
  std::string stand_ins_;
  std::set<std::string_view> functions_;
  std::map<std::string, std::string> paths_;  // By the name of the stand-in.
};

}  // namespace

std::string assertion_function(std::size_t index) { return fmt::format("troupe_assertion_{}", index); }

Story with_assertions(const Story& story, std::span<const std::string> assertions) {
  if (assertions.empty()) return story;
  const detail::StoryData& data = detail::StoryAccess::data(story);
  const story::Tree& tree = data.script.program.tree;
  story::Tree shared{.root = tree.root, .lists = tree.lists, .directives = tree.directives, .files = tree.files};
  std::vector<const story::Container*> named(tree.root.named.begin(), tree.root.named.end());
  for (std::size_t index = 0; index < assertions.size(); ++index)
    named.push_back(
        AssertionCompiler(data.script.program, assertions[index], shared).compile(assertion_function(index)));
  shared.root.named = shared.arena.keep(named);
  return detail::StoryAccess::make(std::make_shared<detail::StoryData>(std::move(shared), story.warnings()));
}

}  // namespace troupe::checker
