#include "story/code_hashes.hpp"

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

template <class T>
std::uint64_t hash_of(const T& node) {
  if constexpr (std::same_as<T, Command> || std::same_as<T, Operator>) {
    return hash_bytes(spelling(node));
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
  } else if constexpr (std::same_as<T, ListLiteral>) {
    return hash_items(node.items);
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

void CodeHashes::Code::add(const Node& node) {
  hash = mix(mix(hash, node.value.index()), std::visit([](const auto& value) { return hash_of(value); }, node.value));
  const auto* divert = std::get_if<Divert>(&node.value);
  calls |= divert != nullptr && (divert->kind == Divert::Kind::Function || divert->kind == Divert::Kind::External);
}

void CodeHashes::Code::add(const Code& more) {
  hash = mix(hash, more.hash);
  calls |= more.calls;
}

CodeHashes::CodeHashes(const Program& program) : layout_(program.layout), containers_(layout_.size()) {
  for (ContainerId id = layout_.size(); id-- > 0;) {
    const Layout::Entry& entry = layout_[id];
    Code& code = containers_[id];
    for (const Node& node : entry.container->content) code.add(node);
    if (entry.scope != id) containers_[entry.parent].add(code);
    if (program.containers[id].called) functions_ += mix(code.hash, hash_bytes(entry.container->name));
    story_ = mix(mix(story_, code.hash), mix(hash_bytes(entry.container->name), hash_bytes(entry.container->label)));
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
    code.add(layout_[at.container].container->content[at.index]);
    if (const ContainerId inner = layout_.container_at(at); inner != none) code.add(containers_[inner]);
  }
  return whole(code);
}

}  // namespace troupe::story
