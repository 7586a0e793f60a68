#include "view.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include <fmt/core.h>

namespace village {
namespace {

/// From the terminal's palette of 256.
enum class Colour : std::uint8_t { Leaf = 28, Blue = 75, Green = 114, Pink = 176, Red = 203, Gold = 221, Grey = 244 };

constexpr std::size_t longest_talk = 100;
constexpr std::size_t longest_notice = 6;

/// A story's text must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return text;
}

std::string paint(Colour colour, const std::string& text) {
  return fmt::format("\x1b[38;5;{}m{}\x1b[m", static_cast<int>(colour), printable(text));
}

Colour colour_of(Job job) {
  return std::array{Colour::Green, Colour::Gold, Colour::Pink, Colour::Blue}[static_cast<std::size_t>(job)];
}

class Canvas {
public:
  void put(Point at, const std::string& cell) { cells_.at(at.y).at(at.x) = cell; }

  void outline(const Place& place) {
    const Point first{place.corner.x - 1, place.corner.y - 1};
    const Point last{place.corner.x + place.size.x, place.corner.y + place.size.y};
    const auto line = [&](Point at, const std::string& cell) { put(at, paint(Colour::Grey, cell)); };
    for (int x = first.x; x < last.x; ++x) {
      for (const int y : {first.y, last.y}) line({x, y}, "─");
    }
    for (int y = first.y; y < last.y; ++y) {
      for (const int x : {first.x, last.x}) line({x, y}, "│");
    }
    line(first, "╭");
    line({last.x, first.y}, "╮");
    line({first.x, last.y}, "╰");
    line(last, "╯");
    for (int x = first.x + 2; const char letter : place.name) line({x++, first.y}, {letter});
  }

  /// Puts `cell` on every third spot, `count` times at most.
  void scatter(const Place& place, const std::string& cell, std::uint64_t count = UINT64_MAX) {
    for (int y = 0; y < place.size.y; ++y) {
      for (int x = y % 3; x < place.size.x && count > 0; x += 3, --count)
        put({place.corner.x + x, place.corner.y + y}, cell);
    }
  }

  void append_to(std::vector<std::string>& rows) const {
    for (const auto& cells : cells_) {
      std::string& row = rows.emplace_back();
      for (const std::string& cell : cells) row += cell.empty() ? " " : cell;
    }
  }

private:
  std::array<std::array<std::string, map_size.x>, map_size.y> cells_;
};

void draw_map(const Town& town, std::vector<std::string>& rows) {
  Canvas canvas;
  for (const Place& place : places) {
    canvas.outline(place);
    if (place.name == "woods") canvas.scatter(place, paint(Colour::Leaf, "♣"));
    if (place.name == "field") canvas.scatter(place, paint(Colour::Leaf, "\""));
    if (place.name == "graves") canvas.scatter(place, paint(Colour::Grey, "†"), town.deaths);
  }
  for (const Villager& villager : town.villagers) {
    const bool resting = villager.turn.status != troupe::Status::Choosing;
    canvas.put(villager.at, paint(colour_of(villager.job), resting ? "z" : "@"));
  }
  if (town.wolf.mood != Wolf::Mood::Hiding) canvas.put(town.wolf.at, paint(Colour::Red, "W"));
  canvas.append_to(rows);
}

std::string title(const Game& game) {
  std::string row =
      fmt::format(" \x1b[1mVillage\x1b[m  tick {}  {} flows ", game.town().tick, game.world().flow_count());
  for (const Job job : {Job::Farmer, Job::Baker, Job::Weaver, Job::Guard})
    row += paint(colour_of(job), fmt::format(" @ {}", to_string(job)));
  return row + paint(Colour::Grey, "  z waiting");
}

std::string status(const Game& game, std::size_t stale_picks) {
  auto variables = game.world().variables().get();
  std::string row;
  for (const char* name : {"grain", "loaves", "price"})
    row += fmt::format(" {} {} ", paint(Colour::Grey, name), printable(to_string(variables[name])));
  row += fmt::format(" {} {} ", paint(Colour::Grey, "stale picks"), stale_picks);
  if (variables["alarm"] == true) row += paint(Colour::Red, "  ALARM");
  for (const auto& playing : game.speaker()) {
    if (const Sound::Resource sound = playing.lock()) row += paint(Colour::Gold, "  ♪ " + *sound);
  }
  return row;
}

/// Such as "24 Npc, 3 Timer".
std::string count_by_kind(const std::vector<troupe::Handle>& handles) {
  std::map<std::string_view, std::size_t> counts;
  for (const troupe::Handle& handle : handles) ++counts[handle.kind()];
  std::string text;
  for (const auto& [kind, count] : counts) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, kind);
  return text.empty() ? "none" : text;
}

}  // namespace

void View::hear(const Villager& speaker, const troupe::Turn& turn) {
  stale_picks_ += turn.pick_refused ? 1 : 0;
  for (const troupe::Line& line : turn.lines)
    talk_.push_back(paint(colour_of(speaker.job), fmt::format("{:>11}  ", speaker.name())) + printable(line.text));
  while (talk_.size() > longest_talk) talk_.pop_front();
  if (!turn.warnings.empty()) complain(turn.warnings.front());
  if (!turn.error.empty()) complain(turn.error);
}

void View::announce(const std::string& headline) { notice_ = {paint(Colour::Gold, " " + headline)}; }

void View::announce(const std::string& headline, const troupe::LoadResult& loaded) {
  announce(headline);
  const troupe::RehydrationReport& handles = loaded.rehydration;
  notice_.push_back("   rebound: " + count_by_kind(handles.rebound));
  notice_.push_back(fmt::format("   dead or ephemeral: {}; not found: {}", count_by_kind(handles.dead_ephemeral),
                                count_by_kind(handles.dead_by_resolve)));
  for (const std::string& loss : loaded.losses()) notice_.push_back(paint(Colour::Red, "   " + loss));
  for (const std::string& adjustment : loaded.adjustments()) notice_.push_back("   " + printable(adjustment));
  if (notice_.size() <= longest_notice) return;
  notice_[longest_notice - 1] = fmt::format("   and {} more", notice_.size() - longest_notice + 1);
  notice_.resize(longest_notice);
}

void View::complain(const std::string& message) {
  notice_.clear();
  std::istringstream lines(message);
  for (std::string line; notice_.size() < longest_notice && std::getline(lines, line);)
    notice_.push_back(paint(Colour::Red, " " + line));
}

std::vector<std::string> View::draw(const Game& game, std::size_t height) const {
  std::vector<std::string> rows{title(game)};
  draw_map(game.town(), rows);
  rows.push_back(status(game, stale_picks_));

  // The talk gets the rows that are left over. A terminal that is too short loses the foot of the map.
  const std::size_t above_notice = height - std::min(height, notice_.size() + 1);
  const std::size_t said = std::min(talk_.size(), above_notice - std::min(above_notice, rows.size()));
  rows.insert(rows.end(), talk_.end() - static_cast<std::ptrdiff_t>(said), talk_.end());
  rows.resize(above_notice);
  rows.insert(rows.end(), notice_.begin(), notice_.end());
  rows.push_back(paint(Colour::Grey, " S save   L load   R reload the story   Space pause   Q quit"));
  rows.resize(height);
  return rows;
}

}  // namespace village
