#include <random>

#include <caf/actor_cast.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/intrusive/lifo_inbox.hpp>
#include <caf/local_actor.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "actors/actor.hpp"
#include "actors/caf_scheduler.hpp"
#include "actors/pump.hpp"
#include "vm/prefetch.hpp"

namespace troupe::actors {
namespace {

/// A mailbox element that owns a letter. CAF sees no content, since a letter is never copied or serialised.
class Envelope final : public caf::mailbox_element {
public:
  /// Builds one in the room that every letter has in front of it.
  static Envelope* around(std::unique_ptr<Letter> letter) {
    Letter* owned = letter.release();
    void* start = dynamic_cast<void*>(owned);
    return ::new (static_cast<std::byte*>(start) - room) Envelope(*owned);
  }

  static void operator delete(Envelope* envelope, std::destroying_delete_t /*tag*/) {
    Letter* letter = &envelope->letter;
    envelope->~Envelope();
    delete letter;
  }

  caf::type_erased_tuple& content() override { return nothing_.content(); }
  [[nodiscard]] const caf::type_erased_tuple& content() const override { return nothing_.content(); }
  caf::message move_content_to_message() override { return {}; }
  [[nodiscard]] caf::message copy_content_to_message() const override { return {}; }

  static constexpr std::size_t room = 96;

  Letter& letter;

private:
  explicit Envelope(Letter& letter) : letter(letter) {}

  caf::message nothing_;
};

static_assert(sizeof(Envelope) <= Envelope::room);

/// Envelopes in order, linked through themselves.
class EnvelopeQueue {
public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }

  [[nodiscard]] const Envelope* front() const { return first_; }

  void push(std::unique_ptr<Envelope> envelope) {
    Envelope* added = envelope.release();
    added->next = nullptr;
    if (empty())
      first_ = added;
    else
      last_->next = added;
    last_ = added;
  }

  /// Fills an empty queue from a chain that runs from the newest to the oldest.
  void fill(caf::mailbox_element* newest) {
    last_ = static_cast<Envelope*>(newest);
    for (Envelope* envelope = last_; envelope != nullptr;) {
      auto* older = static_cast<Envelope*>(std::exchange(envelope->next, first_));
      first_ = std::exchange(envelope, older);
    }
  }

  std::unique_ptr<Envelope> pop() {
    return std::unique_ptr<Envelope>(std::exchange(first_, static_cast<Envelope*>(first_->next)));
  }

private:
  Envelope* first_ = nullptr;
  Envelope* last_ = nullptr;
};

/// A letter that waits on the clock, and does not keep its receiver alive.
struct Delayed final : Letter {
  Delayed(std::weak_ptr<Actor> receiver, std::unique_ptr<Letter> letter)
      : Letter(false), receiver(std::move(receiver)), letter(std::move(letter)) {}

  void deliver(Actor& alive) override { alive.post(std::move(letter), Lane::InFlight); }
  [[nodiscard]] const std::type_info& type() const override { return letter->type(); }

  std::weak_ptr<Actor> receiver;
  std::unique_ptr<Letter> letter;
};

/// What CAF's clock sends to, so that it holds no reference to a mailbox. It passes each letter on at once.
class Postman final : public caf::monitorable_actor {
public:
  explicit Postman(caf::actor_config& config) : monitorable_actor(config) {}

  using monitorable_actor::enqueue;

  void enqueue(caf::mailbox_element_ptr element, caf::execution_unit* /*unit*/) override {
    auto& delayed = static_cast<Delayed&>(static_cast<Envelope&>(*element).letter);
    if (const std::shared_ptr<Actor> receiver = delayed.receiver.lock()) delayed.deliver(*receiver);
  }
};

struct InboxPolicy {
  using mapped_type = caf::mailbox_element;
  using unique_pointer = caf::mailbox_element_ptr;
};

}  // namespace

