#include "actors/caf/mailbox.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <caf/actor_cast.hpp>
#include <caf/detail/sync_request_bouncer.hpp>
#include <caf/sec.hpp>
#include <caf/system_messages.hpp>

#include "actors/caf/system.hpp"
#include "actors/pump.hpp"
#include "vm/prefetch.hpp"

namespace troupe::actors {

void MessageQueue::push(std::unique_ptr<AnyMessage> message) {
  AnyMessage* added = message.release();
  added->next = nullptr;
  (empty() ? first_ : last_->next) = added;
  last_ = added;
}

void MessageQueue::fill(AnyMessage* newest) {
  last_ = newest;
  for (AnyMessage* message = newest; message != nullptr;) {
    AnyMessage* older = std::exchange(message->next, first_);
    first_ = std::exchange(message, older);
  }
}

std::unique_ptr<AnyMessage> MessageQueue::pop() {
  return std::unique_ptr<AnyMessage>(std::exchange(first_, first_->next));
}

/// CAF may send an exit message while it holds this actor's lock, so the message waits in the inbox.
struct Mailbox::Exit final : AnyMessage {
  Exit(caf::exit_msg exit, std::shared_ptr<Protocol> protocol)
      : AnyMessage(false), exit(std::move(exit)), protocol(std::move(protocol)) {}

  void deliver(Actor& receiver) override {
    Mailbox& mailbox = receiver.mailbox();
    mailbox.unlink_from(exit.source);
    if (!exit.reason) return;
    mailbox.exclusive_critical_section([&] {
      if (!mailbox.fail_state_) mailbox.fail_state_ = std::move(exit.reason);
    });
    protocol->stop();
  }
  [[nodiscard]] const std::type_info& type() const override { return typeid(caf::exit_msg); }

