#include <cstdio>
#include <exception>
#include <typeindex>
#include <unordered_map>

#include <boost/core/demangle.hpp>
#include <fmt/core.h>

#include <troupe/testing.hpp>

#include "actors/access.hpp"
#include "actors/flow_actor.hpp"
#include "actors/pump.hpp"

namespace troupe::testing {
namespace {

/// `troupe::actors::FlowActor::Run<troupe::Turn>` is `Run`.
const std::string& message_name(const std::type_info& type) {
  thread_local std::unordered_map<std::type_index, std::string> names;
  std::string& name = names[type];
  if (name.empty()) {
    name = boost::core::demangle(type.name());
    name = name.substr(0, name.find('<'));
    name.erase(0, name.rfind(':') + 1);
  }
  return name;
}

void refuse_inside_callback() {
  if (detail::HostScope::active())
    throw Error(ErrorCode::WouldDeadlock, "a binding, observer or callback must not step its test runtime");
}

}  // namespace

/// The work that a blocked thread does: delivering the runtime's messages.
class TestRuntime::Scheduler final : public detail::ThreadWork {
public:
  explicit Scheduler(std::uint64_t seed)
      : seed(seed),
        core(std::make_shared<actors::RuntimeCore>(
            actors::System::Options{
                .interleaving_seed = seed,
                .on_error = [this](std::string_view message) { errors.emplace_back(message); },
                .trace = [this](const actors::Actor& actor, const std::type_info& type) { note(actor, type); },
                .trace_request =
                    [this](const actors::Actor& actor, std::string_view message) {
                      trace.push_back({actor.name(), std::string(message)});
                    }},
            ClockMode::Manual)),
        runtime(new Runtime(actors::RuntimeAccess::runtime(core))) {
    detail::Waker::of_this_thread()->work.push_back(this);
  }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  ~Scheduler() {
    if (std::uncaught_exceptions() > exceptions_) std::fputs(("troupe: " + replay_hint(seed) + "\n").c_str(), stderr);
    runtime.reset();
    std::erase(detail::Waker::of_this_thread()->work, this);
  }

  bool run_one() override {
    const bool ran = core->system.run_one();
    if (const auto flow = std::exchange(last_flow_, nullptr); flow && flow->record.turn_id() != last_turn_)
      cover(*flow);
    return ran;
  }
  [[nodiscard]] bool self_contained() const override { return true; }

  const std::uint64_t seed;
  std::vector<Delivery> trace;
  std::vector<std::string> errors;
  std::vector<Coverage> coverages;
  const std::shared_ptr<actors::RuntimeCore> core;
  std::unique_ptr<Runtime> runtime;

private:
  void note(const actors::Actor& actor, const std::type_info& type) {
    trace.push_back({actor.name(), message_name(type)});
    const auto* flow = coverages.empty() ? nullptr : dynamic_cast<const actors::FlowActor*>(&actor);
    if (flow == nullptr) return;
    if (type != typeid(actors::Resume)) cover(*flow);
    last_flow_ = flow->shared_from_this();
    last_turn_ = flow->record.turn_id();
  }

  /// Only between the flow's steps: the counts of one that is away may yet be rewound.
  void cover(const actors::FlowActor& flow) const {
    for (const Coverage& coverage : coverages) coverage.note_visits(flow);
  }

  const int exceptions_ = std::uncaught_exceptions();
  std::shared_ptr<const actors::FlowActor> last_flow_;
  TurnId last_turn_;
};

TestRuntime::TestRuntime(std::uint64_t seed) : scheduler_(std::make_unique<Scheduler>(seed)) {}
TestRuntime::~TestRuntime() = default;

Runtime& TestRuntime::runtime() { return *scheduler_->runtime; }
std::uint64_t TestRuntime::seed() const { return scheduler_->seed; }

std::optional<Delivery> TestRuntime::step() {
  refuse_inside_callback();
  // A job may only find that its actor is busy, and put the message aside.
  for (const std::size_t before = scheduler_->trace.size(); scheduler_->run_one();) {
    if (scheduler_->trace.size() > before) return scheduler_->trace.back();
  }
  return std::nullopt;
}

bool TestRuntime::step_until(const std::function<bool()>& done) {
  while (!done()) {
    if (!step()) return false;
  }
  return true;
}

void TestRuntime::settle(std::size_t most) {
  refuse_inside_callback();
  for (std::size_t done = 0; detail::Waker::of_this_thread()->run_work();) {
    if (++done <= most) continue;
    throw Error(ErrorCode::Limit,
                fmt::format("the actors are still busy after {} messages; look at the trace for a loop", most));
  }
}

void TestRuntime::allow_shortcuts() { scheduler_->core->system.seeded_shortcuts = true; }

Time TestRuntime::now() const { return scheduler_->core->now(); }
void TestRuntime::advance_clock(Time by) { runtime().advance_clock(by); }

std::vector<Delivery> TestRuntime::trace() const { return scheduler_->trace; }
void TestRuntime::clear_trace() { scheduler_->trace.clear(); }

std::string TestRuntime::trace_text() const {
  std::string text;
  for (std::size_t number = 0; const Delivery& delivery : scheduler_->trace)
    text += fmt::format("{:<3} {} <- {}\n", ++number, delivery.actor, delivery.message);
  return text;
}

const std::vector<std::string>& TestRuntime::errors() const { return scheduler_->errors; }
void TestRuntime::track(const Coverage& coverage) { scheduler_->coverages.push_back(coverage); }

}  // namespace troupe::testing