struct System::Caf {
  Caf(const Options& options, RunQueue& queue)
      : system(configured(options, queue)), random(options.interleaving_seed.value_or(0)) {
    // CAF has given this thread a reference to its logger, which a destructor on any other would wait for for ever.
    caf::logger::set_current_actor_system(nullptr);
    caf::actor_config plain;
    postman = caf::make_actor<Postman, caf::strong_actor_ptr>(system.next_actor_id(), system.node(), &system, plain);
  }

  caf::actor_system_config& configured(const Options& options, RunQueue& queue) {
    if (options.interleaving_seed) return config.set("scheduler.policy", caf::atom("testing"));
    config.module_factories.emplace_back([&queue](caf::actor_system& owner) {
      auto* coordinator = new caf::scheduler::coordinator<LanePolicy>(owner);
      coordinator->data().queue = &queue;
      return coordinator;
    });
    return config.set("scheduler.max-threads", options.threads).set("scheduler.max-throughput", 1000);
  }

  caf::strong_actor_ptr postman;  // It outlives the clock's thread.
  caf::actor_system_config config;
  caf::actor_system system;
  std::mt19937_64 random;
};

/// The CAF actor around an `Actor`. It is a `local_actor` with CAF's lock-free inbox, and not an
/// `event_based_actor`, whose behaviours, streams and timeouts would take half of a parked flow's memory.
class Mailbox final : public caf::local_actor, public caf::resumable {
public:
  Mailbox(caf::actor_config& config, System& system, std::shared_ptr<Actor> actor, std::shared_ptr<detail::Pump> pump)
      : local_actor(config), system_(system), actor_(std::move(actor)), pump_(std::move(pump)) {}

  void launch(caf::execution_unit* /*unit*/, bool /*lazy*/, bool /*hide*/) override {
    // CAF may be destroyed as soon as its count of actors is zero, and it joins only its own threads first.
    if (!pump_) register_at_system();
    inbox_.try_block();
  }

  void accept(Envelope* envelope, Lane lane) {
    if (inbox_.push_front(envelope) == caf::intrusive::inbox_result::unblocked_reader) schedule(lane, envelope);
  }

  bool borrow() {
    const bool allowed =
        !system_.options_.interleaving_seed || (system_.seeded_shortcuts && system_.caf_->random() % 2 == 0);
    return allowed && !pump_ && inbox_.try_unblock();
  }

  void give_back() {
    if (has_letter() || !inbox_.try_block()) schedule(Lane::InFlight, arrived_.front());
  }

  /// Troupe sends through `accept`, and has no use for CAF's own messages.
  void enqueue(caf::mailbox_element_ptr /*element*/, caf::execution_unit* /*unit*/) override {}
  using local_actor::enqueue;

  resume_result resume(caf::execution_unit* /*unit*/, std::size_t most) override {
    const detail::HostScope scope(&system_.options_.on_error);
    Actor& actor = *actor_;
    most = std::min<std::size_t>(most, actor.turn_length_);
    actor.yield_to_.reset();
    for (std::size_t handled = 0; has_letter() || !inbox_.try_block();) {
      if (!has_letter()) continue;
      if (handled == most || actor.yield_to_) {
        schedule(actor.yield_to_.value_or(Lane::InFlight), arrived_.front());
        break;
      }
      if (handled++ > 0) LanePolicy::carry_on();
      deliver((!actor.busy_ && !waiting_.empty() ? waiting_ : arrived_).pop());
      if (actor.quitting_) return close();
    }
    return awaiting_message;
  }

  // Jobs and the `Actor` share one of CAF's references. CAF counts inside its library, where the thread sanitizer
  // cannot see it, so its users would get false reports.
  void intrusive_ptr_add_ref_impl() override { references_.fetch_add(1, std::memory_order_relaxed); }
  void intrusive_ptr_release_impl() override {
    if (--references_ == 0) intrusive_ptr_release(ctrl());
  }

private:
  /// The job holds a reference, which whoever runs it releases.
  void schedule(Lane lane, const Envelope* next) {
    intrusive_ptr_add_ref_impl();
    if (pump_) {
      pump_->post([this] {
        resume(nullptr, 1);
        intrusive_ptr_release_impl();
      });
    } else if (system_.options_.interleaving_seed) {
      home_system().scheduler().enqueue(this);
    } else {
      LanePolicy::schedule(system_.queue_,
                           {static_cast<caf::resumable*>(this), {ctrl(), actor_.get(), next}, lane, actor_->home()});
    }
  }

