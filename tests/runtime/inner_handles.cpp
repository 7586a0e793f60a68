// Collection of resources that hold handles.

#include <random>
#include <set>

#include "core/root_counts.hpp"
#include "runtime/fixture.hpp"

namespace troupe::test::inner {

struct Contents {
  std::vector<Handle> held = {};
  Value note = {};
  bool jammed = false;
};

template <int number>
struct Holder {
  static constexpr std::string_view KIND = number == 0 ? "Box" : "Bag";
  using Resource = Contents;
  using SaveKey = int;

  static void handles(const Contents& contents, HandleVisitor& visit) {
    visit(contents.held);
    if (contents.jammed) throw std::runtime_error("the lid is stuck");
    visit(contents.note);
  }
  static std::optional<int> save_key(const HostContext& /*context*/, const Contents& /*contents*/) { return {}; }
  static std::optional<Contents> resolve(LoadContext& /*context*/, int /*key*/) { return {}; }
};
using Box = Holder<0>;
using Bag = Holder<1>;

auto start(auto builder) { return builder.kind(Box{}).kind(Bag{}).start(); }

/// Either kind of world, through the same calls.
class Either {
public:
  explicit Either(bool on_actors) {
    if (on_actors) actors_ = start(runtime_.world(ink("-> END")));
  }

  template <class K>
  auto with(auto function) {
    return actors_ ? actors_->registry<K>().with(function).get() : alone_.with_registry<K>(function);
  }
  template <class K>
  Handle make(Contents contents = {}) {
    return with<K>([&](Registry<K>& all) { return all.mint(std::move(contents)); });
  }
  std::uint64_t alive_after_collection() {
    const HandleRetentionMetrics metrics = actors_ ? actors_->collect().get() : alone_.collect();
    return metrics.at("Box").live + metrics.at("Bag").live;
  }

private:
  TestRuntime runtime_;
  std::optional<World> actors_;
  DirectWorld alone_ = start(direct(ink("-> END")));
};

TEST_CASE("a chain of a thousand goes in one collection, and so does a ring across kinds") {
  Either world(GENERATE(true, false));
  const bool closed = GENERATE(true, false);
  std::optional<Handle> last = world.make<Box>();
  std::optional<Handle> first = last;
  for (int link = 1; link < 1000; ++link)
    first = link % 2 == 0 ? world.make<Box>({{*first}}) : world.make<Bag>({.note = Map{{"in", Array{*first}}}});
  if (closed) world.with<Box>([&](Registry<Box>& boxes) { boxes.get(*last)->held = {*first, *last}; });
  last.reset();
  CHECK(world.alive_after_collection() == 1000);
  first.reset();
  CHECK(world.alive_after_collection() == 0);
}

TEST_CASE("a handle that leaves a resource keeps its own alive, however it leaves") {
  Either world(GENERATE(true, false));
  using Way = Handle (*)(Registry<Box>&, const Handle&);
  const Way copied = [](Registry<Box>& all, const Handle& box) { return std::as_const(all).get(box)->held[0]; };
  const Way moved = [](Registry<Box>& all, const Handle& box) {
    return std::move(std::exchange(all.get(box)->held, {})[0]);
  };
  const Way removed = [](Registry<Box>& all, const Handle& box) { return std::move(all.remove(box).value().held[0]); };
  for (const Way way : {copied, moved, removed}) {
    std::optional<Handle> box = world.make<Box>({{world.make<Bag>({{world.make<Box>()}}), world.make<Bag>()}});
    std::optional<Handle> bag = world.with<Box>([&](Registry<Box>& boxes) { return way(boxes, *box); });
    box.reset();
    CHECK(world.alive_after_collection() == 2);
    bag.reset();
    CHECK(world.alive_after_collection() == 0);
  }
}

TEST_CASE("a resource keeps another world's resource alive") {
  Either here(false);
  Either there(false);
  std::optional<Handle> box = here.make<Box>({{there.make<Bag>()}});
  CHECK(there.alive_after_collection() == 1);
  box.reset();
  CHECK(here.alive_after_collection() == 0);
  CHECK(there.alive_after_collection() == 0);
}

TEST_CASE("a kind that fails to show its handles loses none") {
  TestRuntime runtime;
  const World world = start(runtime.world(ink("-> END")));
  const auto bag = [&] { return world.registry<Bag>().mint({}).get(); };
  const Handle box = world.registry<Box>().mint({{bag()}, bag()}).get();
  world.registry<Box>().with([&](Registry<Box>& boxes) { boxes.get(box)->jammed = true; }).get();
  CHECK(world.collect().get().at("Bag").live == 2);
  CHECK_THAT(runtime.errors().at(0), Catch::Contains("the lid is stuck"));
}

/// Drives the collector's graph by itself.
struct Graph {
  void root(std::uint64_t id, bool gained) {
    detail::RootChange change;
    (gained ? change.gained : change.lost).push_back({{0, id}});
    counts.apply(std::move(change));
  }
  void link(std::uint64_t id, const std::set<std::uint64_t>& held) {
    detail::RootChange::Links links{{0, id}, {}};
    for (const std::uint64_t other : held) links.held.push_back({0, other});
    counts.apply({.links = {std::move(links)}});
  }
  std::size_t collect() {
    counts.begin_snapshot();
    return counts.end_snapshot().size();
  }

