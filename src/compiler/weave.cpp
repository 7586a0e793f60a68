#include "compiler/weave.hpp"

#include <algorithm>

#include "compiler/walk.hpp"

namespace troupe::compiler {
namespace {

bool is_point(const Item& item) { return item.point() != nullptr; }

/// Declarations may sit anywhere, and are no part of the flow around them.
bool is_story_wide(const Item& item) {
  return item.is<Declaration*>() && item.node<Declaration>()->kind != Declaration::Kind::External;
}

/// A divert anywhere counts, even under a condition: the writer has thought of where this goes.
bool leads_somewhere(Block block) {
  bool found = false;
  for_each_item(block, [&](const Item& item) {
    const Divert* divert = std::get_if<Divert>(&item.value);
    found = found ||
            (divert != nullptr && (divert->kind == Divert::Kind::Goto || divert->kind == Divert::Kind::TunnelReturn));
  });
  return found;
}

/// A `TODO` at the end says that the writer knows.
bool ends_with_todo(Block block) {
  const auto last = std::find_if(block.rbegin(), block.rend(),
                                 [](const Item& item) { return item.text() != "\n" && !is_story_wide(item); });
  return last != block.rend() && last->is<Todo>();
}

/// A choice or gather that no deeper weave follows, with its content and all that is written after it.
using LooseEnd = Block;

class Weaver {
public:
  explicit Weaver(Context& context) : context_(context) {}

  void weave_flow(Flow& flow) {
    const Block written = flow.body;
    const std::vector<LooseEnd> ends = weave_block(flow.body, 1);
    const bool must_lead_on = flow.kind != Place::Kind::Story && !flow.function;
    if (must_lead_on && written.empty() && flow.children.empty()) warn_of_loose_end(flow, flow.name.at, nullptr);
    if (must_lead_on && !written.empty() && !ends_with_todo(written)) {
      if (ends.empty() && !leads_somewhere(written)) warn_of_loose_end(flow, written.back().at, &written.back());
      for (const LooseEnd end : ends) {
        if (const Item* last = dead_end(end)) warn_of_loose_end(flow, last->at, last);
      }
    }
    for (Flow* child : flow.children) weave_flow(*child);
  }

private:
  /// Gives the loose ends that no gather in the block takes.
  std::vector<LooseEnd> weave_block(Block& block, std::uint32_t level) {
    std::vector<LooseEnd> ends;
    Block rest = block;
    block = weave_level(rest, level, 0, ends);
    return ends;
  }

  /// Takes items off `rest` up to the first point that belongs to the `outer` level or one above it.
  Block weave_level(Block& rest, std::uint32_t level, std::uint32_t outer, std::vector<LooseEnd>& ends) {
    const std::size_t outer_ends = ends.size();
    std::vector<Item> items;
    LooseEnd latest;
    while (!rest.empty()) {
      Item& item = rest.front();
      Point* point = item.point();
      if (point != nullptr && point->depth <= outer) break;
      if (point != nullptr ? point->depth > level : item.is<Weave>()) {
        // What leads into a deeper weave is not loose: that weave's ends take its place.
        latest = {};
        const Nesting nesting(context_, item.at, "choices and gathers");
        const Block inner =
            point != nullptr ? weave_level(rest, point->depth, level, ends) : weave_included(rest, ends);
        items.push_back({item.at, Weave{inner}});
        continue;
      }
      if (point != nullptr) {
        const bool leads_into_choice = item.is<Choice*>() && !latest.empty() && latest.front().is<Point*>();
        if (!latest.empty() && !leads_into_choice) ends.push_back(latest);
        latest = rest;
        if (item.is<Point*>()) tie(ends, outer_ends, *point);
      }
      for_each_block(item, [&](Block& inner) { weave_braced(inner); });
      items.push_back(item);
      rest = rest.subspan(1);
    }
    if (!latest.empty()) ends.push_back(latest);
    return context_.arena.keep(items);
  }

  Block weave_included(Block& rest, std::vector<LooseEnd>& ends) {
    Block top = std::get<Weave>(rest.front().value).content;
    rest = rest.subspan(1);
    return weave_level(top, 1, 0, ends);
  }

  static void tie(std::vector<LooseEnd>& ends, std::size_t first, const Point& gather) {
    for (const LooseEnd end : std::span(ends).subspan(first)) {
      Point& point = *end.front().point();
      // A gather holds the next one of its own depth, and so needs no jump to it.
      if (point.kind == Place::Kind::Choice || point.depth != gather.depth) point.gather = &gather;
    }
    ends.resize(first);
  }

  /// No gather is allowed inside braces, and none outside them takes their choices.
  void weave_braced(Block& block) {
    if (block.empty()) return;
    const Nesting nesting(context_, block.front().at, "braces, choices and gathers");
    const Block written = block;
    const auto first = std::ranges::find_if(written, is_point);
    if (first == written.end()) {
      for (Item& item : block) for_each_block(item, [&](Block& inner) { weave_braced(inner); });
      return;
    }
    const std::vector<LooseEnd> ends = weave_block(block, first->point()->depth);
    if (ends_with_todo(written)) return;
    for (const LooseEnd end : ends) {
      const Item* last = dead_end(end);
      if (last == nullptr) continue;
      context_.report.error(last->at,
                            "a choice inside braces does not run on to a gather; end it with a divert, or "
                            "write it outside them as '* {{condition}} text'");
    }
  }

  /// The last item of a loose end's content, if the story would run out there.
  static const Item* dead_end(LooseEnd end) {
    const auto next = std::find_if(end.begin() + 1, end.end(), is_point);
    Block content(end.begin(), next);
    while (is_story_wide(content.back())) content = content.first(content.size() - 1);
    return content.back().is<Todo>() || leads_somewhere(content) ? nullptr : &content.back();
  }

  void warn_of_loose_end(const Flow& flow, Location at, const Item* last) {
    const Divert* divert = last != nullptr ? std::get_if<Divert>(&last->value) : nullptr;
    const bool after_tunnel = divert != nullptr && divert->kind == Divert::Kind::Tunnel;
    const std::string stitch = flow.children.empty() ? ""
                                                     : fmt::format(" ('-> {}' goes on into the first stitch)",
                                                                   flow.children.front()->name.text);
    context_.report.warning(at, "loose end: '{}' runs out {}; add a choice, a divert or '-> DONE'{}", flow.name.text,
                            after_tunnel ? "when this tunnel returns" : "after this", stitch);
  }

  Context& context_;
};

/// Ink plays the top of the story and then stops: it does not run on into the first knot.
void warn_of_no_opening(const Flow& story, Reporter& report) {
  const auto first = std::ranges::find_if(story.children,
                                          [](const Flow* knot) { return !knot->function && knot->parameters.empty(); });
  if (first == story.children.end()) return;
  bool opens = false;
  for_each_item(story.body, [&](const Item& item) { opens = opens || item.is<Divert>() || item.is<Choice*>(); });
  if (opens) return;
  report.warning((*first)->name.at,
                 "the story ends before any knot, since it has no opening divert; write '-> {}' above the first knot, "
                 "or '-> DONE' if the game names a knot for each flow",
                 (*first)->name.text);
}

}  // namespace

void weave(Flow& story, Context& context) {
  warn_of_no_opening(story, context.report);
  Weaver(context).weave_flow(story);
}

}  // namespace troupe::compiler
