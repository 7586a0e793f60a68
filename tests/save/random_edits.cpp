// Stories are drawn from a model, edited at random between a save and its load, and held to what the model says.

#include <algorithm>
#include <random>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "support.hpp"

namespace saves::model {

/// In text, `@` stands for the variable and `%` for the knot's temporary.
struct Said {
  int id;
  std::string text;
};

struct Option {
  int id;
  std::string text;
  std::string body;
  bool once = true;
};

/// Lines, and then choices, the last of which is a sticky "On" like that of every other page.
struct Page {
  std::vector<Said> lines;
  std::vector<Option> options;
};

struct Knot {
  int id;
  Texts names;  ///< The present one last.
  bool has_temporary = false;
  std::vector<Page> pages;
};

std::string shown(std::string text) {
  boost::replace_all(text, "@", "5");
  boost::replace_all(text, "%", "7");
  return text;
}

std::string former_names(const Texts& names) {
  std::string tags;
  for (std::size_t index = 0; index + 1 < names.size(); ++index) tags += "#@was(" + names[index] + ")\n";
  return tags;
}

/// Where something is in a model.
struct Found {
  const Knot* knot;
  std::size_t page;
  std::size_t index;

  [[nodiscard]] const Page& on() const { return knot->pages[page]; }
  [[nodiscard]] const Option& option() const { return on().options[index]; }
};

class Model {
public:
  explicit Model(std::uint64_t seed) : random_(seed) {
    for (int count = 0; count < 3; ++count) knots.push_back(new_knot(true));
  }

  std::size_t below(std::size_t bound) { return random_() % bound; }

  [[nodiscard]] std::string source() const {
    std::string ink = former_names(variable_) + "VAR " + variable_.back() + " = 5\n-> hub\n=== hub\n";
    for (const Knot& knot : knots)
      ink += fmt::format("+ [Enter {0}]\n-> {1} ->\nOut of {0}.\n-> hub\n", knot.id, knot.names.back());
    for (const Knot& knot : knots) {
      ink +=
          "=== " + knot.names.back() + '\n' + former_names(knot.names) + (knot.has_temporary ? "~ temp t = 7\n" : "");
      for (const Page& page : knot.pages) {
        ink += "- ";
        for (const Said& line : page.lines) ink += line.text + '\n';
        for (const Option& option : page.options)
          ink += fmt::format("{} [{}]\n{}\n", option.once ? '*' : '+', option.text, option.body);
      }
      ink += "- ->->\n";
    }
    boost::replace_all(ink, " @", " {" + variable_.back() + '}');
    boost::replace_all(ink, "%", "{t}");
    return ink;
  }

  [[nodiscard]] std::optional<Found> find(int id, auto list) const {
    for (const Knot& knot : knots) {
      for (std::size_t page = 0; page < knot.pages.size(); ++page) {
        for (std::size_t index = 0; index < (knot.pages[page].*list).size(); ++index) {
          if ((knot.pages[page].*list)[index].id == id) return Found{&knot, page, index};
        }
      }
    }
    return std::nullopt;
  }

  void edit() {
    Knot& knot = knots[below(knots.size())];
    Page& page = knot.pages[below(knot.pages.size())];
    Said& line = page.lines[below(page.lines.size())];
    const std::size_t once = page.options.size() - 1;
    Option* option = once > 0 ? &page.options[below(once)] : nullptr;
    const auto insert = [&](auto& items, std::size_t places, const auto& item) {
      items.insert(items.begin() + below(places), item);
    };
    const auto erase = [&](auto& items, std::size_t places) {
      if (items.size() > 1) items.erase(items.begin() + below(places));
    };
    switch (below(17)) {
    case 0: return insert(page.lines, page.lines.size() + 1, new_line());
    case 1: return erase(page.lines, page.lines.size());
    case 2: line.text = new_line().text; return;
    case 3: return std::shuffle(page.lines.begin(), page.lines.end(), random_);
    case 4: return insert(page.options, once + 1, Option{++ids_, fresh("Choice"), fresh("Body")});
    case 5: return erase(page.options, std::max<std::size_t>(once, 1));
    case 6:
      if (option != nullptr) option->text = fresh("Choice");
      return;
    case 7:
      if (option != nullptr) option->body = fresh("Body");
      return;
    case 8: return std::shuffle(page.options.begin(), page.options.end() - 1, random_);
    case 9: return insert(knot.pages, knot.pages.size() + 1, new_page(false));
    case 10: return erase(knot.pages, knot.pages.size());
    case 11: return insert(knots, knots.size() + 1, new_knot(false));
    case 12: return erase(knots, knots.size());
    case 13: return std::shuffle(knots.begin(), knots.end(), random_);
    case 14: return knot.names.push_back(fmt::format("knot{}", ++ids_));
    case 15: return variable_.push_back(fmt::format("gold{}", ++ids_));
    default:
      knot.has_temporary = true;
      insert(page.lines, page.lines.size() + 1, Said{++ids_, fresh("Temporary") + " %"});
    }
  }