  detail::RootCounts counts;
};

TEST_CASE("a collection looks at what has changed, and not at all that is reachable") {
  constexpr std::uint64_t length = 5000;
  Graph graph;
  graph.root(0, true);
  const auto append = [&](std::uint64_t id) {
    graph.root(id, true);
    graph.link(id, {id - 1});
    graph.link(id - 1, id > 1 ? std::set{id - 2, id} : std::set{id});
    graph.root(id, false);
  };
  for (std::uint64_t id = 1; id < length; ++id) append(id);
  CHECK(graph.collect() == 0);

  const std::uint64_t before = graph.counts.examined();
  for (std::uint64_t round = 0; round < 100; ++round) {
    const std::uint64_t front = 2 * length + round;
    const std::uint64_t old_front = round == 0 ? 0 : front - 1;
    graph.root(round * 37 + 1, true);
    graph.root(round * 37 + 1, false);
    append(length + round);
    graph.root(front, true);
    graph.link(front, {old_front});
    graph.root(old_front, false);
    REQUIRE(graph.collect() == 0);
  }
  CHECK(graph.counts.examined() - before < 1000);
  graph.root(2 * length + 99, false);
  CHECK(graph.collect() == length + 200);
}

TEST_CASE("the collector's graph agrees with a search from the roots") {
  for (const std::uint64_t seed : testing::seeds(100)) {
    std::mt19937_64 random(seed);
    Graph graph;
    std::map<std::uint64_t, std::set<std::uint64_t>> links;
    std::set<std::uint64_t> roots;
    std::uint64_t made = 0;
    const auto any = [&] { return std::next(links.begin(), static_cast<int>(random() % links.size()))->first; };
    const auto change = [&] {
      if (links.size() < 12) {
        links[++made];
        graph.root(*roots.insert(made).first, true);
      }
      const std::uint64_t id = any();
      const std::uint64_t other = any();
      if (random() % 3 == 0) {
        const bool gained = roots.erase(id) == 0;
        if (gained && random() % 4 != 0) return;
        if (gained) roots.insert(id);
        graph.root(id, gained);
      } else if (other != id) {
        if (links[id].size() > random() % 3) links[id].erase(links[id].begin());
        if (random() % 4 != 0) links[id].insert(other);
        graph.link(id, links[id]);
      }
    };
    for (int round = 0; round < 40; ++round) {
      for (int count = 0; count < 10; ++count) change();
      graph.counts.begin_snapshot();
      const bool disturbed = random() % 2 == 0;
      if (disturbed) change();
      std::set<std::uint64_t> reachable;
      for (std::vector<std::uint64_t> open(roots.begin(), roots.end()); !open.empty();) {
        const std::uint64_t id = open.back();
        open.pop_back();
        if (reachable.insert(id).second) open.insert(open.end(), links.at(id).begin(), links.at(id).end());
      }
      for (const detail::Token& token : graph.counts.end_snapshot()) {
        if (reachable.contains(token.id)) FAIL("a reachable token was swept, with the seed " << seed);
        links.erase(token.id);
      }
      if (!disturbed && links.size() != reachable.size()) FAIL("an unreachable token stayed, with the seed " << seed);
    }
    CHECK(made > 12);
  }
}

}  // namespace troupe::test::inner
