#include "locale/glue.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "locale/story_messages.hpp"

namespace troupe::locale {
namespace {

using story::Command;
using story::ContainerId;
using story::Spot;

/// One way that a flow can go from the end of a piece.
struct Way {
  [[nodiscard]] bool same_line() const { return glue || !newline; }

  Spot at;
  bool glue = false;
  bool sole = true;  ///< It is the only way out of the piece, and the only way to where it has got.
  bool newline = false;
  bool space = false;
  bool entered_scope = false;
};

struct Join {
  std::uint32_t piece;
  bool fixed;
  bool space;
};

class JoinFinder {
public:
  JoinFinder(const story::Program& program, std::span<const Piece> pieces)
      : layout_(program.layout), pieces_(pieces), entries_(layout_.size()), landings_(layout_.spot_count()) {
    for (std::uint32_t index = 0; index < pieces.size(); ++index) starts_[layout_.number(pieces[index].start)] = index;
    for (ContainerId id = 0; id < layout_.size(); ++id) {
      for (Spot at{id, 0}; at.index < layout_[id].container->content.size(); ++at.index) {
        const Spot to = target_of(at);
        if (to == Spot{}) continue;
        to.index == none ? void(++entries_[to.container]) : void(landings_[layout_.number(to)] = true);
      }
    }
  }

  /// What can follow a piece on its line. `open` is set if glue leads where only play can tell.
  std::vector<Join> joins_after(const Piece& piece, bool& open) {
    constexpr int most_steps = 512;
    std::vector<Join> joins;
    ways_.assign(1, {piece.end, piece.has_inner_glue || piece.ends_with_glue, !piece.has_inner_glue});
    for (int steps = 0; !ways_.empty() && steps < most_steps; ++steps) {
      Way way = ways_.back();
      ways_.pop_back();
      way.sole &= !landings_[layout_.number(way.at)];
      const auto next = starts_.find(layout_.number(way.at));
      if (next == starts_.end()) {
        open |= !step(way) && way.glue;
      } else if (const bool inner = pieces_[next->second].has_inner_glue; way.same_line() || inner) {
        // A host may start a flow at any knot, so its first line stands alone unless the writer glued it.
        joins.push_back({next->second, way.sole && way.same_line() && (way.glue || !way.entered_scope), way.space});
      }
    }
    return joins;
  }

private:
  /// Where a divert, a divert target or a choice point leads; or `Spot{}`.
  [[nodiscard]] Spot target_of(Spot at) const {
    const story::Container& holder = *layout_[at.container].container;
    std::string_view path;
    if (const auto* divert = holder.node<story::Divert>(at.index)) {
      if (!divert->through_variable && divert->kind != story::Divert::Kind::External) path = divert->target;
    } else if (const auto* value = holder.node<story::DivertTarget>(at.index)) {
      path = value->path;
    } else if (const auto* choice = holder.node<story::ChoicePoint>(at.index)) {
      path = choice->target;
    }
    return path.empty() ? Spot{} : layout_.find(path, at.container).value_or(Spot{});
  }

  /// Adds the ways that go on from one node. Returns false if none can be told.
  bool step(Way way) {
    const story::Layout::Entry& entry = layout_[way.at.container];
    const story::Container& holder = *entry.container;
    const Spot at = way.at;
    if (at.index == holder.content.size()) {
      way.at = {entry.parent, entry.index + 1};
      if (entry.index != none) ways_.push_back(way);
      return entry.index != none;
    }
    way.at.index = index_after(holder, at.index);
    if (const auto* text = holder.node<story::Text>(at.index)) {
      way.space |= text->text != "\n" && way.same_line();
      way.newline |= text->text == "\n";
    } else if (const auto* divert = holder.node<story::Divert>(at.index)) {
      return follow(way, *divert, target_of(at));
    } else if (const ContainerId inner = layout_.container_at(at); inner != none) {
      way.at = {inner, 0};
      // A choice's shared text returns to a label of the compiler's, which is no other way in.
      way.sole &= entries_[inner] == 0 || layout_[inner].container->name.starts_with('$');
    } else if (holder.has(at.index, Command::Glue)) {
      way.glue = true;
    } else if (holder.has(at.index, Command::BeginTag)) {
      if (!way.same_line()) return true;
    } else if (holder.has(at.index, Command::BeginEval)) {
      for (std::uint32_t index = at.index; index < way.at.index; ++index)
        way.sole &= holder.node<story::Divert>(index) == nullptr;  // A function may print.
    } else if (holder.has(at.index, Command::Done) || holder.has(at.index, Command::End) ||
               holder.node<story::ChoicePoint>(at.index) != nullptr) {
      return true;
    } else if (holder.has(at.index, Command::Return) || holder.has(at.index, Command::TunnelReturn) ||
               holder.has(at.index, Command::Thread)) {
      return false;
    }
    ways_.push_back(way);
    return true;
  }

