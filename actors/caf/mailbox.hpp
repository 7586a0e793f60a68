#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include <caf/actor.hpp>

#include "actors/actor.hpp"
#include "actors/caf/version.hpp"

namespace troupe::actors {

/// What an actor does with CAF's messages. The mailbox lets go of it when the actor quits.
class Protocol {
public:
  virtual ~Protocol() = default;

  /// On the sender's thread, so on several at once. It must not block.
  virtual void receive(caf::mailbox_element& element) = 0;
  /// Has the actor quit, because of an exit message. It runs as that actor.
  virtual void stop() = 0;
};

/// Messages in order, linked through themselves.
class MessageQueue {
public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] const AnyMessage* front() const { return first_; }

  void push(std::unique_ptr<AnyMessage> message);
  /// Fills an empty queue from a chain that runs from the newest to the oldest.
  void fill(AnyMessage* newest);
  std::unique_ptr<AnyMessage> pop();

private:
  AnyMessage* first_ = nullptr;
  AnyMessage* last_ = nullptr;
};

/// The CAF actor around an `Actor`. It has CAF's address, monitors, links and lock-free inbox. It is not an
/// `event_based_actor`, whose behaviours, streams and timeouts would add much to a parked flow's memory.
class Mailbox final : public version::ActorBase<Mailbox> {
public:
  Mailbox(caf::actor_config& config, System& system, std::shared_ptr<Actor> actor, std::shared_ptr<detail::Pump> pump);

  /// The actor's handle. The first call gives the actor its protocol, so one that no host has asked for has none.
  caf::actor handle(const std::function<std::shared_ptr<Protocol>()>& make_protocol);
  [[nodiscard]] const System::Options& options() const { return system_.options_; }

  [[nodiscard]] detail::Pump* pump() const { return pump_.get(); }

  void post(std::unique_ptr<AnyMessage> message, Lane lane);
  /// Takes a message from CAF. Returns false if the actor has quit.
  bool receive(caf::mailbox_element& element, version::Context* context);

  bool borrow();
  bool borrow_soon();
  bool borrow_for_loop(bool is_waiting);
  bool has_message();
  void give_back();

  [[nodiscard]] const char* name() const override { return "troupe"; }
  resume_result resume(version::Context* context, std::size_t most) override;

  // Jobs and the `Actor` share one of CAF's references. CAF counts inside its library, where the thread sanitizer
  // cannot see it, so its users would get false reports.
  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release();

private:
  struct Exit;

  vm::Needs own_memory();
  void schedule(Lane lane, const vm::Needs& needs);
  void deliver(std::unique_ptr<AnyMessage> message);
  resume_result close();

  std::atomic<std::uint32_t> references_{1};
  bool has_protocol_ = false;  // Under CAF's lock of this actor.
  bool goes_to_back_ = false;  // Its job is at the front of a host's worker, and is to wait behind the others.
  std::uint8_t counted_in_;    // Its shard of the running actors.
  System& system_;
  std::shared_ptr<Actor> actor_;
  std::shared_ptr<detail::Pump> pump_;
  version::Inbox inbox_;
  MessageQueue arrived_;
  MessageQueue waiting_;              // Those that came while the actor was busy.
  std::weak_ptr<Protocol> protocol_;  // Set once, before there is a handle to send to.
};

}  // namespace troupe::actors
