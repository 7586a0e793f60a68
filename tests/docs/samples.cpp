// The manual's samples, each with a check of what the text says about it.

#include <future>
#include <iostream>
#include <map>
#include <sstream>

#include <troupe/testing/catch.hpp>
#include <troupe/troupe.hpp>

namespace manual {

troupe::Story inn() {
  return troupe::Story::from_source(R"(
VAR gold = 10
VAR mood = "calm"
=== inn(room)
Room {room} costs {price()}. You feel {mood}.
+ [Pay]
  ~ gold -= price()
- -> END
=== function price()
~ return 3
)");
}

TEST_CASE("the embedding guide's flows") {
  const troupe::Story story = inn();
  std::promise<std::string> shown;
  const auto show = [&](const std::string& text) { shown.set_value(text); };
  std::ostringstream log;

  troupe::Runtime runtime({.threads = 4});
  const troupe::World world = runtime.world(story).policy(troupe::WorldPolicy::globals().local("mood")).start();
  const troupe::Flow flow = world.spawn({.knot = "inn", .arguments = {7}, .locals = {{"mood", "tired"}}, .key = "ann"});

  world.observe("gold", [&](const troupe::VariableChange& change) { log << change.value; });
  world.set("gold", 20).get();
  const int price = flow.call("price").get().value.as<int>();

  const troupe::Turn turn = flow.advance().get();
  flow.choose(turn.choices[0]).then([&](troupe::Result<troupe::Turn> next) {
    show(next ? next->text() : next.error().what());
  });

  CHECK(shown.get_future().get().empty());
  CHECK(turn.text() == "Room 7 costs 3. You feel tired.\n");
  CHECK(price == 3);
  CHECK(log.str() == "2017");
}

TEST_CASE("the embedding guide's direct play") {
  const troupe::Story story = troupe::Story::from_source("Hello.\n* [On] Bye.\n-> END");
  std::ostringstream out;

  troupe::DirectFlow flow(story);
  for (troupe::Turn turn = flow.advance();; turn = flow.choose(0)) {
    out << turn.text();
    if (turn.ended()) break;
  }

  CHECK(out.str() == "Hello.\nBye.\n");
}

TEST_CASE("the handles guide's bindings") {
  const troupe::Story story = troupe::Story::from_source(
      "EXTERNAL twice(n)\nEXTERNAL award(badge)\nEXTERNAL play_sound(name)\nEXTERNAL ask_server(question)\n"
      "~ award(\"bard\")\n~ play_sound(\"lute\")\n~ temp answer = ask_server(twice(2))\n{answer}");
  std::map<std::string, std::string> badges;
  std::vector<troupe::Resolver> waiting;
  troupe::Runtime runtime;

  auto builder = runtime.world(story);
  builder.pure("twice", [](int number) { return 2 * number; });
  builder.action("award", [&](troupe::Call& call, const std::string& badge) { badges[badge] = call.key(); });
  builder.cue("play_sound");
  builder.async("ask_server", [&](const troupe::Resolver& answer, int /*question*/) { waiting.push_back(answer); });

  const troupe::Turn turn = builder.start().spawn({.key = "ann"}).advance().get();
  CHECK(badges["bard"] == "ann");
  CHECK(turn.cues.at(0).name == "play_sound");
  CHECK(turn.call->arguments[0] == 4);
  CHECK(waiting.at(0).resolve("yes").get().text() == "yes\n");
}

struct Npc {
  static constexpr std::string_view KIND = "Npc";

  struct Resource {
    std::string name;
    int health = 10;
  };
  using SaveKey = std::pair<std::string, int>;

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& npc) {
    return SaveKey{npc.name, npc.health};
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& key) {
    return Resource{key.first, key.second};
  }
};

