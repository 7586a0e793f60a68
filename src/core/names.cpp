#include "core/names.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <troupe/error.hpp>

#include "compiler/suggestion.hpp"

namespace troupe::detail {
namespace {

std::vector<std::string> item_names(const story::ListTable& lists) {
  std::vector<std::string> names;
  for (story::ListId id = 0; id < lists.list_count(); ++id) {
    for (std::uint32_t index = 0; index < lists.list(id).size; ++index)
      names.push_back(lists.full_name(lists.list(id).first + index));
  }
  return names;
}

}  // namespace

void throw_unknown(std::string_view what, std::string_view name, const std::vector<std::string>& known) {
  compiler::Suggestion suggestion(name);
  for (const std::string_view candidate : known) {
    suggestion.consider(candidate);
    const std::size_t last_part = candidate.rfind('.') + 1;
    if (last_part != 0) suggestion.consider(candidate.substr(last_part), candidate.substr(0, last_part));
  }
  const std::string cure =
      suggestion.best().empty() ? "check its spelling" : "did you mean '" + suggestion.best() + "'?";
  throw Error(ErrorCode::UnknownName, fmt::format("the story has no {} named '{}'; {}", what, name, cure));
}

std::vector<std::string> knot_names(const story::Program& program) {
  std::vector<std::string> names;
  for (story::ContainerId id = 1; id < program.layout.size(); ++id) {
    if (program.layout[id].scope == id && program.layout.is_named(id)) names.push_back(program.layout.path(id));
  }
  return names;
}

story::ContainerId find_knot(const story::Program& program, std::string_view name) {
  const story::ContainerId id = program.find_target(name);
  if (id == story::none) throw_unknown("knot, stitch or function", name, knot_names(program));
  return id;
}

std::uint32_t find_variable(const story::Program& program, std::string_view name) {
  const std::uint32_t global = program.globals.find(name);
  if (global == story::none) throw_unknown("variable", name, {program.globals.begin(), program.globals.end()});
  return global;
}

story::ItemId find_list_item(const story::Program& program, std::string_view name,
                             std::span<const story::ListId> preferred) {
  const story::ListTable& lists = program.lists;
  const story::ItemId last_declared = lists.find_item(name);
  if (last_declared == story::none) throw_unknown("list item", name, item_names(lists));
  if (name.find('.') != std::string_view::npos) return last_declared;

  std::vector<std::string> meanings;
  const auto look_in = [&](story::ListId list) {
    std::string full_name = fmt::format("{}.{}", lists.list(list).name, name);
    if (lists.find_item(full_name) != story::none) meanings.push_back(std::move(full_name));
  };
  std::ranges::for_each(preferred, look_in);
  const bool among_preferred = !meanings.empty();
  for (story::ListId list = 0; !among_preferred && list < lists.list_count(); ++list) look_in(list);
  if (meanings.size() == 1) return lists.find_item(meanings.front());
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("several lists have an item '{}'; write '{}'", name, fmt::join(meanings, "' or '")));
}

}  // namespace troupe::detail
