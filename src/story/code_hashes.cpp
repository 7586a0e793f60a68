#include "story/code_hashes.hpp"

#include <array>
#include <bit>
#include <concepts>

#include "story/hash.hpp"

namespace troupe::story {
namespace {

std::uint64_t hash_items(const ListItems& items) {
  std::uint64_t hash = 0;
  for (const auto& [name, value] : items) hash = mix(mix(hash, hash_bytes(name)), static_cast<std::uint32_t>(value));
  return hash;
}

/// Commands and operators are half of a story's nodes.
template <class Word>
std::uint64_t hash_word(Word word) {
  static const auto hashes = [] {
    std::array<std::uint64_t, word_count<Word>> all{};
    for (std::size_t index = 0; index < all.size(); ++index)
      all[index] = hash_bytes(spelling(static_cast<Word>(index)));
    return all;
  }();
  return hashes[static_cast<std::size_t>(word)];
}

template <class T>
std::uint64_t hash_of(const T& node) {
  if constexpr (std::same_as<T, Command> || std::same_as<T, Operator>) {
    return hash_word(node);
  } else if constexpr (std::same_as<T, float>) {
    return std::bit_cast<std::uint32_t>(node);
  } else if constexpr (std::integral<T>) {
    return static_cast<std::uint32_t>(node);
  } else if constexpr (std::same_as<T, Divert>) {
    const unsigned how = static_cast<unsigned>(node.kind) << 2 | (node.through_variable ? 2U : 0U) | node.conditional;
    return mix(hash_bytes(node.target), how);
  } else if constexpr (std::same_as<T, ChoicePoint>) {
    return mix(hash_bytes(node.target), node.flags);
  } else if constexpr (std::same_as<T, Assignment>) {
    return mix(hash_bytes(node.name), (node.global ? 2U : 0U) | node.reassign);
  } else if constexpr (std::same_as<T, const ListLiteral*>) {
    return hash_items(node->items);
  } else if constexpr (requires { node.text; }) {
    return hash_bytes(node.text);
  } else if constexpr (requires { node.path; }) {
    return hash_bytes(node.path);
  } else if constexpr (requires { node.name; }) {
    return hash_bytes(node.name);
  } else {
    return 0;  // A container is hashed by itself.
  }
}

}  // namespace

void CodeHashes::add(const Node& node, Code& code) const {
  const auto* text = std::get_if<Text>(&node.value);
  const std::uint64_t own = text != nullptr && text->text.size() >= long_text
                                ? hash_once(text->text)
                                : std::visit([](const auto& value) { return hash_of(value); }, node.value);
  code.hash = mix(mix(code.hash, node.value.index()), own);
  const auto* divert = std::get_if<Divert>(&node.value);
  code.calls |= divert != nullptr && (divert->kind == Divert::Kind::Function || divert->kind == Divert::Kind::External);
}

std::uint64_t CodeHashes::hash_once(std::string_view text) const {
  const auto [known, added] = long_texts_.try_emplace(text.data());
  if (added) known->second = hash_bytes(text);
  return known->second;
}

void CodeHashes::Code::add(const Code& more) {
  hash = mix(hash, more.hash);
  calls |= more.calls;
}

CodeHashes::CodeHashes(const Program& program) : layout_(program.layout), containers_(layout_.size()) {
  const auto hash_name = [unnamed = hash_bytes("")](std::string_view name) {
    return name.empty() ? unnamed : hash_bytes(name);
  };
  for (ContainerId id = layout_.size(); id-- > 0;) {
    const Layout::Entry& entry = layout_[id];
    Code& code = containers_[id];
    for (const Node& node : entry.container->content) add(node, code);
    if (entry.scope != id) containers_[entry.parent].add(code);
    if (program.containers[id].called) functions_ += mix(code.hash, hash_bytes(entry.container->name));
    story_ = mix(mix(story_, code.hash), mix(hash_name(entry.container->name), hash_name(entry.container->label)));
  }
  for (const ListDefinition& list : program.tree.lists)
    story_ = mix(mix(story_, hash_bytes(list.name)), hash_items(list.items));
  for (const auto* group : {&program.tree.directives.variables, &program.tree.directives.knots}) {
    for (const Annotation& annotation : *group) {
      story_ = mix(mix(story_, hash_bytes(annotation.name)), hash_bytes(annotation.module));
      for (const std::string& former : annotation.former) story_ = mix(story_, hash_bytes(former));
    }
  }
}

std::uint64_t CodeHashes::whole(const Code& code) const { return code.calls ? mix(code.hash, functions_) : code.hash; }

std::uint64_t CodeHashes::scope(ContainerId id) const { return whole(containers_[id]); }

std::uint64_t CodeHashes::nodes(Spot first, std::uint32_t last) const {
  Code code;
  for (Spot at = first; at.index < last; ++at.index) {
    add(layout_[at.container].container->content[at.index], code);
    if (const ContainerId inner = layout_.container_at(at); inner != none) code.add(containers_[inner]);
  }
  return whole(code);
}

}  // namespace troupe::story
