#pragma once

// What Troupe's actors need of CAF. Only actors/caf includes CAF itself, which keeps the protocols quick to compile
// and the same for each version of it.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <troupe/detail/host_scope.hpp>

#include "actors/run_queue.hpp"
#include "core/insist.hpp"

namespace caf {
class actor_system;  // NOLINT(readability-identifier-naming)
}

namespace troupe::detail {
class Pump;
}

namespace troupe::actors {

class Actor;
class Mailbox;

/// A message that an actor takes even while it is busy, such as the answer that it is busy waiting for.
struct Interrupt {};

/// A message between Troupe's actors, with its type erased. It is one allocation, and one virtual call finds its
/// handler.
class AnyMessage {
public:
  using node_type = AnyMessage;  // CAF's inbox asks for this and `next`.

  explicit AnyMessage(bool interrupts) : interrupts(interrupts) {}
  virtual ~AnyMessage() = default;

  virtual void deliver(Actor& receiver) = 0;
  [[nodiscard]] virtual const std::type_info& type() const = 0;
  /// The memory that delivering it will need.
  virtual void add_to(vm::Needs& /*needs*/) const {}

  AnyMessage* next = nullptr;
  bool interrupts;
};

/// The protocol side of a CAF actor: a plain class with a `receive(Message&)` for each of its messages.
/// It lives at least until it quits. A message sent to it after that is destroyed unread.
class Actor {
public:
  /// `most_messages` is how many messages it may take before other actors run.
  explicit Actor(std::uint16_t most_messages) : most_messages_(most_messages) {}
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor();

  /// For traces.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Where it should run, if that matters.
  [[nodiscard]] virtual Affinity* affinity() const { return nullptr; }

  /// Between its messages, on the thread that ran the last: the memory that its next will need.
  virtual void add_to(vm::Needs& /*needs*/) {}

  void post(std::unique_ptr<AnyMessage> message, Lane lane);
  /// Once it has been spawned.
  [[nodiscard]] Mailbox& mailbox() const { return *mailbox_; }
  /// The loop that it is pinned to, if any. Once it has been spawned.
  [[nodiscard]] detail::Pump* pump() const;
  /// Only between its messages.
  [[nodiscard]] bool busy() const { return busy_; }

  /// For `send_now` and `visit_now`. It succeeds if the actor has nothing to do, and no other thread then runs it until
  /// `give_back`.
  [[nodiscard]] bool borrow();
  /// The same, for one that another thread may have just borrowed. It tries for a few microseconds.
  [[nodiscard]] bool borrow_soon();
  /// The same for a loop's thread. It waits a moment, since the worker that sent it a message may still be in the
  /// actor; and longer if the actor `is_waiting` for this thread, and so will soon have nothing to do.
  [[nodiscard]] bool borrow_for_loop(bool is_waiting);
  /// While it is borrowed: whether it has a message that it could take now.
  [[nodiscard]] bool has_message();
  void give_back();
  void warm_mailbox() const;

protected:
  /// While an actor is busy, messages other than interrupts wait, in order.
  void set_busy(bool busy) { busy_ = busy; }
  /// Lets other actors run before the next message, and then waits in `lane`.
  void yield(Lane lane) { yield_to_ = lane; }
  void quit() { quitting_ = true; }

private:
  friend class Mailbox;
  friend class System;