  std::vector<Knot> knots;

private:
  std::string fresh(std::string_view word) { return fmt::format("{} {}.{}", word, ++ids_, below(3) == 0 ? " @" : ""); }
  Said new_line() { return {++ids_, fresh("Line")}; }

  /// With `alike`, some of its choices say what others in the knot say.
  Page new_page(bool alike) {
    Page page;
    for (std::size_t count = 1 + below(3); count > 0; --count) page.lines.push_back(new_line());
    for (const std::string common : {"Yes", "No", "Maybe"}) {
      const std::size_t body = alike ? below(4) : 2;
      page.options.push_back({++ids_, alike && below(2) == 0 ? common : fresh("Choice"),
                              body == 0   ? ""
                              : body == 1 ? "Fine."
                                          : fresh("Body")});
    }
    page.options.push_back({++ids_, "On", "", false});
    return page;
  }

  Knot new_knot(bool alike) {
    Knot knot{++ids_};
    knot.names.push_back(fmt::format("knot{}", knot.id));
    for (std::size_t count = 2 + below(2); count > 0; --count) knot.pages.push_back(new_page(alike));
    return knot;
  }

  std::mt19937_64 random_;
  int ids_ = 0;
  Texts variable_{"gold"};
};

std::string lines_from(const Page& page, std::size_t first) {
  std::string text;
  for (std::size_t index = first; index < page.lines.size(); ++index) text += shown(page.lines[index].text) + '\n';
  return text;
}

std::string said_after(const Found& choice) {
  const std::string body = choice.option().body.empty() ? "" : shown(choice.option().body) + '\n';
  const std::size_t next = choice.page + 1;
  return body + (next < choice.knot->pages.size() ? lines_from(choice.knot->pages[next], 0)
                                                  : fmt::format("Out of {}.\n", choice.knot->id));
}

std::size_t count_alike(const Found& choice, auto same) {
  std::size_t count = 0;
  for (const Page& page : choice.knot->pages)
    count += std::ranges::count_if(page.options, [&](const Option& other) { return same(other, choice.option()); });
  return count;
}

/// A choice must be found again if it kept a text or a body of its own, or kept both and a line beside it.
bool must_survive(const Found& was, const Found& now) {
  const auto text = [](const Option& left, const Option& right) { return left.text == right.text; };
  const auto body = [](const Option& left, const Option& right) {
    return left.body == right.body && !left.body.empty();
  };
  const auto keeps_own = [&](auto same) { return same(was.option(), now.option()) && count_alike(was, same) == 1; };
  const bool same_lines = was.on().lines.front().text == now.on().lines.front().text ||
                          was.on().lines.back().text == now.on().lines.back().text;
  return keeps_own(text) || keeps_own(body) ||
         (text(was.option(), now.option()) && was.option().body == now.option().body && same_lines);
}

/// A game that is stopped at a page's choices, or after one of its lines.
struct Game {
  explicit Game(Model& model) {
    DirectFlow flow(story_of(model.source()));
    flow.advance();
    for (std::size_t pages = 1 + model.below(12);;) {
      const Knot& knot = model.knots[model.below(model.knots.size())];
      flow.choose(static_cast<std::size_t>(&knot - model.knots.data()), Pace::Line);
      for (const Page& page : knot.pages) {
        if (--pages == 0 && model.below(3) == 0 && stop_after_line(flow, page)) {
          save = flow.save_flow_state().json;
          return;
        }
        if (flow.status() == Status::Ready) flow.advance();
        on_offer.clear();
        for (const Option& option : page.options) {
          if (!used.contains(option.id)) on_offer.push_back(option.id);
        }
        save = flow.save_flow_state().json;
        if (pages == 0) return;
        const std::size_t pick = model.below(on_offer.size());
        if (pick + 1 < on_offer.size()) used.insert(on_offer[pick]);
        flow.choose(pick, Pace::Line);
      }
      if (flow.status() == Status::Ready) flow.advance();
    }
  }

