#include "game.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

namespace village {
namespace {

/// Where a villager starts, and starts again after a fault or an edit that took their place away.
constexpr const char* first_knot = "day";

troupe::Pick pick_for(const Villager& villager, const Town& town) {
  const std::vector<troupe::Choice>& choices = villager.turn.choices;
  if (choices.front().text == "Walk on") return (villager.at != villager.goal ? choices.front() : choices.back()).pick;
  return choices[town.roll(villager) % choices.size()].pick;
}

/// Whether they let this tick go by without picking.
bool dithers(const Villager& villager, const Town& town) {
  return villager.turn.may_expire && (town.roll(villager) >> 8) % 4 != 0;
}

bool is_startled(const Villager& villager, const Town& town) {
  return villager.job != Job::Guard && villager.turn.interrupted == 0 && town.sees_wolf(villager);
}

}  // namespace

Game::Game(GameOptions options)
    : town_{.seed = options.seed},
      options_(std::move(options)),
      runtime_({.threads = options_.threads, .clock = troupe::ClockMode::Manual}),
      world_(start_world()) {}

troupe::World Game::start_world() {
  return runtime_.world(troupe::Story::load(options_.story))
      .lockstep()
      .context(town_)
      .kind(Npc{})
      .kind(Scarf{})
      .kind(Sound{speaker_}, pinned_to(loop_))
      .kind(troupe::Timer{})
      .cue("head_for")
      .cue("drive_off_wolf")
      .start();
}

void Game::populate() {
  for (std::uint32_t count = 0; count < options_.sleepers; ++count) world_.spawn("sleeper");
  world_.tick().get();  // They run as far as their wait.

  using enum Job;
  constexpr std::array jobs{Farmer, Baker, Guard, Weaver, Farmer, Baker, Weaver, Farmer};
  for (std::uint32_t count = 0; count < options_.npcs; ++count) town_.add(jobs[count % jobs.size()]);
  spawn_flows(town_.villagers);
}

void Game::spawn_flows(std::span<Villager> newcomers) {
  // Asking for all before waiting for any saves a round trip for each.
  std::vector<troupe::Future<troupe::Handle>> handles;
  for (const Villager& villager : newcomers) handles.push_back(world_.registry<Npc>().mint({villager.entity}));

  for (auto handle = handles.begin(); Villager & villager : newcomers) {
    troupe::SpawnOptions options{
        .knot = first_knot,
        .locals = {{"me", handle++->get()}, {"job", to_string(villager.job)}},
        .seed = static_cast<std::int32_t>(town_.roll(villager) >> 34),
    };
    if (villager.job == Job::Guard) options.asleep_until = {{"alarm_raised"}, "watch", troupe::WakePolicy::EveryTime};
    villager.flow = world_.spawn(options).id();
  }
}

void Game::tick(const Listener& listener) {
  const Entity caught = town_.step();
  runtime_.advance_clock(tick_length);
  // While this thread waits, it serves the kind that is pinned to it.
  troupe::TickResult result = world_.tick(decide(caught)).get();

  for (troupe::Turn& turn : result.turns) {
    Villager* villager = town_.find(turn.id.flow);
    if (villager == nullptr) continue;
    villager->turn = std::move(turn);
    for (const troupe::Cue& cue : villager->turn.cues) obey(*villager, cue);
    listener(*villager, villager->turn);
  }
  if (caught != Entity::Nobody) replace(caught);
  if (!result.refused.empty()) throw troupe::Error(result.refused.front().error);
}

std::vector<troupe::Move> Game::decide(Entity caught) const {
  std::vector<troupe::Move> moves;
  moves.reserve(town_.villagers.size());
  for (const Villager& villager : town_.villagers) {
    if (villager.entity == caught) {
      moves.emplace_back(troupe::JumpMove{villager.flow, "caught"});
    } else if (villager.turn.status == troupe::Status::Choosing) {
      if (caught != Entity::Nobody && is_startled(villager, town_))
        moves.emplace_back(troupe::InterruptMove{villager.flow, "startled"});
      else if (!dithers(villager, town_))
        moves.emplace_back(pick_for(villager, town_));
    } else if (villager.turn.status == troupe::Status::Faulted) {
      moves.emplace_back(troupe::JumpMove{villager.flow, first_knot});
    }
  }
  return moves;
}

void Game::obey(Villager& villager, const troupe::Cue& cue) {
  if (cue.name == "drive_off_wolf") town_.wolf.mood = Wolf::Mood::Fleeing;
  if (cue.name != "head_for" || cue.arguments.empty()) return;
  const std::string place = to_string(cue.arguments.front());
  if (!town_.send_to(villager, place))
    villager.turn.warnings.push_back(fmt::format("head_for: the map has no place called '{}'", place));
}

/// Other villagers' stories may still hold the dead one's handle. It is dead from here, and never names the newcomer.
void Game::replace(Entity dead) {
  const Villager& villager = *town_.find(dead);
  const Job job = villager.job;
  if (const std::optional<troupe::Flow> flow = world_.find(villager.flow)) flow->despawn();
  world_.registry<Npc>()
      .with([dead](troupe::Registry<Npc>& npcs) {
        if (const auto npc = npcs.find([dead](const Npc::Resource& each) { return each.self == dead; }))
          npcs.remove(*npc);
      })
      .get();
  town_.bury(dead);
  spawn_flows({&town_.add(job), 1});
}

/// A line of JSON for the town, and one for the world.
std::string Game::save() const { return town_.to_json() + '\n' + world_.save().get().json; }

troupe::LoadResult Game::load(std::string_view save) {
  const std::string_view first_line = save.substr(0, save.find('\n'));
  // The town comes first, since `Npc::resolve` looks in it.
  Town before = std::exchange(town_, Town::from_json(first_line));
  auto loaded = world_.load(std::string(save.substr(first_line.size())), {.recovery_knot = first_knot}).result();
  if (loaded) {
    recall_turns();
  } else {
    town_ = std::move(before);
  }
  return std::move(loaded).value();
}

troupe::LoadResult Game::reload_story() {
  troupe::LoadResult loaded = world_.reload(troupe::Story::load(options_.story), {.recovery_knot = first_knot}).get();
  recall_turns();
  return loaded;
}

/// A pick from before a load is stale, so each villager needs their flow's turn afresh.
void Game::recall_turns() {
  std::vector<std::pair<Villager&, troupe::Future<troupe::Turn>>> asked;
  for (Villager& villager : town_.villagers) {
    if (const auto flow = world_.find(villager.flow)) asked.emplace_back(villager, flow->last_turn());
  }
  for (auto& [villager, turn] : asked) villager.turn = turn.get();
}

}  // namespace village
