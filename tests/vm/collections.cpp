#include "vm/collections.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "vm/support.hpp"

namespace troupe::test {
namespace {

using Model = std::map<std::int32_t, std::int32_t>;

bool holds_the_same(const vm::Entries& entries, const Model& model) {
  bool same = entries.size() == model.size() && entries.weight() == model.size();
  auto wanted = model.begin();
  std::uint32_t index = 0;
  entries.for_each([&](const vm::Entries::Entry& entry) {
    same = same && entry.key.as_int() == wanted->first && entry.value.as_int() == wanted->second &&
           &entries[index] == &entry;
    if (!same) return;
    ++wanted;
    ++index;
  });
  return same;
}

}  // namespace

TEST_CASE("entries behave as a std::map does, and an edit leaves older versions alone") {
  for (std::uint32_t seed = 1; seed <= 20; ++seed) {
    INFO("seed " << seed);
    std::mt19937 random(seed);
    std::vector<std::pair<vm::Entries, Model>> kept;
    vm::Entries entries;
    Model model;
    for (std::int32_t step = 0; step < 600; ++step) {
      const auto key = static_cast<std::int32_t>(random() % (std::uint64_t{seed} * 12)) - 5;
      const vm::Entries::Entry entry{vm::Value::integer(key), vm::Value::integer(step)};
      const auto [index, found] = entries.locate(entry.key);
      REQUIRE((found == model.contains(key) && index == std::distance(model.begin(), model.lower_bound(key))));
      if (found && random() % 2 == 0) {
        entries = entries.erased(index);
        model.erase(key);
      } else {
        entries = found ? entries.replaced(index, entry) : entries.inserted(index, entry);
        model[key] = step;
      }
      if (step % 20 == 0) kept.emplace_back(entries, model);
    }
    for (const auto& [old_entries, old_model] : kept) REQUIRE(holds_the_same(old_entries, old_model));
  }
}

TEST_CASE("versions of a collection compare, and count their tokens, as a full scan does") {
  std::mt19937 random(1);
  std::vector<vm::Value> versions{vm::make_collection(vm::Type::Array, {})};
  const auto entries_of = [](const vm::Value& value) { return value.object<vm::Collection>().entries; };
  const auto any_version = [&] {
    return versions[versions.size() - 1 - random() % std::min<std::size_t>(versions.size(), 4)];
  };
  for (int step = 0; step < 1500; ++step) {
    const vm::Value before = any_version();
    const vm::Entries old = entries_of(before);
    const vm::Value nested = versions[random() % std::min<std::size_t>(versions.size(), 30)];
    const vm::Entries::Entry entry{{}, random() % 8 == 0 ? nested : vm::Value::handle({0, random() % 3})};
    const auto index = static_cast<std::uint32_t>(random() % (old.size() + 1));
    const auto edit = index == old.size() ? 0 : random() % 4;
    const vm::Entries next = edit <= 1   ? old.inserted(index, entry)
                             : edit == 2 ? old.replaced(index, entry)
                                         : old.erased(index);
    const vm::Value after = versions.emplace_back(vm::make_collection(vm::Type::Array, next));

    const vm::Value other = any_version();
    std::map<vm::Token, std::int64_t> left_over;
    vm::TokenBalance balance;
    for (const auto& [value, times] : {std::pair(&after, 1), std::pair(&other, -1)}) {
      std::vector<vm::Token> tokens;
      add_tokens(*value, tokens);
      for (const vm::Token& token : tokens) left_over[token] += times;
      balance.add(*value, times);
    }
    balance.settle([&](vm::Token token, std::int64_t times) { left_over[token] -= times; });
    REQUIRE(std::ranges::all_of(left_over, [](const auto& count) { return count.second == 0; }));

    std::vector<vm::Entries::Entry> copies;
    next.for_each([&](const vm::Entries::Entry& member) { copies.push_back(member); });
    REQUIRE(same(after, vm::make_collection(vm::Type::Array, vm::Entries(copies))));
    REQUIRE(same(before, after) == (edit == 2 && same(old[index].value, entry.value)));
  }
}

TEST_CASE("values of every type pass from the host through a story and back") {
  const Story story = Story::from_source("LIST tools = axe, saw\n=== function same(value)\n~ return value\n");
  const Value value = GENERATE(as<Value>(), true, -7, 1.5, "text", List{{"tools.axe", "tools.saw"}},
                               DivertTarget{"same"}, Handle("Lamp", 3), Array{1, Null{}, Array{}},
                               Map{{1, "one"}, {"two", 2}}, Record{"Npc", {{"age", 3}}}, Closure{"same", {1}});
  CHECK(DirectFlow(story).call("same", {value}).value == value);
}

TEST_CASE("the fallbacks of troupe.ink play where its externals are unknown") {
  // Another runtime would find no binding for these, as this one finds none under another name.
  std::string json = compile_text(
                         "INCLUDE troupe.ink\n"
                         "{troupe_length(troupe_push(troupe_array(), 5))} {troupe_has(troupe_map(), 1)}\n"
                         "-> wait_for_timer(0) ->\nAwake.\n",
                         "story.ink")
                         .json;
  for (std::size_t at = 0; (at = json.find("troupe_", at)) != std::string::npos;) json[at] = 'g';
  DirectFlow flow(Story::from_json(json));
  const Turn turn = flow.advance();
  CHECK(turn.text() == "0 false\n");
  REQUIRE(turn.choices.size() == 1);
  CHECK(flow.choose(0).text() == "Awake.\n");
}

}  // namespace troupe::test
