// What `Store` promises, held against SQLite and PostgreSQL alike.

#include <cstdlib>
#include <filesystem>
#include <random>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "store/postgres/connection.hpp"
#include "store/store.hpp"

namespace {

using namespace troupe::server;
using Numbers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;

constexpr WallTime day = 86'400'000;

enum class Engine : std::uint8_t { Sqlite, Postgres };

/// An empty database, and a store that is open on it.
class Rig {
public:
  explicit Rig(Engine engine, Retention retention = {day, day, 1000}) : engine_(engine), retention_(retention) {
    create_directory(folder_);
    if (engine == Engine::Postgres)
      PostgresConnection(PostgresUrl(url()), {std::chrono::seconds(60)}).script("DROP SCHEMA IF EXISTS troupe CASCADE");
    store = open();
  }
  ~Rig() {
    store.reset();
    remove_all(folder_);
  }

  std::unique_ptr<Store> open() {
    std::unique_ptr<Store> opened = engine_ == Engine::Sqlite ? Store::open_sqlite(folder_ / "db", retention_)
                                                              : Store::open_postgres(url(), retention_);
    if (opened->leases() != nullptr) node = (*this)(opened->leases()->join({"http://127.0.0.1:1", "token"}));
    return opened;
  }

  template <class T>
  T operator()(Task<T> task) {
    auto result = asio::co_spawn(loop_.executor(), std::move(task), asio::use_future);
    loop_.run();
    return result.get();
  }

  /// Commits them together, and then finishes any upkeep.
  Totals commit(const auto&... changes) {
    (*this)(store->commit({&changes...}));
    Committed last{.upkeep = true};
    while (last.upkeep) last = (*this)(store->commit({}));
    return last.totals;
  }

  Texts events(WorldNumber world, std::int64_t after = 0) {
    Texts names;
    for (HistoryPage page{.through = after, .more = true}; page.more;) {
      page = (*this)(store->history(world, page.through));
      for (const HistoryPage::Item& item : page.items) names.push_back(item.name + ' ' + item.body);
    }
    return names;
  }

  std::unique_ptr<Store> store;
  NodeNumber node = 0;  ///< Of the store that was last opened.

private:
  static std::string url() {
    const char* given = std::getenv("TROUPE_POSTGRES");
    REQUIRE(given != nullptr);
    return given;
  }

  Engine engine_;
  Retention retention_;
  Loop loop_;
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("troupe-store-{}", std::random_device()());
};

Changes new_world(WorldNumber number, std::string name) {
  return {.world = number, .row = StoredWorld{.number = number, .name = std::move(name), .story = "s", .version = 1}};
}

FlowWrite& add_turn(Changes& changes, FlowNumber flow, std::int64_t turn, std::string body = "{}") {
  FlowWrite& write = changes.flows[flow];
  if (turn == 1) write.identity = {fmt::format("key {}", flow), "digests"};
  write.status = "choosing";
  write.save = {{1, "places"}, {fmt::format("save {}", turn), {}}};
  changes.history.push_back({"turn", std::move(body), flow, turn, fmt::format("request {}", turn)});
  return write;
}

template <class T, class Member>
auto each(const std::vector<T>& items, Member member) {
  std::vector<std::decay_t<std::invoke_result_t<Member, const T&>>> found;
  std::ranges::transform(items, std::back_inserter(found), member);
  return found;
}

}  // namespace

#define ON_BOTH_STORES(...)                                                       \
  Rig rig(GENERATE(Engine::Sqlite, Engine::Postgres) __VA_OPT__(, ) __VA_ARGS__); \
  INFO(rig.store->name())

