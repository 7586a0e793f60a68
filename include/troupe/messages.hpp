#pragma once

/// @file
/// What a flow, a world and a registry take as CAF actors; see `<troupe/caf.hpp>`. Each request does what the C++ call
/// of its name does, and its comment says what it answers. Those with no answer named answer an empty message.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/list.hpp>

#include <troupe/world.hpp>

namespace troupe::msg {

// To a flow or a world.

/// A `FlowIdentity` or a `WorldIdentity`.
struct Identify {};
/// A `Value`.
struct Get {
  std::string variable;
};
struct Set {
  std::string variable;
  Value value;
  StaleChoices choices = StaleChoices::Recheck;  ///< A flow refuses any other.
};
struct SetAll {
  std::map<std::string, Value> values;
  StaleChoices choices = StaleChoices::Recheck;
};
/// The new `Value`.
struct Add {
  std::string variable;
  Value amount;
  StaleChoices choices = StaleChoices::Recheck;
};
/// The new `Value`.
struct Subtract {
  std::string variable;
  Value amount;
  StaleChoices choices = StaleChoices::Recheck;
};
/// `Variables`.
struct GetVariables {};

// To a flow. These answer a `Turn`.

struct Advance {
  std::optional<Pace> pace = {};
};
struct Choose {
  Pick pick;
  Pace pace = Pace::Turn;
};
struct Jump {
  std::string knot;
  std::vector<Value> arguments = {};
  Pace pace = Pace::Turn;
};
struct Interrupt {
  std::string knot;
  std::vector<Value> arguments = {};
  Pace pace = Pace::Turn;
};
struct Resolve {
  AsyncCall call;
  Value result;
  std::optional<Pace> pace = {};
};
struct Fail {
  AsyncCall call;
  std::string reason;
};
struct Cancel {
  AsyncCall call;
};
struct LastTurn {};
struct SetLanguage {
  std::string tag;
};

// The rest of those to a flow.

/// A `CallResult`.
struct CallFunction {
  std::string function;
  std::vector<Value> arguments = {};
};
struct SleepUntil {
  WakeCondition wake;
};
/// A `bool`.
struct CancelSleep {};
/// A `std::int32_t`.
struct Visits {
  std::string knot;
};
/// A `Save`.
struct SaveFlow {
  Recipes recipes = Recipes::Include;
};
/// A `LoadResult`.
struct LoadFlow {
  std::string save;
  LoadOptions options = {};
};
struct Checkpoint {};
struct Reset {
  SpawnOptions options = {};
};
struct Despawn {};

// To a world. `Subscribe` and `Unsubscribe` are in <troupe/caf.hpp>.

/// The flow's `caf::actor`.
struct Spawn {
  SpawnOptions options = {};
};
/// The flow's `caf::actor`, and a `LoadResult`.
struct SpawnSaved {
  std::string save;
  std::string key = {};
  LoadOptions options = {};
};
/// The `caf::actor` of the flow with this key or id, or the error `UnknownName`.
struct Find {
  std::variant<std::string, FlowId> flow;
};
/// A `std::vector<caf::actor>`.
struct ListFlows {};
/// The `caf::actor` of a kind's registry, or the error `UnknownName`.
struct FindRegistry {
  std::string kind;
};
/// An `Observation`. Each change is then an `Event`, so the world must have a subscriber or a listener.
struct Observe {
  std::string variable = {};
};
struct Unobserve {
  ObserverId id{};
};
/// `Retention`.
struct Collect {};
/// `Retention`.
struct GetRetention {};
/// A `TickResult`.
struct Tick {
  std::vector<Move> moves = {};
  Pace pace = Pace::Turn;
};
/// A `Save`.
struct SaveWorld {};
/// A `LoadResult`.
struct LoadWorld {
  std::string save;
  LoadOptions options = {};
};
/// A `LoadResult`.
struct Reload {
  std::string story;  ///< Compiled JSON. Source could name files on the world's machine.
  LoadOptions options = {};
};
/// `WorldEntries`. A mark that has crossed to another process is the default one, so it gets every entry.
struct SaveEntries {
  EntryMark since = {};
};
/// A `LoadResult`.
struct LoadEntries {
  std::vector<std::string> entries;
  LoadOptions options = {};
};
/// A `RecipeList`.
struct GetRecipes {
  std::vector<Handle> tokens;
};
/// A `Value`, which is the handle or `Null`.
struct Restore {
  Recipe recipe = {{"", 0}, {}};
};
struct Journaled {};
/// A `bool`.
struct Superseded {
  TurnId turn;
};
struct Stop {};

// To a registry. In a message, a resource is its kind's `SaveKey` as JSON text.

/// A `Value`, which is the new handle; or `Null`, if the kind's `resolve` gave nothing.
struct Mint {
  std::string key;
};
/// A `Resource`.
struct GetResource {
  Handle handle = {"", 0};
};
/// A `bool`.
struct Contains {
  Handle handle = {"", 0};
};
/// A `bool`: whether it was alive.
struct Remove {
  Handle handle = {"", 0};
};
/// A `std::uint64_t`: how many resources are alive.
struct Count {};

// The answers that the C++ calls have no struct for.

struct FlowIdentity {
  FlowId id{};
  std::string key;
};
struct WorldIdentity {
  WorldId id{};
  std::uint64_t flow_count = 0;
  std::vector<std::string> kinds;
};
struct Variables {
  std::map<std::string, Value> values;
};
struct Observation {
  ObserverId id{};
};
struct Retention {
  HandleRetentionMetrics kinds;
};
struct RecipeList {
  std::vector<Recipe> recipes;
};
struct Resource {
  bool alive = false;
  std::optional<std::string> key;  ///< Nothing if it is dead, or if the kind's `save_key` gives nothing.
};

/// Every type above, and Troupe's own that are answers or events.
using PlainTypes =
    boost::mp11::mp_list<Advance, Choose, Jump, Resolve, Fail, Cancel, LastTurn, Identify, Get, Set, GetVariables,
                         CallFunction, SleepUntil, CancelSleep, Visits, SaveFlow, LoadFlow, Checkpoint, Reset, Despawn,
                         Spawn, SpawnSaved, Find, ListFlows, FindRegistry, Observe, Unobserve, Collect, GetRetention,
                         Tick, SaveWorld, LoadWorld, Reload, SaveEntries, LoadEntries, GetRecipes, Restore, Journaled,
                         Superseded, Stop, Mint, GetResource, Contains, Remove, Count, FlowIdentity, WorldIdentity,
                         Variables, Observation, Retention, RecipeList, Resource, Turn, CallResult, Value, Save,
                         LoadResult, WorldEntries, TickResult, Event, SetAll, Add, Subtract, Interrupt, SetLanguage>;

}  // namespace troupe::msg

namespace troupe::detail {

template <class T>
concept PlainMessage = boost::mp11::mp_contains<msg::PlainTypes, T>::value;

// A message's form on the wire. `type` is its place in `PlainTypes`, so that only the library compiles these.
std::string encode_message(std::size_t type, const void* message);
/// Returns false, and leaves the message as it was, if the text is not one of that type.
bool decode_message(std::size_t type, std::string_view text, void* message);

}  // namespace troupe::detail