  bool has_letter() {
    if (!actor_->busy_ && !waiting_.empty()) return true;
    if (arrived_.empty()) arrived_.fill(inbox_.take_head());
    return !arrived_.empty();
  }

  void deliver(std::unique_ptr<Envelope> envelope) {
    Letter& letter = envelope->letter;
    if (actor_->busy_ && !letter.interrupts) return waiting_.push(std::move(envelope));
    if (system_.options_.trace) system_.options_.trace(*actor_, letter.type());
    detail::contain_errors([&] { letter.deliver(*actor_); });
  }

  /// Destroying an unread request answers it.
  resume_result close() {
    for (EnvelopeQueue* queue : {&waiting_, &arrived_}) {
      while (!queue->empty()) queue->pop();
    }
    inbox_.close();
    actor_ = nullptr;
    // `local_actor::cleanup` would also wake the clock's thread, to cancel timeouts that are never set.
    monitorable_actor::cleanup({}, nullptr);  // NOLINT(bugprone-parent-virtual-call)
    unregister_from_system();
    return done;
  }

  std::atomic<std::uint32_t> references_{1};
  System& system_;
  std::shared_ptr<Actor> actor_;
  std::shared_ptr<detail::Pump> pump_;
  caf::intrusive::lifo_inbox<InboxPolicy> inbox_;
  EnvelopeQueue arrived_;
  EnvelopeQueue waiting_;  // Those that came while the actor was busy.
};

void* Letter::operator new(std::size_t size) {
  return static_cast<std::byte*>(::operator new(Envelope::room + size)) + Envelope::room;
}
void Letter::operator delete(void* letter) { ::operator delete(static_cast<std::byte*>(letter) - Envelope::room); }

Actor::~Actor() {
  if (mailbox_ != nullptr) mailbox_->intrusive_ptr_release_impl();
}

void Actor::post(std::unique_ptr<Letter> letter, Lane lane) {
  mailbox_->accept(Envelope::around(std::move(letter)), lane);
}

void Actor::warm_mailbox() const { vm::prefetch(mailbox_, sizeof(Mailbox)); }
bool Actor::borrow() { return mailbox_->borrow(); }
void Actor::give_back() { mailbox_->give_back(); }

System::System(Options options)
    : options_(std::move(options)), queue_(options_.threads), caf_(std::make_unique<Caf>(options_, queue_)) {}
System::~System() = default;

void System::spawn(const std::shared_ptr<Actor>& actor, std::shared_ptr<detail::Pump> pump) {
  caf::actor_system& system = caf_->system;
  caf::actor_config config;
  auto handle = caf::make_actor<Mailbox, caf::strong_actor_ptr>(system.next_actor_id(), system.node(), &system, config,
                                                                *this, actor, std::move(pump));
  actor->mailbox_ = static_cast<Mailbox*>(handle.release()->get());
  actor->mailbox_->launch(nullptr, true, false);
}

void System::post_at(std::chrono::steady_clock::time_point time, std::weak_ptr<Actor> receiver,
                     std::unique_ptr<Letter> letter) {
  Envelope* envelope = Envelope::around(std::make_unique<Delayed>(std::move(receiver), std::move(letter)));
  caf_->system.clock().schedule_message(time, caf_->postman, caf::mailbox_element_ptr(envelope));
}

bool System::run_one() {
  auto& scheduler = static_cast<caf::scheduler::test_coordinator&>(caf_->system.scheduler());
  if (scheduler.jobs.empty()) return false;
  std::swap(scheduler.jobs.front(), scheduler.jobs[caf_->random() % scheduler.jobs.size()]);
  scheduler.run_once();
  return true;
}

void System::shut_down() {
  while (options_.interleaving_seed && run_one()) {
  }
  caf_ = nullptr;
}

}  // namespace troupe::actors