TEST_CASE("A store gives back every byte that it was given, also once it is opened again") {
  ON_BOTH_STORES();
  std::string odd("\0\xff'\\\"%", 6);
  for (std::minstd_rand chance(1); odd.size() < 10'000;) odd += static_cast<char>(chance());
  Changes changes = new_world(1, "w");
  changes.row->obstacle = {7, odd};
  add_turn(changes, 7, 1, odd).identity->key = odd.substr(0, 256);
  changes.flows[7].earlier = FlowSave{{0, ""}, {odd, {{"Kind", 3}}}};
  changes.flows[7].alarm = Alarm{never, {odd}};
  changes.entries[odd] = {odd, {}};
  changes.picks = {{"s", odd}, {"s", odd}};
  changes.receipts.push_back({"id", "print", "salt", 201, odd});
  const Changes stories{.story = StoredStory{"s", 2, 3, {1}, 4, true, 1, "file", {{"old", {1, 2}}}},
                        .version = StoredVersion{"s", 1, "digest", 5, odd},
                        .places = {{"places", odd}}};
  rig.commit(changes, stories);
  rig.store.reset();
  rig.store = rig.open();

  Store& store = *rig.store;
  CHECK(rig(store.world("w"))->obstacle->reason == odd);
  const StoredFlow flow = rig(store.flow(1, 7)).value();
  CHECK((flow.turn.body == odd && flow.earlier->saved.json == odd && flow.has_alarm));
  CHECK(flow.earlier->saved.tokens == std::vector<Token>{{"Kind", 3}});
  CHECK(rig(store.flow_with_key(1, odd.substr(0, 256)))->number == 7);
  CHECK(rig(store.entries(1)).at(odd).json == odd);
  CHECK(rig(store.picks("s")).at(odd) == 2);
  CHECK(rig(store.receipt("id"))->body == odd);
  CHECK(rig(store.version("s", 1))->bundle == odd);
  CHECK(rig(store.version_with_digest("s", "digest")) == 1);
  CHECK(rig(store.places("places")) == odd);
  CHECK(rig(store.stories()).at(0).earlier_files == stories.story->earlier_files);
  CHECK_FALSE((rig(store.flow(2, 7)) || rig(store.identity("other", 7)) || rig(store.receipt("other"))));
}

TEST_CASE("A commit that fails leaves nothing, and a snapshot sees one moment") {
  ON_BOTH_STORES();
  Changes first = new_world(1, "w");
  add_turn(first, 1, 1);
  rig.commit(first);
  const std::unique_ptr<StoreReader> snapshot = rig.store->snapshot();
  CHECK(rig(snapshot->flow(1, 1))->turn.number == 1);

  Changes next{.world = 1};
  add_turn(next, 1, 2);
  CHECK_THROWS_AS(rig.commit(next, new_world(2, "w")), troupe::Error);
  CHECK(rig.events(0).size() == 1);
  rig(rig.store->probe());
  CHECK(rig.commit(next).worlds == 1);
  CHECK(rig(rig.store->flow(1, 1))->save.saved.json == "save 2");
  CHECK(rig(snapshot->flow(1, 1))->turn.number == 1);
}

TEST_CASE("A change to part of a flow leaves the rest") {
  ON_BOTH_STORES();
  Changes changes = new_world(1, "w");
  add_turn(changes, 1, 1).status = "waiting";
  add_turn(changes, 2, 1);
  rig.commit(changes);
  changes = {.world = 1};
  changes.flows[1].identity = {"key 1", ""};
  changes.flows[2].status = unresumable_status;
  rig.commit(changes);
  const std::vector<StoredFlow> flows = rig(rig.store->flows(1, 0, 10)).items;
  CHECK(each(flows, [](const StoredFlow& flow) {
          return fmt::format("{},{},{},{}", flow.identity.digests, flow.status, flow.turn.request,
                             flow.save.saved.json);
        }) == Texts{",waiting,request 1,save 1", "digests,unresumable,request 1,save 1"});
  CHECK(each(rig(rig.store->calls(0, 10)).items, &WaitingCall::flow) == Numbers{1});
  CHECK((rig(rig.store->is_unresumable(2)) && !rig(rig.store->is_unresumable(1))));
}

TEST_CASE("Lists come in order, and a page is bounded in rows and bytes") {
  ON_BOTH_STORES();
  Changes changes = new_world(1, "b");
  changes.row->converting = true;
  for (std::int64_t turn = 1; turn <= 9; ++turn) add_turn(changes, 1, turn, std::string(30'000, 'x'));
  for (FlowNumber flow = 2; flow <= 1200; ++flow) add_turn(changes, flow, 1);
  CHECK(rig.commit(changes, new_world(2, "B"), new_world(3, "a-")).flows == 1200);

  Store& store = *rig.store;
  CHECK(each(rig(store.worlds("", 10)).items, &StoredWorld::name) == Texts{"B", "a-", "b"});
  CHECK((rig(store.worlds("", 2)).more && !rig(store.worlds("B", 2)).more));
  CHECK(each(rig(store.worlds_of("s", 1, 10)).items, &StoredWorld::number) == Numbers{2, 3});
  CHECK(each(rig(store.unsettled_worlds(0, 10)).items, &StoredWorld::number) == Numbers{1});
  CHECK(rig(store.worlds_behind("s", 2)) == 3);
  CHECK(each(rig(store.summaries(1, 1197, 2)).items, &FlowSummary::number) == Numbers{1198, 1199});
  const Page<StoredTurn> turns = rig(store.turns(1, 8, 0, 100));
  CHECK((turns.more && each(turns.items, &StoredTurn::number) == Numbers{2, 3, 4}));
  CHECK_FALSE(rig(store.turns(1, 8, 6, 100)).more);
  CHECK(rig(store.history(0, 0)).items.size() == 3);
  CHECK((rig.events(0).size() == 1208 && rig.events(1) == rig.events(0) && rig.events(2).empty()));
}

TEST_CASE("History that expires leaves a gap, and each flow's last turns") {
  ON_BOTH_STORES(Retention{-day, -day, 3});
  Changes changes = new_world(1, "w");
  changes.receipts.push_back({"id", "print"});
  for (std::int64_t turn = 1; turn <= 600; ++turn) add_turn(changes, 1, turn);
  rig.commit(changes, new_world(2, "quiet"));
  CHECK(each(rig(rig.store->turns(1, 1000, 0, 100)).items, &StoredTurn::number) == Numbers{598, 599, 600});
  CHECK(rig(rig.store->flow(1, 1))->turn.request == "request 600");
  CHECK((rig(rig.store->history(0, 5)).gap == 600 && rig(rig.store->history(1, 5)).gap == 600));
  CHECK_FALSE((rig(rig.store->history(2, 5)).gap || rig(rig.store->history(0, 600)).gap));
  CHECK(rig(rig.store->history(0, 601)).gap == 600);
  CHECK_FALSE(rig(rig.store->receipt("id")));
}

TEST_CASE("An alarm is due at its time, or when an entry that it names changes") {
  ON_BOTH_STORES();
  Changes changes = new_world(1, "w");
  for (FlowNumber flow = 1; flow <= 600; ++flow) add_turn(changes, flow, 1).alarm = Alarm{never, {"bell"}};
  changes.flows[1].alarm = Alarm{50, {"gong"}};
  rig.commit(changes);
  const auto due = [&](WallTime now, std::vector<WorldNumber> except = {}) {
    return rig(rig.store->due(now, std::move(except), 1000)).items.size();
  };
  CHECK((due(49) == 0 && due(50) == 1 && due(50, {1}) == 0));
  changes = {.world = 1};
  changes.entries["bell"].reset();
  changes.flows[2].alarm.emplace();
  rig.commit(changes);
  CHECK(due(49) == 598);
}

TEST_CASE("A handle is collected once it has left memory and nothing stored holds it") {
  ON_BOTH_STORES();
  Changes changes = new_world(1, "w");
  changes.minted = {
      {{"Key", 1}, "[1]", true}, {{"Key", 2}, "[2]", true}, {{"Timer", 3}, "{}"}, {{"Key", 4}, "4", true}};
  changes.holders[{"Key", 1}] = 1;
  changes.released = {{"Key", 1}, {"Key", 2}, {"Timer", 3}};
  CHECK(rig.commit(changes).handles == 2);
  CHECK(rig.events(1) == Texts{R"(collected {"$handle":"Key","id":2,"recipe":[2]})"});
  CHECK(each(rig(rig.store->living_handles(1, {{"Key", 4}, {"Key", 2}, {"Timer", 1}})), &StoredHandle::recipe) ==
        Texts{"4"});
  CHECK(rig.commit(Changes{.world = 1, .all_released = true}).handles == 1);
  CHECK(each(rig(rig.store->handles(1, 0, 10)).items, &StoredHandle::recipe) == Texts{"[1]"});
}

TEST_CASE("What is deleted is gone at once, and its name is free") {
  ON_BOTH_STORES();
  Changes changes = new_world(1, "w");
  for (FlowNumber flow = 1; flow <= 3000; ++flow) add_turn(changes, flow, 1);
  changes.receipts = {{.id = "first", .flow = 1}, {.id = "second", .flow = 2}};
  rig.commit(changes);
  changes = {.world = 1};
  changes.flows[1].deleted = true;
  CHECK(rig.commit(changes).flows == 2999);
  CHECK((!rig(rig.store->receipt("first")) && rig(rig.store->receipt("second")) && rig.events(1).size() == 2999));

  changes = {.world = 1, .deleted = true, .receipts = {{"deletion"}}};
  rig(rig.store->commit({&changes}));
  CHECK(rig.events(0) == Texts{R"(world_deleted {"world":"w"})"});
  CHECK_FALSE((rig(rig.store->world("w")) || rig(rig.store->identity("w", 3000))));
  const Totals totals = rig.commit(new_world(2, "w"));
  CHECK((totals.worlds == 1 && totals.flows == 0 && rig(rig.store->receipt("deletion"))));
  CHECK((rig(rig.store->deletion_after("w", 3000)) == 3001 && !rig(rig.store->deletion_after("w", 3001))));
}

TEST_CASE("Numbers rise, and a stored one is not given again") {
  ON_BOTH_STORES();
  Changes changes = new_world(rig(rig.store->new_world_number()), "w");
  FlowNumber last = 0;
  for (int count = 0; count < 20; ++count) {
    const FlowNumber before = std::exchange(last, rig(rig.store->new_flow_number()));
    CHECK(last > before);
  }
  add_turn(changes, last, 1).deleted = true;
  rig.commit(changes);
  rig.store.reset();
  rig.store = rig.open();
  CHECK((rig(rig.store->new_flow_number()) > last && rig(rig.store->new_world_number()) > changes.world));
}

TEST_CASE("A shared store leaves out only the changes whose epoch has passed") {
  Rig rig(Engine::Postgres);
  LeaseStore& mine = *rig.store->leases();
  const NodeNumber me = rig.node;
  const std::unique_ptr<Store> other = rig.open();
  LeaseStore& theirs = *other->leases();
  Changes lost = new_world(1, "lost");
  Changes kept = new_world(2, "kept");
  lost.epoch = rig(mine.take("lost", 0));
  kept.epoch = rig(mine.take("kept", 0));
  CHECK((rig(theirs.take("lost", 0)) == 0 && rig(theirs.owner("lost")).node == me));
  rig(mine.release({lost.epoch}));
  CHECK(rig(theirs.take("lost", 0)) > kept.epoch);

  CHECK(rig(mine.current({lost.epoch, kept.epoch})) == Numbers{kept.epoch});
  CHECK(rig(rig.store->commit({&lost, &kept})).refused == std::set{lost.epoch});
  CHECK(each(rig(other->worlds("", 10)).items, &StoredWorld::name) == Texts{"kept"});
  CHECK(each(rig(theirs.renew(0, false)), &Node::number) == Numbers{me});
  rig(mine.leave());
  CHECK((rig(theirs.renew(0, false)).empty() && rig(theirs.owner("kept")).node == 0));
}
