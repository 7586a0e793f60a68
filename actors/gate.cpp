#include "actors/gate.hpp"

#include "core/insist.hpp"
#include "core/on_last_release.hpp"
#include "core/thread_number.hpp"

namespace troupe::actors {
namespace {

constexpr std::uint64_t closed_bit = 1;
constexpr std::uint64_t cutting_bit = 2;
constexpr std::uint64_t one_cut = 4;

constexpr std::uint8_t current_half(std::uint64_t state) { return state / one_cut % 2; }
constexpr std::uint64_t one_in(std::uint8_t half) { return std::uint64_t{1} << (half * 32); }
constexpr std::uint64_t count_in(std::uint64_t counts, std::uint8_t half) {
  return (counts >> (half * 32)) % one_in(1);
}
constexpr std::uint64_t in_flight(std::uint64_t counts) { return count_in(counts, 0) + count_in(counts, 1); }

}  // namespace

std::uint8_t Gate::shard_of_this_thread() const { return detail::number_of_this_thread() & (thread_shards_ - 1); }

// A request counts itself and then looks at the state. Whoever changes the state does so before it adds up the
// counts, so one of the two sees the other.
Pass Gate::enter(std::uint8_t shard, std::uint64_t refuse_if) {
  for (std::uint64_t state = state_; (state & refuse_if) == 0;) {
    const std::uint8_t half = current_half(state);
    shards_[shard].counts += one_in(half);
    Pass pass(this, shard, half);
    state = state_;
    if ((state & refuse_if) == 0 && current_half(state) == half) return pass;
  }
  return {};
}

Pass Gate::try_enter() { return enter(shard_of_this_thread(), closed_bit); }
Pass Gate::enter_anyway() { return enter(thread_shards_, 0); }

void Gate::leave(std::uint8_t shard, std::uint8_t half) {
  const std::uint64_t left = shards_[shard].counts -= one_in(half);
  if (count_in(left, half) > 0) return;
  const std::uint64_t state = state_;
  if (half != current_half(state)) end_cut_if_quiet(state);
  if ((state & closed_bit) != 0 && total() == 0) release_held(std::unique_lock(mutex_));
}

std::uint64_t Gate::total() const {
  std::uint64_t sum = 0;
  for (const Shard& shard : shards_) sum += shard.counts;
  return sum;
}

void Gate::cut() { end_cut_if_quiet(state_ += one_cut + cutting_bit); }

void Gate::end_cut_if_quiet(std::uint64_t state) {
  if ((state & cutting_bit) == 0 || count_in(total(), 1 - current_half(state)) > 0) return;
  // Several threads may get here for one cut, and a slow one even during the next.
  for (const std::uint64_t cuts = state / one_cut; (state & cutting_bit) != 0 && state / one_cut == cuts;) {
    if (state_.compare_exchange_weak(state, state & ~cutting_bit)) return on_quiet_();
  }
}

bool Gate::is_loaded_with(std::size_t requests) const {
  const std::size_t held = held_count_.load(std::memory_order_relaxed);
  const std::uint64_t own = in_flight(shards_[shard_of_this_thread()].counts.load(std::memory_order_relaxed));
  const std::uint64_t released = in_flight(shards_.back().counts.load(std::memory_order_relaxed));
  return (own + released) * thread_shards_ + held >= requests && in_flight(total()) + held >= requests;
}

// Each request that is sent on may lead to another, so if those queued up freely the sender might never finish.
// The wait is bounded, because the sender may be in a callback that needs a lock of this thread's.
void Gate::enter_later(std::function<void(Pass)> send) {
  constexpr std::chrono::milliseconds patience(1);
  {
    std::unique_lock lock(mutex_);
    if (sender_ != std::this_thread::get_id())
      sent_.wait_for(lock, patience, [&] { return sender_ == std::thread::id(); });
  }
  if (Pass pass = try_enter()) return send(std::move(pass));
  hold({.send = std::move(send)});
}

void Gate::hold(Held request) {
  std::unique_lock lock(mutex_);
  if (shut_) return;
  detail::insist([&] { held_.push_back(std::move(request)); });
  state_ |= closed_bit;
  held_count_ = held_.size();
  release_held(std::move(lock));
}

// Nothing is called or destroyed under the lock, since either can answer a request and so run the host's code.
void Gate::release_held(std::unique_lock<std::mutex> lock) {
  if (occupied_) return;
  while (!held_.empty()) {
    set_sender(held_.front().send != nullptr);
    if (held_.front().operation && total() > 0) return;
    Held next = std::move(held_.front());
    held_.pop_front();
    held_count_ = held_.size();
    occupied_ = true;
    lock.unlock();

    // A lease that ends inside the operation leaves the rest to this loop, or many in a row would overflow the stack.
    std::shared_ptr<std::atomic<bool>> half_over;
    if (next.operation) {
      half_over = detail::insist([] { return std::make_shared<std::atomic<bool>>(false); });
      const auto on_release = [this, half_over] {
        if (!half_over->exchange(true)) return;
        std::unique_lock again(mutex_);
        occupied_ = false;
        release_held(std::move(again));
      };
      next.operation(Lease(detail::on_last_release(on_release)));
    } else {
      next.send(enter_anyway());
    }
    next = {};
    if (half_over && !half_over->exchange(true)) return;
    lock.lock();
    occupied_ = false;
  }
  if (!shut_) state_ &= ~closed_bit;
  set_sender(false);
}

void Gate::set_sender(bool sending) {
  const std::thread::id before = std::exchange(sender_, sending ? std::this_thread::get_id() : std::thread::id());
  if (!sending && before != std::thread::id()) sent_.notify_all();
}

void Gate::shut(const Lease& /*lease*/) {
  std::list<Held> dropped;
  const std::scoped_lock lock(mutex_);
  shut_ = true;
  dropped.swap(held_);
  held_count_ = 0;
}

}  // namespace troupe::actors
