#include "check/knot_map.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace troupe {
namespace {

/// Lays out the tree of shortest ways from the left, one row for each leaf.
class MapLayout {
public:
  MapLayout(std::vector<KnotMap::Knot>& knots, std::uint32_t columns)
      : knots_(knots), columns_(std::max(columns, 2U)), children_(knots.size()), found_(knots.size()) {}

  void run() {
    std::vector<bool> led_to(knots_.size());
    for (KnotMap::Knot& knot : knots_) {
      knot.parent.reset();
      for (const std::size_t next : knot.leads_to) led_to[next] = true;
    }
    // After the start come the knots that nothing leads to, and then the loops that only lead to themselves.
    for (const bool any : {false, true}) {
      for (std::size_t root = 0; root < knots_.size(); ++root) {
        if (found_[root] || (!any && root != 0 && led_to[root])) continue;
        grow_tree(root);
        for (branches_ = {root}; !branches_.empty(); branches_.pop_front()) place(branches_.front(), 0);
      }
    }
  }

private:
  void grow_tree(std::size_t root) {
    found_[root] = true;
    for (std::deque pending{root}; !pending.empty(); pending.pop_front()) {
      for (const std::size_t next : knots_[pending.front()].leads_to) {
        if (found_[next]) continue;
        found_[next] = true;
        knots_[next].parent = pending.front();
        children_[pending.front()].push_back(next);
        pending.push_back(next);
      }
    }
  }

  void place(std::size_t knot, std::uint32_t column) {
    knots_[knot].row = row_;
    knots_[knot].column = column;
    if (column + 1 == columns_) branches_.insert(branches_.end(), children_[knot].begin(), children_[knot].end());
    if (column + 1 == columns_ || children_[knot].empty()) {
      ++row_;
      return;
    }
    for (const std::size_t child : children_[knot]) place(child, column + 1);
  }

  std::vector<KnotMap::Knot>& knots_;
  std::uint32_t columns_;
  std::vector<std::vector<std::size_t>> children_;
  std::vector<bool> found_;
  std::deque<std::size_t> branches_;  // Those that are yet to go on from the first column.
  std::uint32_t row_ = 0;
};

std::string knot_of(const SourcePlace& place) { return place.knot.substr(0, place.knot.find('.')); }

}  // namespace

void KnotMap::lay_out(std::uint32_t columns) { MapLayout(knots, columns).run(); }

KnotMap checker::map_knots(const Model& model, const CheckReport& report) {
  constexpr std::uint32_t usual_columns = 7;
  const story::Program& program = model.program;
  KnotMap map;
  map.knots.push_back({.where = model.passages.place_of(0), .reach = Reach::Reached, .plays = report.plays.total});
  std::map<std::string, std::size_t> numbers{{"", 0}};
  for (const Passage& passage : report.passages) {
    if (passage.kind != Passage::Kind::Knot || passage.text != knot_of(passage.where)) continue;
    numbers.emplace(passage.text, map.knots.size());
    map.knots.push_back({passage.text, passage.where, passage.reach, passage.plays});
  }
  KnotMap::Knot elsewhere;
  const auto holder = [&](const SourcePlace& place) -> KnotMap::Knot& {
    const auto found = numbers.find(knot_of(place));
    return found != numbers.end() ? map.knots[found->second] : elsewhere;
  };
  for (const Passage& passage : report.passages) {
    if (!passage.is_line()) continue;
    ++holder(passage.where).lines;
    holder(passage.where).lines_reached += passage.reach == Reach::Reached ? 1 : 0;
  }
  for (const Ending& ending : report.endings) holder(ending.where).has_ending = true;
  for (std::size_t index = 0; index < report.findings.size(); ++index)
    holder(report.findings[index].where).findings.push_back(index);

  // A divert target that a variable starts with counts as a way from the top.
  std::vector<std::size_t> by_container(program.layout.size(), 0);
  for (story::ContainerId id = 1; id < program.layout.size(); ++id) {
    const auto named = numbers.find(std::string(program.layout.label(id)));
    const bool is_knot = program.layout[id].role == story::Role::Knot;
    by_container[id] = !is_knot                 ? by_container[program.layout[id].parent]
                       : named != numbers.end() ? named->second
                                                : SIZE_MAX;
  }
  const auto link = [&](std::size_t from, std::size_t to) {
    if (from != SIZE_MAX && to != SIZE_MAX && from != to) map.knots[from].leads_to.push_back(to);
  };
  for (story::ContainerId id = 0; id < program.layout.size(); ++id) {
    const story::Container& container = *program.layout[id].container;
    for (std::uint32_t index = 0; index < container.content.size(); ++index) {
      const auto* divert = container.node<story::Divert>(index);
      const bool counts =
          container.has(index + 1, story::Command::TurnsSince) || container.has(index + 1, story::Command::ReadCount);
      if (divert == nullptr && (container.node<story::DivertTarget>(index) == nullptr || counts)) continue;
      if (const story::ContainerId target = program.target_of({id, index}); target != none)
        link(by_container[id], by_container[target]);
    }
  }
  for (const SpawnOptions& flow : model.options.flows) {
    if (!flow.knot.empty()) link(0, by_container[program.find_target(flow.knot)]);
  }
  for (KnotMap::Knot& knot : map.knots) {
    std::ranges::sort(knot.leads_to);
    knot.leads_to.erase(std::ranges::unique(knot.leads_to).begin(), knot.leads_to.end());
  }
  map.lay_out(usual_columns);
  return map;
}

}  // namespace troupe