  bool stop_after_line(DirectFlow& flow, const Page& page) {
    if (flow.status() == Status::Ready && flow.last_turn().text() != shown(page.lines[0].text) + '\n')
      flow.advance(Pace::Line);
    if (flow.status() != Status::Ready) return false;
    after_line = page.lines[0].id;
    return true;
  }

  std::string save;
  std::set<int> used;
  std::vector<int> on_offer;
  std::optional<int> after_line;
};

void check_choices(const Game& game, const Model& before, const Model& after, const Story& story) {
  const Resumed loaded(story, game.save);
  const Texts texts = offered(loaded.flow.last_turn());
  for (const int id : game.on_offer) {
    const Found was = *before.find(id, &Page::options);
    const std::optional<Found> now = after.find(id, &Page::options);
    const auto place = std::ranges::find(texts, shown(was.option().text));
    INFO("the choice " << was.option().text << " of " << was.on().lines[0].text);
    if (now && must_survive(was, *now)) REQUIRE(place != texts.end());
    if (place == texts.end()) continue;
    REQUIRE(now);
    Resumed copy(story, game.save);
    const Turn turn = copy.flow.choose(static_cast<std::size_t>(place - texts.begin()));
    REQUIRE(turn.text() == said_after(*now));
    REQUIRE(turn.warnings.empty());
  }
}

void check_line(const Game& game, const Model& before, const Model& after, const Story& story) {
  const Found was = *before.find(*game.after_line, &Page::lines);
  const std::optional<Found> now = after.find(*game.after_line, &Page::lines);
  Resumed loaded(story, game.save);
  if (now && now->on().lines[now->index].text == was.on().lines[0].text) {
    REQUIRE(loaded.place().resumed);
    REQUIRE(loaded.flow.advance().text() == lines_from(now->on(), now->index + 1));
  } else if (loaded.place().resumed) {
    // Its own line has changed, so it stands before the one that was to come next.
    const std::optional<Found> next = after.find(was.on().lines[1].id, &Page::lines);
    REQUIRE(next);
    REQUIRE(loaded.place().approximate);
    REQUIRE(loaded.flow.advance().text() == lines_from(next->on(), next->index));
  }
}

void check_counts(const Game& game, const Model& before, const Model& after, const Story& story) {
  Resumed loaded(story, game.save);
  Turn turn = loaded.flow.jump("hub");
  for (const Knot& knot : after.knots) {
    turn = loaded.flow.choose(static_cast<std::size_t>(&knot - after.knots.data()));
    for (const Page& page : knot.pages) {
      for (const Option& option : page.options) {
        INFO("the choice " << option.text << " of " << page.lines[0].text);
        const bool hidden = std::ranges::count(offered(turn), shown(option.text)) == 0;
        if (!game.used.contains(option.id)) {
          REQUIRE(!hidden);
        } else if (must_survive(*before.find(option.id, &Page::options), *after.find(option.id, &Page::options))) {
          REQUIRE(hidden);
        }
      }
      turn = loaded.flow.choose(turn.choices.back());
    }
  }
}

TEST_CASE("no edit makes a flow resume at the wrong place, or a used choice hide another") {
  for (const std::uint64_t seed : testing::seeds(300)) {
    Model before(seed);
    const Game game(before);
    Model after = before;
    for (std::size_t edits = 1 + after.below(12); edits > 0; --edits) after.edit();
    INFO(testing::replay_hint(seed) << "\n" << before.source() << "\nbecame\n" << after.source());
    const Story story = story_of(after.source());
    (game.after_line ? check_line : check_choices)(game, before, after, story);
    check_counts(game, before, after, story);
  }
}

}  // namespace saves::model