TEST_CASE("the handles guide's kind, and the saves guide") {
  const troupe::Story story = troupe::Story::load(TROUPE_TESTS_DIR "/docs/tavern.ink");
  troupe::Runtime runtime;

  auto builder = runtime.world(story);
  builder.kind(Npc{});
  builder.action("find_npc",
                 [](troupe::Registry<Npc>& npcs, std::string name) { return npcs.mint({std::move(name)}); });
  builder.query("npc_name", [](const Npc::Resource& npc) { return npc.name; }, troupe::if_dead("nobody"));
  builder.action("wound", [](troupe::Registry<Npc>& npcs, const troupe::Handle& handle, int points) {
    Npc::Resource* npc = npcs.get_or_dead(handle);
    if (npc == nullptr) return;
    npc->health -= points;
    if (npc->health <= 0) npcs.remove(handle);
  });
  const troupe::World world = builder.start();

  const troupe::Flow flow = world.spawn({.knot = "tavern", .key = "player"});
  flow.advance();

  troupe::write_save("slot1.json", world.save().get());

  troupe::LoadResult result = world.load(troupe::read_save("slot1.json"), {.recovery_knot = "tavern"}).get();
  for (const std::string& loss : result.losses()) std::cerr << loss << '\n';
  troupe::Turn turn = world.find("player")->last_turn().get();  // Nothing runs again.

  std::filesystem::remove("slot1.json");
  CHECK(result.losses().empty());
  CHECK(turn.text() == "Maud pours the ale.\n");
  CHECK(flow.choose(turn.choices[0]).get().text() == "The bar is kept by nobody now.\n");
}

TEST_CASE("the saves guide's SaveState") {
  const troupe::Story story = troupe::Story::from_source(
      "VAR gold = 3\n~ temp price = 5\n* [Buy] You pay {price} of your {gold} coins.\n-> END");
  troupe::DirectFlow flow(story);
  flow.advance();

  troupe::SaveState state = troupe::read_save_state(flow.save_flow_state().json);
  state.globals["gold"] = state.globals["gold"].as<int>() + 100;
  for (auto& stack : state.suspended->stacks) stack.back().temporaries["price"] = 2;
  state.carried = {};  // Forgets what the story has no place for.
  flow.load_flow_state(troupe::to_save(state).json);

  CHECK(flow.choose(0).text() == "You pay 2 of your 103 coins.\n");
}

TEST_CASE("the compiler guide's resolver") {
  const std::map<std::filesystem::path, std::string> archive{{"story/inn.ink", "-> nowhere"}};
  const std::string source = "INCLUDE inn.ink";
  std::ostringstream log;

  troupe::CompileOptions options;
  options.resolver = [&](const std::filesystem::path& path) {
    return archive.contains(path) ? std::optional(archive.at(path)) : std::nullopt;
  };
  try {
    const troupe::CompiledJson story = troupe::compile_text(source, "story/main.ink", options);
    for (const troupe::Diagnostic& warning : story.warnings) log << to_string(warning) << '\n';
  } catch (const troupe::CompileError& error) {
    for (const troupe::Diagnostic& found : error.diagnostics()) log << found.file << ':' << found.line << '\n';
  }

  CHECK(log.str() == "story/inn.ink:1\n");
}

TEST_CASE("the limits page's sample") {
  troupe::Runtime runtime;
  const std::string_view source = "~ f()\n=== function f\n~ f()";

  const troupe::Story story = troupe::Story::from_source(source, "story.ink", {.limits = {.file_bytes = 1 << 20}});
  const troupe::World world = runtime.world(story).limits({.step_jumps = 1'000'000, .call_depth = 200}).start();

  CHECK_THAT(world.spawn().advance().get().error, Catch::Contains("more than 200 deep"));
}

TEST_CASE("the testing guide's script") {
  using troupe::testing::ScriptedBinding;
  troupe::testing::TestRuntime runtime;
  auto builder =
      runtime.world(troupe::Story::from_source("EXTERNAL roll(n)\nEXTERNAL is_night()\n{is_night():{roll(6)}}"));

  const auto roll = ScriptedBinding::returning({2, 6});  // A third call faults its flow.
  builder.action("roll", roll).pure("is_night", ScriptedBinding::always(true));
  builder.start().spawn().advance().get();
  CHECK(roll.calls().at(0).arguments == std::vector<troupe::Value>{6});
}

}  // namespace manual
