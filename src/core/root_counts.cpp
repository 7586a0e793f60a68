#include "core/root_counts.hpp"

#include <algorithm>
#include <utility>

#include "core/insist.hpp"

namespace troupe::detail {

RootCounts::Node& RootCounts::named(Token token) {
  auto found = nodes_.find(token);
  // A new resource mostly holds older ones, and so supports them from the start.
  if (found == nodes_.end()) insist([&] { found = nodes_.try_emplace(token, Node{.rank = --lowest_rank_}).first; });
  if (found->second.candidate) spare(token);
  return found->second;
}

void RootCounts::note_if_unheld(Token token, const Node& node) {
  if (node.roots == 0) insist([&] { unheld_.insert(token); });
}

void RootCounts::apply(RootChange&& change) {
  for (const auto& [token, count] : change.gained) {
    named(token).roots += count;
    unheld_.erase(token);
  }
  for (RootChange::Links& links : change.links) relink(links);
  for (const auto& [token, count] : change.lost) {
    Node& node = nodes_.at(token);
    node.roots -= count;
    note_if_unheld(token, node);
  }
}

void RootCounts::relink(RootChange::Links& links) {
  const bool known = nodes_.contains(links.holder);
  Node& holder = named(links.holder);
  if (!known) note_if_unheld(links.holder, holder);
  const std::int64_t rank = holder.rank;
  const std::vector<Token> before = std::exchange(holder.held, {});
  for (const Token& token : links.held) {
    if (std::ranges::binary_search(before, token)) continue;
    Node& node = named(token);
    ++node.holders;
    if (rank < node.rank) ++node.supports;
    if (node.supports == 0) note_if_unheld(token, node);
  }
  for (const Token& token : before) {
    if (std::ranges::binary_search(links.held, token)) continue;
    Node& node = named(token);
    --node.holders;
    if (rank < node.rank) --node.supports;
    note_if_unheld(token, node);
  }
  nodes_.at(links.holder).held = std::move(links.held);
}

void RootCounts::spare(Token token) {
  boost::container::small_vector<Token, 8> spared{token};
  while (!spared.empty()) {
    const auto found = nodes_.find(spared.back());
    spared.pop_back();
    if (found == nodes_.end() || !std::exchange(found->second.candidate, false)) continue;
    // With the highest rank it supports nothing yet, and each holder that is no candidate supports it.
    Node& node = found->second;
    node.rank = ++highest_rank_;
    node.supports = node.holders - node.candidate_holders;
    if (node.supports == 0) note_if_unheld(found->first, node);
    for (const Token& held : node.held) {
      --nodes_.at(held).candidate_holders;
      insist([&] { spared.push_back(held); });
    }
  }
}

void RootCounts::add_if_unsupported(Token token, Node& node) {
  ++examined_;
  if (node.roots > 0 || node.supports > 0 || std::exchange(node.candidate, true)) return;
  insist([&] { candidates_.push_back(token); });
}

bool RootCounts::begin_snapshot() {
  for (const Token& token : std::exchange(unheld_, {})) add_if_unsupported(token, nodes_.at(token));
  // NOLINTNEXTLINE(modernize-loop-convert): the candidates grow meanwhile.
  for (std::size_t next = 0; next < candidates_.size(); ++next) {
    const Node& holder = nodes_.at(candidates_[next]);
    for (const Token& token : holder.held) {
      Node& node = nodes_.at(token);
      ++node.candidate_holders;
      if (holder.rank < node.rank) --node.supports;
      add_if_unsupported(token, node);
    }
  }
  for (const Token& token : candidates_) {
    const Node& node = nodes_.at(token);
    if (node.holders > node.candidate_holders) spare(token);
  }
  return std::ranges::any_of(candidates_, [&](Token token) { return nodes_.at(token).candidate; });
}

std::vector<Token> RootCounts::end_snapshot() {
  std::vector<Token> unreachable = std::exchange(candidates_, {});
  std::erase_if(unreachable, [&](Token token) { return !nodes_.at(token).candidate; });
  for (const Token& token : unreachable) {
    const auto found = nodes_.find(token);
    for (const Token& held : found->second.held) {
      const auto other = nodes_.find(held);
      if (other == nodes_.end()) continue;
      --other->second.holders;
      --other->second.candidate_holders;
    }
    nodes_.erase(found);
  }
  std::ranges::sort(unreachable);
  return unreachable;
}

}  // namespace troupe::detail
