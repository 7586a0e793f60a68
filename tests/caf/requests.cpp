// Each request and its answer: within one system, and again through a connection, which serialises both.

#include <atomic>
#include <limits>
#include <memory>
#include <vector>

#include "support.hpp"

namespace requests {

using namespace troupe;
using namespace troupe::test;

/// A world on a host's system, and a client of it.
struct Inn {
  explicit Inn(bool remote, bool lockstep = false)
      : remote(remote),
        world(lockstep ? inn_in(runtime).lockstep().start() : inn_in(runtime).start()),
        other(remote ? std::make_unique<Host>() : nullptr),
        client(remote ? *other : host),
        actor(remote ? client.connect(host.publish(as_actor(world))) : as_actor(world)) {}

  caf::actor spawn(SpawnOptions options = {}) { return client.ask<caf::actor>(actor, msg::Spawn{std::move(options)}); }

  bool remote;
  Host host;
  Runtime runtime{host.system};
  World world;
  std::unique_ptr<Host> other;
  Host& client;
  caf::actor actor;
};

TEST_CASE("a flow plays by messages") {
  Inn inn(GENERATE(false, true));
  Host& client = inn.client;
  const caf::actor ann = inn.spawn({.key = "ann"});
  const auto line = client.ask<Turn>(ann, msg::Advance{Pace::Line});
  CHECK(line.lines == std::vector<Line>{{"Guest 1 comes in.", {"warm"}}});
  const auto turn = client.ask<Turn>(ann, msg::Advance{});
  CHECK(choice_texts(turn) == Texts{"Order", "Leave"});
  CHECK(client.ask<Turn>(ann, msg::LastTurn{}).id == turn.id);
  CHECK(client.ask<std::int32_t>(ann, msg::Visits{"door"}) == 1);

  const auto waiting = client.ask<Turn>(ann, msg::Choose{turn.choices[0].pick});
  REQUIRE(waiting.status == Status::Waiting);
  CHECK(waiting.call->arguments == Array{"ale"});
  CHECK(client.ask<Turn>(ann, msg::Resolve{*waiting.call, "a pint"}).text() == "Here is a pint.\n");

  const auto order = [&] { return *client.ask<Turn>(ann, msg::Jump{"order", {"wine"}}).call; };
  CHECK_THAT(client.ask<Turn>(ann, msg::Fail{order(), "none left"}).error, Catch::Contains("none left"));
  CHECK(client.ask<Turn>(ann, msg::Cancel{order()}).status == Status::Ended);

  const auto called = client.ask<CallResult>(ann, msg::CallFunction{"twice", {21}});
  CHECK(called.value == 42);
  CHECK(called.lines == std::vector<Line>{{"Doubling."}});
  const auto identity = client.ask<msg::FlowIdentity>(ann, msg::Identify{});
  CHECK(identity.key == "ann");
  CHECK(identity.id == turn.id.flow);
}

TEST_CASE("variables are read and written by messages") {
  Inn inn(GENERATE(false, true));
  Host& client = inn.client;
  const caf::actor ann = inn.spawn();
  client.ask(ann, msg::Set{"purse", 9});
  client.ask(inn.actor, msg::Set{"guests", 7, StaleChoices::Recheck});
  CHECK(client.ask<Value>(ann, msg::Get{"purse"}) == 9);
  CHECK(client.ask<Value>(inn.actor, msg::Get{"guests"}) == 7);
  CHECK(client.ask<msg::Variables>(ann, msg::GetVariables{}).values == inn.world.flows()[0].variables().get());
  CHECK(client.ask<msg::Variables>(inn.actor, msg::GetVariables{}).values == inn.world.variables().get());
  client.ask(ann, msg::Reset{{.locals = {{"purse", 1}}}});
  CHECK(client.ask<Value>(ann, msg::Get{"purse"}) == 1);

  const Value every_type = Array{Null{},
                                 true,
                                 std::numeric_limits<std::int32_t>::min(),
                                 1.0F,
                                 0.1F,
                                 std::numeric_limits<float>::infinity(),
                                 "a \"quoted\" \xC3\xA9\n",
                                 DivertTarget{"door"},
                                 Handle("Lamp", (std::uint64_t{1} << 53) - 1),
                                 Map{{1, "one"}, {"$two", Array{2}}},
                                 Record{"Guest", {{"name", "Ann"}}},
                                 Closure{"twice", {4}}};
  client.ask(ann, msg::Set{"purse", every_type});
  CHECK(client.ask<Value>(ann, msg::Get{"purse"}) == every_type);
}

TEST_CASE("a request fails with its C++ call's error, and any other message is refused") {
  Inn inn(GENERATE(false, true));
  Host& client = inn.client;
  const caf::actor ann = inn.spawn({.key = "ann"});
  const auto registry = client.ask<caf::actor>(inn.actor, msg::FindRegistry{"Lamp"});
  CHECK_THROWS_WITH(client.ask(ann, msg::Get{"nothing"}),
                    inn.world.find("ann")->get("nothing").result().error().what());
  CHECK(client.failure(ann, msg::Choose{}) == failure_of([&] { return inn.world.find("ann")->choose(Pick{}); }));
  CHECK(client.failure(ann, msg::Set{"guests", 1, StaleChoices::Keep}) == "invalid_argument");
  CHECK(client.failure(ann, msg::LoadFlow{"{"}) == "bad_save");
  CHECK(client.failure(inn.actor, msg::Spawn{{.knot = "nowhere"}}) == "unknown_name");
  CHECK(client.failure(inn.actor, msg::Find{"bob"}) == "unknown_name");
  CHECK(client.failure(inn.actor, msg::FindRegistry{"Coin"}) == "unknown_name");
  CHECK(client.failure(inn.actor, msg::Reload{"INCLUDE other.ink"}) == "bad_story");
  CHECK(client.failure(inn.actor, msg::Tick{}) == "wrong_state");
  CHECK(client.failure(inn.actor, msg::Subscribe{}) == "invalid_argument");
  CHECK(client.failure(registry, msg::Mint{"{"}) == "invalid_argument");
  CHECK(client.failure(registry, msg::Mint{"7"}) == "invalid_argument");

  const auto refusal = [&](const caf::actor& actor, const caf::message& message) {
    caf::error refused;
    client.self->request(actor, patience, message).receive([] {}, [&](const caf::error& error) { refused = error; });
    return refused == caf::sec::unexpected_message;
  };
  for (const caf::actor& actor : {ann, inn.actor, registry}) {
    CHECK(refusal(actor, caf::make_message(std::string("advance"))));
    CHECK(refusal(actor, caf::make_message(msg::Advance{}, msg::Advance{})));
    CHECK(refusal(actor, caf::make_message(Turn{})));
  }
  CHECK(refusal(ann, caf::make_message(msg::Stop{})));
  CHECK(refusal(inn.actor, caf::make_message(msg::Advance{})));
  CHECK(client.ask<Turn>(ann, msg::Advance{}).status == Status::Choosing);
}

TEST_CASE("a world finds its flows, and sends its events to a subscriber") {
  Inn inn(GENERATE(false, true));
  Host& client = inn.client;
  const caf::actor ann = inn.spawn({.key = "ann"});
  const caf::actor bob = inn.spawn();
  CHECK((client.ask<caf::actor>(inn.actor, msg::Find{"ann"}) == ann));
  CHECK((client.ask<caf::actor>(inn.actor, msg::Find{inn.world.flows()[1].id()}) == bob));
  CHECK((client.ask<std::vector<caf::actor>>(inn.actor, msg::ListFlows{}) == std::vector{ann, bob}));
  const auto identity = client.ask<msg::WorldIdentity>(inn.actor, msg::Identify{});
  CHECK(identity.id == inn.world.id());
  CHECK(identity.flow_count == 2);
  CHECK(identity.kinds == Texts{"Lamp"});

  const auto me = caf::actor_cast<caf::actor>(client.self);
  CHECK(client.failure(inn.actor, msg::Observe{"bell"}) == "wrong_state");
  client.ask(inn.actor, msg::Subscribe{me});
  client.ask(inn.actor, msg::Subscribe{me});
  const auto observation = client.ask<msg::Observation>(inn.actor, msg::Observe{"guests"});
  const auto again = client.ask<msg::Observation>(inn.actor, msg::Observe{"guests"});
  client.ask(inn.actor, msg::Set{"guests", 3});
  const auto changed = client.next<Event>();
  CHECK(changed.world == inn.world.id());
  CHECK(std::get<VariableChange>(changed.what).value == 3);

  // Each event below is the next one only if those that were switched off stayed away.
  client.ask(inn.actor, msg::Unobserve{observation.id});
  client.ask(inn.actor, msg::Set{"guests", 5});
  CHECK(std::get<VariableChange>(client.next<Event>().what).value == 5);
  client.ask(inn.actor, msg::Unobserve{again.id});
  client.ask(inn.actor, msg::Set{"guests", 4});
  client.ask(bob, msg::SleepUntil{{{"rung"}, "door"}});
  CHECK(client.ask<bool>(bob, msg::CancelSleep{}));
  client.ask(ann, msg::SleepUntil{{{"rung"}, "woken"}});
  client.ask(inn.actor, msg::Set{"bell", true});
  const auto woken = client.next<Event>();
  CHECK(woken.woke);
  CHECK(std::get<Turn>(woken.what).text() == "The bell rings.\n");

  client.ask(inn.actor, msg::Unsubscribe{me});
  client.ask<Turn>(bob, msg::Advance{});
  client.ask(inn.actor, msg::Subscribe{me});
  const auto last = client.ask<Turn>(bob, msg::Jump{"woken"});
  CHECK(std::get<Turn>(client.next<Event>().what).id == last.id);
}

TEST_CASE("a message cannot raise the limit on nesting") {
  Host host;
  Runtime runtime(host.system);
  const caf::actor ann = as_actor(inn_in(runtime).start().spawn());
  const msg::LoadFlow deep{"{\"a\":" + std::string(600'000, '['), {.limits = {.nesting = 1'000'000}}};
  CHECK(host.failure(ann, deep) == "limit");
}

TEST_CASE("a lockstep world ticks by messages") {
  Inn inn(GENERATE(false, true), true);
  inn.spawn();
  const auto first = inn.client.ask<TickResult>(inn.actor, msg::Tick{});
  const Pick leave = first.turns.at(0).choices.at(1).pick;
  const auto second = inn.client.ask<TickResult>(inn.actor, msg::Tick{{leave, JumpMove{FlowId{99}, "door"}}});
  CHECK(second.turns.at(0).text() == "Goodbye.\n");
  CHECK(second.refused.at(0).flow == FlowId{99});
  CHECK(second.refused.at(0).error.code() == ErrorCode::Gone);
}

TEST_CASE("flows and worlds are saved and loaded by messages") {
  Inn inn(GENERATE(false, true));
  Host& client = inn.client;
  const caf::actor ann = inn.spawn({.key = "ann"});
  const auto turn = client.ask<Turn>(ann, msg::Advance{});
  const auto flow_save = client.ask<Save>(ann, msg::SaveFlow{});
  const auto world_save = client.ask<Save>(inn.actor, msg::SaveWorld{});
  CHECK(world_save.json == inn.world.save().get().json);
  const auto entries = client.ask<WorldEntries>(inn.actor, msg::SaveEntries{});
  CHECK(client.ask<WorldEntries>(inn.actor, msg::SaveEntries{entries.mark}).entries.size() ==
        (inn.remote ? entries.entries.size() : 0));

  client.ask<Turn>(ann, msg::Jump{"door"});
  CHECK(!client.ask<bool>(inn.actor, msg::Superseded{turn.id}));
  CHECK(client.ask<LoadResult>(ann, msg::LoadFlow{flow_save.json}).report.flows.at(0).resumed);
  CHECK(client.ask<bool>(inn.actor, msg::Superseded{turn.id}));
  CHECK(client.ask<Value>(ann, msg::Get{"guests"}) == 2);
  client.ask<LoadResult>(inn.actor, msg::LoadWorld{world_save.json});
  CHECK(client.ask<Value>(ann, msg::Get{"guests"}) == 1);

  client.ask(inn.actor, msg::Set{"guests", 8});
  msg::LoadEntries load;
  for (const auto& [name, entry] : entries.entries) load.entries.push_back(entry.json);
  client.ask<LoadResult>(inn.actor, load);
  CHECK(client.ask<Value>(ann, msg::Get{"guests"}) == 1);

  caf::actor twin;
  client.self->request(inn.actor, patience, msg::SpawnSaved{flow_save.json, "twin"})
      .receive([&](const caf::actor& flow, const LoadResult& /*loaded*/) { twin = flow; }, [](const caf::error&) {});
  REQUIRE(static_cast<bool>(twin));
  CHECK(choice_texts(client.ask<Turn>(twin, msg::LastTurn{})) == Texts{"Order", "Leave"});

  const std::string edited = compile_text("VAR visitors = 0\nClosed.", "edited.ink").json;
  const LoadOptions options{.renames = {{"guests", "visitors"}}};
  const auto reloaded = client.ask<LoadResult>(inn.actor, msg::Reload{edited, options});
  CHECK(reloaded.report.renamed_variables == std::vector<Rename>{{"guests", "visitors"}});
  CHECK(reloaded.report.flows.at(1).key == "twin");
  CHECK(!reloaded.report.flows.at(1).resumed);
  CHECK(client.ask<Value>(inn.actor, msg::Get{"visitors"}) == 1);
}

TEST_CASE("a journal is written and awaited by messages") {
  Host host;
  std::atomic<int> records = 0;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).journal([&](const JournalRecord& /*record*/) { ++records; }).start();
  host.ask(as_actor(world.spawn()), msg::Checkpoint{});
  host.ask(as_actor(world), msg::Journaled{});
  CHECK(records == 1);
}

TEST_CASE("a registry's resources are minted, read and removed by messages") {
  Inn inn(GENERATE(false, true));
  Host& client = inn.client;
  const auto lamps = client.ask<caf::actor>(inn.actor, msg::FindRegistry{"Lamp"});
  CHECK((lamps == as_actor(inn.world.registry<Lamp>())));
  const auto red = client.ask<Value>(lamps, msg::Mint{R"("red")"}).as<Handle>();
  client.ask(inn.actor, msg::Set{"light", red});
  const auto blue = client.ask<Value>(lamps, msg::Mint{R"("blue")"}).as<Handle>();
  CHECK(client.ask<std::uint64_t>(lamps, msg::Count{}) == 2);
  CHECK(client.ask<msg::Retention>(inn.actor, msg::GetRetention{}).kinds.at("Lamp").minted == 2);
  CHECK(client.ask<msg::Resource>(lamps, msg::GetResource{red}).key == R"("red")");

  // Only in the world's own process does a handle keep its resource alive.
  if (!inn.remote) {
    CHECK(client.ask<msg::Retention>(inn.actor, msg::Collect{}).kinds.at("Lamp").live == 2);
    CHECK(client.ask<bool>(lamps, msg::Contains{blue}));
  }

  const Recipe recipe = client.ask<msg::RecipeList>(inn.actor, msg::GetRecipes{{red}}).recipes.at(0);
  CHECK(client.ask<bool>(lamps, msg::Remove{red}));
  CHECK(!client.ask<bool>(lamps, msg::Remove{red}));
  CHECK(!client.ask<bool>(lamps, msg::Contains{red}));
  CHECK(!client.ask<msg::Resource>(lamps, msg::GetResource{red}).alive);
  CHECK(client.ask<Value>(inn.actor, msg::Restore{recipe}) == red);
  CHECK(client.ask<msg::Retention>(inn.actor, msg::Collect{}).kinds.at("Lamp").live >= 1);
  CHECK(client.ask<bool>(lamps, msg::Contains{red}));
}

}  // namespace requests
