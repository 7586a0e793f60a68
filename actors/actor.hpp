#pragma once

// What Troupe's actors need of CAF. Only caf_adapter.cpp and caf_scheduler.hpp include CAF itself, which
// keeps the protocols quick to compile and leaves one place to change for another version of it.

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>

#include <troupe/detail/host_scope.hpp>

#include "actors/run_queue.hpp"

namespace troupe::detail {
class Pump;
}

namespace troupe::actors {

class Actor;
class Mailbox;

/// A message that an actor takes even while it is busy, such as the answer that it is busy waiting for.
struct Interrupt {};

/// A message, with its type erased.
class Letter {
public:
  explicit Letter(bool interrupts) : interrupts(interrupts) {}
  virtual ~Letter() = default;

  // These leave room in front for CAF's mailbox element, so that a message is one allocation.
  static void* operator new(std::size_t size);
  static void operator delete(void* letter);

  virtual void deliver(Actor& receiver) = 0;
  [[nodiscard]] virtual const std::type_info& type() const = 0;

  bool interrupts;
};

/// The protocol side of a CAF actor: a plain class with a `receive(Message&)` for each of its messages.
/// It lives at least until it quits. A message sent to it after that is destroyed unread.
class Actor {
public:
  /// `turn_length` is how many messages it may take before other actors have a turn.
  explicit Actor(std::uint16_t turn_length) : turn_length_(turn_length) {}
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor();

  /// For traces.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Where it should run, if that matters.
  [[nodiscard]] virtual Home* home() const { return nullptr; }

  void post(std::unique_ptr<Letter> letter, Lane lane);
  /// Only between its messages.
  [[nodiscard]] bool busy() const { return busy_; }

  /// For `send_now` and `visit_now`. It succeeds if the actor has nothing to do, and no other thread then runs it until
  /// `give_back`.
  [[nodiscard]] bool borrow();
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
  std::uint16_t turn_length_;
  std::optional<Lane> yield_to_;
  bool busy_ = false;
  bool quitting_ = false;
};

void hand_over(auto& receiver, auto& message) {
  if constexpr (requires { receiver.before_message(); }) receiver.before_message();
  receiver.receive(message);
}

template <class Receiver, class Message>
std::unique_ptr<Letter> letter_for(Message message) {
  struct Typed final : Letter {
    explicit Typed(Message&& message) : Letter(std::is_base_of_v<Interrupt, Message>), message(std::move(message)) {}
    void deliver(Actor& receiver) override { hand_over(static_cast<Receiver&>(receiver), message); }
    [[nodiscard]] const std::type_info& type() const override { return typeid(Message); }

    Message message;
  };
  return std::make_unique<Typed>(std::move(message));
}

/// Messages are delivered in the order that they were sent, whoever sent them.
template <class Receiver, class Message>
void send(Receiver& receiver, Message message, Lane lane = Lane::InFlight) {
  receiver.post(letter_for<Receiver>(std::move(message)), lane);
}

/// From an actor on a worker: if `host` has nothing to do and is not busy, calls `work` as that actor and returns
/// true. It stands for a message and its answer, without their allocations and their trips through the run queue.
bool visit_now(Actor& host, const auto& work) {
  if (!host.borrow()) return false;
  const bool free = !host.busy();
  if (free) detail::contain_errors(work);
  host.give_back();
  return free;
}

/// As `send`, from an actor on a worker. A receiver that has nothing else to do takes the message at once, on this
/// thread. The message must not make it quit, and must be an interrupt if it may be busy.
template <class Receiver, class Message>
void send_now(Receiver& receiver, Message message, Lane lane = Lane::InFlight) {
  if (!receiver.borrow()) return send(receiver, std::move(message), lane);
  detail::contain_errors([&] { hand_over(receiver, message); });
  receiver.give_back();
}

/// A CAF actor system.
class System {
public:
  struct Options {
    unsigned threads = 1;
    /// If set there are no threads: `run_one` delivers one message to an actor drawn with this seed.
    std::optional<std::uint64_t> interleaving_seed = {};
    detail::ErrorReporter on_error = {};
    /// Called before each delivery, with the actor and the message's type.
    std::function<void(const Actor&, const std::type_info&)> trace = {};
  };

  explicit System(Options options);
  ~System();

  /// With a pump, the actor runs only when that is pumped.
  void spawn(const std::shared_ptr<Actor>& actor, std::shared_ptr<detail::Pump> pump = {});

  /// Only with threads.
  void post_at(std::chrono::steady_clock::time_point time, std::weak_ptr<Actor> receiver,
               std::unique_ptr<Letter> letter);

  /// Only without threads. Returns false if no actor has anything to do.
  bool run_one();

  /// Waits for every actor to have quit, and ends the threads.
  void shut_down();

  /// Only without threads: the seed decides whether an idle actor can be borrowed. Otherwise none can.
  bool seeded_shortcuts = false;

private:
  friend class Mailbox;
  struct Caf;

  Options options_;
  RunQueue queue_;  // It outlives CAF, because a sender may still be leaving it when its message has been handled.
  std::unique_ptr<Caf> caf_;
};

}  // namespace troupe::actors
