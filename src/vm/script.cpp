#include "vm/script.hpp"

#include <algorithm>
#include <memory>

#include "vm/machine.hpp"

namespace troupe::vm {

Script::Script(story::Tree tree, std::shared_ptr<const story::NotePlan> notes)
    : program(std::move(tree), std::move(notes)), lists(program), defaults(program.globals.size(), Value::integer(0)) {
  for (const story::ListConstant& constant : program.list_constants) {
    Value list = lists.make({}, Origins(constant.origins.begin(), constant.origins.end()));
    Items distinct;
    boost::unordered_flat_set<ItemId> seen;
    for (const ItemId item : constant.items) {
      if (constant.items.size() == 1 || seen.insert(item).second) distinct.push_back(item);
    }
    list_constants.push_back(distinct.empty() ? list : lists.make(distinct));
  }

  const story::ContainerId declarations = program.layout.child(0, story::made_names::declarations);
  if (declarations == none) return;
  const Rules rules(*this, WorldPolicy::isolated(), {}, std::vector<Link>(program.externals.size()));
  FlowState flow;
  WorldState world;  // A `#@world` variable is written here, whatever the preset.
  Machine machine;
  machine.begin(rules, flow, {.kind = Request::Kind::Jump, .target = declarations});
  machine.take_world(world, false);
  while (machine.run() != Stop::Finished) {
  }
  if (machine.status() == Status::Faulted) throw Error(ErrorCode::BadStory, std::string(machine.error()));
  for (std::uint32_t global = 0; global < defaults.size(); ++global) {
    const State& home = rules.scopes[global] == Scope::World ? world.state : flow.local;
    defaults[global] = home.variable(global, defaults);
  }
}

}  // namespace troupe::vm
