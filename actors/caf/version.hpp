#pragma once

// What differs between CAF 0.17.6 and 1.1, under one set of names. version_0.17.6.cpp and version_1.1.cpp each
// define the functions.

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include <caf/abstract_actor.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/config.hpp>
#include <caf/intrusive/lifo_inbox.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/resumable.hpp>
#if CAF_VERSION == 1706
#include <caf/monitorable_actor.hpp>
#endif

#include "actors/actor.hpp"
#include "actors/workers.hpp"

namespace troupe::actors::version {

#if CAF_VERSION == 1706

using Context = caf::execution_unit;

struct InboxPolicy {
  using mapped_type = AnyMessage;
  using unique_pointer = std::unique_ptr<AnyMessage>;
};
using Inbox = caf::intrusive::lifo_inbox<InboxPolicy>;

/// The least that CAF can address, monitor, link and schedule. `Self` has `receive`, `retain` and `release`.
template <class Self>
class ActorBase : public caf::monitorable_actor, public caf::resumable {
public:
  using monitorable_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr element, Context* context) final { self().receive(*element, context); }
  void intrusive_ptr_add_ref_impl() final { self().retain(); }
  void intrusive_ptr_release_impl() final { self().release(); }

private:
  friend Self;

  explicit ActorBase(caf::actor_config& config) : monitorable_actor(config) {}

  Self& self() { return static_cast<Self&>(*this); }
};

#else

using Context = caf::scheduler;
using Inbox = caf::intrusive::lifo_inbox<AnyMessage>;

template <class Self>
class ActorBase : public caf::abstract_actor, public caf::resumable {
public:
  bool enqueue(caf::mailbox_element_ptr element, Context* context) final { return self().receive(*element, context); }
  void ref_resumable() const noexcept final { self().retain(); }
  void deref_resumable() const noexcept final { self().release(); }
  void setup_metrics() {}

private:
  friend Self;

  explicit ActorBase(caf::actor_config& config) : abstract_actor(config) {}

  // CAF calls it on an actor that has lost its last reference and is still running, which a `Mailbox` never has.
  void force_close_mailbox() final {}

  Self& self() const { return static_cast<Self&>(const_cast<ActorBase&>(*this)); }
};

#endif

/// While one of these exists, the thread is running a job of a host's system, and what it wakes there can stay on its
/// worker. CAF's work stealing is several times as slow when every job is given to the system as a whole.
class ContextScope {
public:
  ContextScope(const caf::actor_system* system, Context* context)
      : outer_(std::exchange(innermost, this)), system_(system), context_(context) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() { innermost = outer_; }

  /// Null unless the actor is of that system.
  static Context* of(const caf::actor_control_block& actor) {
    return innermost != nullptr && innermost->system_ == actor.home_system ? innermost->context_ : nullptr;
  }

private:
  static inline thread_local constinit const ContextScope* innermost = nullptr;

  const ContextScope* outer_;
  const caf::actor_system* system_;
  Context* context_;
};

/// The message, if it is one `T`.
template <class T>
const T* get_if(const caf::mailbox_element& element) {
  const auto& content = element.content();
  return content.size() == 1 && content.template match_element<T>(0) ? &content.template get_as<T>(0) : nullptr;
}

/// What the answer to a message needs.
struct ReturnAddress {
  caf::strong_actor_ptr receiver;
  caf::strong_actor_ptr sender;
  caf::message_id id;
  std::vector<caf::strong_actor_ptr> stages = {};  ///< In 0.17.6, the actors of a composition that come next.
};

ReturnAddress return_address(caf::strong_actor_ptr receiver, const caf::mailbox_element& element);
/// Returns false if there is nobody to answer.
bool answer(ReturnAddress address, caf::message message);
/// With no sender.
void send(const caf::strong_actor_ptr& receiver, caf::message message);

/// Makes a system whose jobs go to `workers`, which it stops when it ends; or, with none, wait in `test_jobs`.
/// `config` must outlive it.
std::unique_ptr<caf::actor_system> make_system(caf::actor_system_config& config, Workers* workers);
/// For a system with workers. It is apart from `make_system`, since CAF does not survive an exception while it starts.
void start_clock(caf::actor_system& system);
std::deque<caf::resumable*>& test_jobs(caf::actor_system& system);

// Each of these takes over one reference to the job.
void schedule(caf::actor_system& system, caf::resumable* job);
/// Under CAF's work stealing, the context's worker runs it next.
void schedule_next(Context& context, caf::resumable* job);

/// Whatever a job schedules in this context goes to the system's scheduler.
Context* context_of(caf::actor_system& system);

/// `function` runs on the thread of the system's clock.
void call_at(caf::actor_system& system, std::chrono::steady_clock::time_point time, std::function<void()> function);

}  // namespace troupe::actors::version
