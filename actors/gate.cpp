#include "actors/gate.hpp"

namespace troupe::actors {
namespace {

constexpr int count_bits = 31;
constexpr std::uint64_t half_bit = std::uint64_t{1} << 62;
constexpr std::uint64_t closed_bit = std::uint64_t{1} << 63;

constexpr std::uint8_t current_half(std::uint64_t word) { return (word & half_bit) != 0 ? 1 : 0; }
constexpr std::uint64_t one_in(std::uint8_t half) { return std::uint64_t{1} << (half * count_bits); }
constexpr std::uint64_t count_in(std::uint64_t word, std::uint8_t half) { return word / one_in(half) % one_in(1); }
constexpr std::uint64_t in_flight(std::uint64_t word) { return count_in(word, 0) + count_in(word, 1); }

}  // namespace

Pass Gate::enter(bool even_if_closed) {
  std::uint64_t word = word_.load(std::memory_order_relaxed);
  while (even_if_closed || (word & closed_bit) == 0) {
    if (word_.compare_exchange_weak(word, word + one_in(current_half(word)))) return {this, current_half(word)};
  }
  return {};
}

Pass Gate::try_enter() { return enter(false); }
Pass Gate::enter_anyway() { return enter(true); }

void Gate::leave(std::uint8_t half) {
  const std::uint64_t word = word_ -= one_in(half);
  if (half != current_half(word) && count_in(word, half) == 0) on_quiet_();
  if ((word & closed_bit) != 0 && in_flight(word) == 0) release_held(std::unique_lock(mutex_));
}

void Gate::cut() {
  const std::uint64_t before = word_.fetch_xor(half_bit);
  if (count_in(before, current_half(before)) == 0) on_quiet_();
}

std::size_t Gate::load() const {
  return in_flight(word_.load(std::memory_order_relaxed)) + held_count_.load(std::memory_order_relaxed);
}

void Gate::hold(Held request) {
  std::unique_lock lock(mutex_);
  if (shut_) return;
  word_ |= closed_bit;
  held_.push_back(std::move(request));
  held_count_ = held_.size();
  release_held(std::move(lock));
}

// Nothing is called or destroyed under the lock, since either can answer a request and so run the host's code.
void Gate::release_held(std::unique_lock<std::mutex> lock) {
  if (occupied_) return;
  while (!held_.empty()) {
    if (held_.front().operation && in_flight(word_) > 0) return;
    Held next = std::move(held_.front());
    held_.pop_front();
    held_count_ = held_.size();
    occupied_ = true;
    lock.unlock();

    // A lease that ends inside the operation leaves the rest to this loop, or many in a row would overflow the stack.
    std::shared_ptr<std::atomic<bool>> half_over;
    if (next.operation) {
      half_over = std::make_shared<std::atomic<bool>>(false);
      next.operation(Lease(this, [this, half_over](const void*) {
        if (!half_over->exchange(true)) return;
        std::unique_lock again(mutex_);
        occupied_ = false;
        release_held(std::move(again));
      }));
    } else {
      next.send(enter_anyway());
    }
    next = {};
    if (half_over && !half_over->exchange(true)) return;
    lock.lock();
    occupied_ = false;
  }
  if (!shut_) word_ &= ~closed_bit;
}

void Gate::shut() {
  std::deque<Held> dropped;
  const std::scoped_lock lock(mutex_);
  shut_ = true;
  dropped.swap(held_);
  held_count_ = 0;
}

}  // namespace troupe::actors