  bool follow(Way way, const story::Divert& divert, Spot to) {
    if (to == Spot{}) return false;
    way.sole &= !divert.conditional && divert.kind == story::Divert::Kind::Goto;
    if (divert.conditional) ways_.push_back(way);
    way.sole &= to.index == none && entries_[to.container] == 1 && layout_[to.container].index == none;
    way.entered_scope |= layout_[to.container].scope != layout_[way.at.container].scope;
    way.at = to.index == none ? Spot{to.container, 0} : to;
    ways_.push_back(way);
    return true;
  }

  const story::Layout& layout_;
  std::span<const Piece> pieces_;
  std::vector<std::uint32_t> entries_;  // By container: how many nodes lead to it.
  std::vector<bool> landings_;          // By spot number.
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> starts_;
  std::vector<Way> ways_;
};

void add_neighbour(std::vector<MessageId>& neighbours, MessageId id) {
  constexpr std::size_t most = 8;
  if (neighbours.size() < most && std::ranges::count(neighbours, id) == 0) neighbours.push_back(id);
}

}  // namespace

std::vector<bool> join_glued_pieces(const story::Program& program, std::span<const Piece> pieces,
                                    std::vector<Message>& messages) {
  JoinFinder finder(program, pieces);
  std::vector<std::vector<Join>> joins;
  std::vector<bool> continues(pieces.size());
  for (const Piece& piece : pieces) {
    for (const Join& join : joins.emplace_back(finder.joins_after(piece, messages[piece.message].is_piece)))
      continues[join.piece] = continues[join.piece] || join.fixed;
  }

  std::vector<bool> took_parts(messages.size());
  std::vector<MessageId> owners(pieces.size(), none);
  for (std::uint32_t first = 0; first < pieces.size(); ++first) {
    if (continues[first]) continue;
    const MessageId id = owners[first] = pieces[first].message;
    Message& message = messages[id];
    message.is_piece |= pieces[first].starts_with_glue;
    for (std::uint32_t last = first; joins[last].size() == 1 && joins[last].front().fixed;) {
      const Join join = joins[last].front();
      if (owners[join.piece] != none) break;
      joins[last].clear();
      owners[last = join.piece] = id;
      Message& rest = messages[pieces[last].message];
      if (join.space) message.parts.push_back({.text = " "});
      std::ranges::move(std::exchange(rest.parts, {}), std::back_inserter(message.parts));
      std::ranges::move(std::exchange(rest.tags, {}), std::back_inserter(message.tags));
      message.is_piece |= rest.is_piece;
      took_parts[id] = true;
    }
  }

  const auto owner = [&](std::uint32_t piece) { return owners[piece] != none ? owners[piece] : pieces[piece].message; };
  for (std::uint32_t piece = 0; piece < pieces.size(); ++piece) {
    for (const Join& join : joins[piece]) {
      Message& first = messages[owner(piece)];
      Message& second = messages[owner(join.piece)];
      first.is_piece = second.is_piece = true;
      add_neighbour(first.after, owner(join.piece));
      add_neighbour(second.before, owner(piece));
    }
  }
  return took_parts;
}

}  // namespace troupe::locale
