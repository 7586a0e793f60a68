#include <troupe/flow.hpp>

#include "actors/access.hpp"
#include "actors/flow_actor.hpp"

namespace troupe {
namespace {

using actors::FlowActor;
using detail::VariableEdit;

template <class T = Turn>
Future<T> run_order(const Flow& flow, detail::Order&& order, std::optional<Pace> pace = Pace::Turn) {
  return FlowActor::ask<T>(
      actors::RuntimeAccess::actor(flow),
      FlowActor::Run<T>{.order = std::move(order), .pace = pace, .label = actors::RuntimeAccess::label(flow)});
}

template <class Read, class T = std::invoke_result_t<Read, detail::StateReader&>>
Future<T> read_flow(const actors::FlowPtr& flow, Read read) {
  return FlowActor::ask<T>(flow, FlowActor::Read<T>{.read = std::move(read)});
}

template <class T>
Future<T> edit_flow(const actors::FlowPtr& flow, VariableEdit edit) {
  return FlowActor::ask<T>(flow, FlowActor::Set{.edit = std::move(edit)});
}

}  // namespace

FlowId Flow::id() const { return actor_->id(); }
const std::string& Flow::key() const { return actor_->key(); }

Future<Turn> Flow::advance(std::optional<Pace> pace) const { return run_order(*this, detail::AdvanceOrder{}, pace); }
Future<Turn> Flow::choose(const Pick& pick, Pace pace) const {
  return run_order(*this, detail::ChooseOrder{pick}, pace);
}

Future<Turn> Flow::jump(std::string knot, std::vector<Value> arguments, Pace pace) const {
  return run_order(*this, detail::JumpOrder{std::move(knot), std::move(arguments)}, pace);
}

Future<Turn> Flow::interrupt(std::string knot, std::vector<Value> arguments, Pace pace) const {
  return run_order(*this, detail::InterruptOrder{std::move(knot), std::move(arguments)}, pace);
}

Future<CallResult> Flow::call(std::string function, std::vector<Value> arguments) const {
  return run_order<CallResult>(*this, detail::CallOrder{std::move(function), std::move(arguments)});
}

Future<Turn> Flow::resolve(const AsyncCall& call, Value result, std::optional<Pace> pace) const {
  return run_order(*this, detail::AnswerOrder{call.turn, vm::Request::Kind::Resolve, std::move(result)}, pace);
}

Future<Turn> Flow::fail(const AsyncCall& call, std::string reason) const {
  return run_order(*this, detail::AnswerOrder{call.turn, vm::Request::Kind::Fail, std::move(reason)});
}

Future<Turn> Flow::cancel(const AsyncCall& call) const {
  return run_order(*this, detail::AnswerOrder{call.turn, vm::Request::Kind::Cancel, {}});
}

Future<void> Flow::sleep_until(WakeCondition wake) const {
  return FlowActor::ask<void>(actor_, FlowActor::Sleep{.wake = std::move(wake)});
}
Future<bool> Flow::cancel_sleep() const { return FlowActor::ask<bool>(actor_, FlowActor::CancelSleep{}); }
Future<Turn> Flow::last_turn() const { return FlowActor::ask<Turn>(actor_, FlowActor::LastTurn{}); }

Future<Turn> Flow::set_language(std::string tag) const {
  return FlowActor::ask<Turn>(actor_, FlowActor::SetLanguage{.tag = std::move(tag)});
}

Future<std::string> Flow::language() const { return FlowActor::ask<std::string>(actor_, FlowActor::GetLanguage{}); }

Future<Value> Flow::get(std::string variable) const {
  return read_flow(actor_,
                   [variable = std::move(variable)](detail::StateReader& state) { return state.variable(variable); });
}

Future<void> Flow::set(std::string variable, Value value) const {
  return edit_flow<void>(actor_, VariableEdit::of(std::move(variable), std::move(value)));
}

Future<void> Flow::set(std::map<std::string, Value> values) const {
  return edit_flow<void>(actor_, VariableEdit::of(std::move(values)));
}

Future<Value> Flow::add(std::string variable, Value amount) const {
  return edit_flow<Value>(actor_,
                          VariableEdit::of(std::move(variable), std::move(amount), VariableEdit::Operation::Add));
}

Future<Value> Flow::subtract(std::string variable, Value amount) const {
  return edit_flow<Value>(actor_,
                          VariableEdit::of(std::move(variable), std::move(amount), VariableEdit::Operation::Subtract));
}

Future<std::map<std::string, Value>> Flow::variables() const {
  return read_flow(actor_, [](detail::StateReader& state) { return state.variables(); });
}

Future<std::int32_t> Flow::visits(std::string knot) const {
  return read_flow(actor_, [knot = std::move(knot)](detail::StateReader& state) { return state.visits(knot); });
}

Future<Save> Flow::save_flow_state(Recipes recipes) const {
  return FlowActor::ask<Save>(actor_, FlowActor::SaveState{.recipes = recipes});
}

Future<LoadResult> Flow::load_flow_state(std::string save, LoadOptions options) const {
  return FlowActor::ask<LoadResult>(
      actor_,
      FlowActor::LoadState{.save = std::move(save), .options = std::make_unique<LoadOptions>(std::move(options))});
}

Future<void> Flow::checkpoint() const { return FlowActor::ask<void>(actor_, FlowActor::Checkpoint{}); }

Future<void> Flow::reset(SpawnOptions options) const {
  return FlowActor::ask<void>(actor_, FlowActor::Reset{.options = std::move(options)});
}
Future<void> Flow::despawn() const { return FlowActor::ask<void>(actor_, FlowActor::Despawn{}); }

}  // namespace troupe