  Mailbox* mailbox_ = nullptr;  // A counted reference to the CAF actor.
  std::uint16_t most_messages_;
  std::optional<Lane> yield_to_;
  bool busy_ = false;
  bool quitting_ = false;
};

void dispatch(auto& receiver, auto& message) {
  if constexpr (requires { receiver.before_message(); }) receiver.before_message();
  receiver.receive(message);
}

template <class Receiver, class Given>
std::unique_ptr<AnyMessage> any_message_for(Given&& message) {
  using Message = std::remove_cvref_t<Given>;
  struct Typed final : AnyMessage {
    explicit Typed(Given&& message)
        : AnyMessage(std::is_base_of_v<Interrupt, Message>), message(std::forward<Given>(message)) {}
    void deliver(Actor& receiver) override { dispatch(static_cast<Receiver&>(receiver), message); }
    [[nodiscard]] const std::type_info& type() const override { return typeid(Message); }
    void add_to(vm::Needs& needs) const override {
      needs.add(this, sizeof(*this));
      if constexpr (requires { message.reply.rendezvous(); }) needs.add(message.reply.rendezvous(), 128);
    }

    Message message;
  };
  return detail::insist([&] { return std::make_unique<Typed>(std::forward<Given>(message)); });
}

/// Messages are delivered in the order that they were sent, whoever sent them.
template <class Receiver, class Message>
void send(Receiver& receiver, Message&& message, Lane lane = Lane::InFlight) {
  receiver.post(any_message_for<Receiver>(std::forward<Message>(message)), lane);
}

/// Calls `work` as a borrowed actor, unless that is busy, and gives the actor back. Returns whether it called it.
bool visit_borrowed(Actor& actor, const auto& work, bool interrupt) {
  const bool free = interrupt || !actor.busy();
  if (free) detail::contain_errors(work);
  actor.give_back();
  return free;
}

/// From an actor on a worker: if `actor` has nothing to do and is not busy, calls `work` as that actor and returns
/// true. It stands for a message and its answer, without their allocations and their trips through the run queue.
/// What it is busy waiting for can visit it as an `interrupt`.
bool visit_now(Actor& actor, const auto& work, bool interrupt = false) {
  return actor.borrow() && visit_borrowed(actor, work, interrupt);
}

/// The same, waiting a few microseconds for the actor.
bool visit_soon(Actor& actor, const auto& work) { return actor.borrow_soon() && visit_borrowed(actor, work, false); }

/// As `send`, from an actor on a worker. A receiver that has nothing else to do takes the message at once, on this
/// thread. The message must not make it quit, and must be an interrupt if it may be busy.
template <class Receiver, class Message>
void send_now(Receiver& receiver, Message message, Lane lane = Lane::InFlight) {
  if (!receiver.borrow()) return send(receiver, std::move(message), lane);
  detail::contain_errors([&] { dispatch(receiver, message); });
  receiver.give_back();
}

/// Where actors run: a CAF actor system of the host's, or one of its own.
class System {
public:
  struct Options {
    unsigned threads = 1;
    /// If set, its scheduler and its clock do the work, and there are no other threads.
    caf::actor_system* host = nullptr;
    /// If set there are no threads: `run_one` delivers one message to an actor drawn with this seed.
    std::optional<std::uint64_t> interleaving_seed = {};
    detail::ErrorReporter on_error = {};
    /// Called before each delivery, with the actor and the message's type.
    std::function<void(const Actor&, const std::type_info&)> trace = {};
    /// The same for a CAF message, which an actor takes as it is sent, even while its step is away.
    std::function<void(const Actor&, std::string_view message)> trace_request = {};
  };

  explicit System(Options options);
  ~System();

  [[nodiscard]] unsigned workers() const;

  /// With a pump, the actor runs only when that is pumped.
  void spawn(const std::shared_ptr<Actor>& actor, std::shared_ptr<detail::Pump> pump = {});

  /// Only with threads. The message does not keep its receiver alive meanwhile.
  void post_at(std::chrono::steady_clock::time_point time, std::weak_ptr<Actor> receiver,
               std::unique_ptr<AnyMessage> message);

  /// Only without threads. Returns false if no actor has anything to do.
  bool run_one();

  /// For a `HostScope` around a request that is refused on the host's thread.
  [[nodiscard]] const detail::ErrorReporter* reporter() const { return &options_.on_error; }

  /// Waits for every actor to have quit, and ends its own threads.
  void shut_down();

  /// Only without threads: the seed decides whether an idle actor can be borrowed. Otherwise none can.
  bool seeded_shortcuts = false;

private:
  friend class Mailbox;
  struct State;

  Options options_;
  std::shared_ptr<const detail::ErrorReporter> on_error_;  // The host's. That in the options holds it weakly.
  std::unique_ptr<State> state_;
};

}  // namespace troupe::actors