  caf::exit_msg exit;
  std::shared_ptr<Protocol> protocol;
};

Mailbox::Mailbox(caf::actor_config& config, System& system, std::shared_ptr<Actor> actor,
                 std::shared_ptr<detail::Pump> pump)
    : ActorBase(config),
      counted_in_(system.state_->running.add()),
      system_(system),
      actor_(std::move(actor)),
      pump_(std::move(pump)) {
  inbox_.try_block();
}

caf::actor Mailbox::handle(const std::function<std::shared_ptr<Protocol>()>& make_protocol) {
  std::shared_ptr<Protocol> made;
  exclusive_critical_section([&] {
    if (has_protocol_) return;
    protocol_ = made = make_protocol();
    has_protocol_ = true;
  });
  // CAF destroys the functor when the actor quits, or at once if it has.
  if (made) attach_functor([made] {});
  return caf::actor_cast<caf::actor>(ctrl());
}

void Mailbox::post(std::unique_ptr<AnyMessage> message, Lane lane) {
  AnyMessage* added = message.release();
  if (inbox_.push_front(added) != caf::intrusive::inbox_result::unblocked_reader) return;
  // Nothing runs the actor until it is scheduled, so the message is still there.
  vm::Needs needs = own_memory();
  added->add_to(needs);
  schedule(lane, needs);
}

vm::Needs Mailbox::own_memory() {
  constexpr std::size_t usual_actor_bytes = 384;
  vm::Needs needs;
  needs.add(ctrl(), sizeof(*ctrl()) + sizeof(Mailbox));
  needs.add(actor_.get(), usual_actor_bytes);
  return needs;
}

// The protocol holds the actor's world, and so keeps `system_` alive.
bool Mailbox::receive(caf::mailbox_element& element, version::Context* context) {
  const std::shared_ptr<Protocol> protocol = getf(is_terminated_flag) ? nullptr : protocol_.lock();
  if (!protocol) {
    caf::detail::sync_request_bouncer{caf::make_error(caf::sec::request_receiver_down)}(element);
    return false;
  }
  const detail::HostScope scope(&options().on_error);
  const bool from_host = element.sender && element.sender->home_system == options().host;
  const version::ContextScope running(options().host, from_host ? context : nullptr);
  if (const auto* exit = version::get_if<caf::exit_msg>(element)) {
    post(std::make_unique<Exit>(*exit, protocol), Lane::InFlight);
  } else {
    detail::contain_errors([&] { protocol->receive(element); });
  }
  // The sender may be the host's code on a worker.
  Workers::release_held();
  return true;
}

bool Mailbox::borrow() {
  const bool allowed = !options().interleaving_seed || (system_.seeded_shortcuts && system_.state_->random() % 2 == 0);
  return allowed && !pump_ && inbox_.try_unblock();
}

bool Mailbox::borrow_soon() {
  if (options().interleaving_seed) return false;
  // It only reads until the inbox is free, so that it takes no cache line from the thread that has it.
  return spin_until([&] { return inbox_.blocked() && borrow(); }, std::chrono::microseconds(4));
}

bool Mailbox::borrow_for_loop(bool is_waiting) {
  if (options().interleaving_seed) return system_.seeded_shortcuts ? borrow() : inbox_.try_unblock();
  // Waking this thread may have taken the core from that worker, and then spinning alone would never succeed.
  constexpr std::chrono::microseconds nap(20);
  for (int naps = is_waiting ? 4 : 0; !spin_until([&] { return borrow(); }); --naps) {
    if (naps == 0) return false;
    std::this_thread::sleep_for(nap);
  }
  return true;
}

void Mailbox::give_back() {
  if (has_message() || !inbox_.try_block()) schedule(Lane::InFlight, {});
}

caf::resumable::resume_result Mailbox::resume(version::Context* context, std::size_t most) {
  if (std::exchange(goes_to_back_, false)) return resume_later;
  const version::ContextScope running(options().host, context);
  const detail::HostScope scope(&options().on_error);
  Actor& actor = *actor_;
  most = std::min<std::size_t>(most, actor.most_messages_);
  actor.yield_to_.reset();
  for (std::size_t handled = 0; has_message() || !inbox_.try_block();) {
    if (!has_message()) continue;
    if (handled == most || actor.yield_to_) {
      if (options().host != nullptr && !pump_) return resume_later;
      vm::Needs needs = own_memory();
      if (!arrived_.empty()) arrived_.front()->add_to(needs);
      actor.add_to(needs);
      schedule(actor.yield_to_.value_or(Lane::InFlight), needs);
      break;
    }
    if (handled++ > 0) Workers::note_next_message();
    deliver((!actor.busy_ && !waiting_.empty() ? waiting_ : arrived_).pop());
    if (actor.quitting_) return close();
  }
  return awaiting_message;
}

void Mailbox::release() {
  if (--references_ == 0) intrusive_ptr_release(ctrl());
}

// The job holds a reference, which whoever runs it releases.
void Mailbox::schedule(Lane lane, const vm::Needs& needs) {
  retain();
  if (pump_) {
    pump_->post([this] {
      resume(nullptr, 1);
      release();
    });
  } else if (Workers* workers = system_.state_->workers.get()) {
    workers->schedule({static_cast<caf::resumable*>(this), needs, lane, actor_->affinity()});
  } else if (version::Context* context = version::ContextScope::of(*ctrl())) {
    // New work must not go first, or two actors that answer each other would keep the worker to themselves.
    goes_to_back_ = lane != Lane::InFlight;
    version::schedule_next(*context, this);
  } else {
    version::schedule(home_system(), this);
  }
}

bool Mailbox::has_message() {
  if (!actor_->busy_ && !waiting_.empty()) return true;
  if (arrived_.empty()) arrived_.fill(inbox_.take_head());
  return !arrived_.empty();
}

void Mailbox::deliver(std::unique_ptr<AnyMessage> message) {
  if (actor_->busy_ && !message->interrupts) return waiting_.push(std::move(message));
  if (options().trace) options().trace(*actor_, message->type());
  detail::contain_errors([&] { message->deliver(*actor_); });
}

// Destroying an unread request answers it.
caf::resumable::resume_result Mailbox::close() {
  for (MessageQueue* queue : {&waiting_, &arrived_}) {
    while (!queue->empty()) queue->pop();
  }
  inbox_.close();
  actor_ = nullptr;
  cleanup(caf::error(fail_state_), nullptr);
  system_.state_->running.remove(counted_in_);
  return done;
}

Actor::~Actor() {
  if (mailbox_ != nullptr) mailbox_->release();
}

void Actor::post(std::unique_ptr<AnyMessage> message, Lane lane) { mailbox_->post(std::move(message), lane); }
detail::Pump* Actor::pump() const { return mailbox_->pump(); }
bool Actor::borrow() { return mailbox_->borrow(); }
bool Actor::borrow_soon() { return mailbox_->borrow_soon(); }
bool Actor::borrow_for_loop(bool is_waiting) { return mailbox_->borrow_for_loop(is_waiting); }
bool Actor::has_message() { return mailbox_->has_message(); }
void Actor::give_back() { mailbox_->give_back(); }
void Actor::warm_mailbox() const { vm::prefetch(mailbox_, sizeof(Mailbox)); }

}  // namespace troupe::actors
