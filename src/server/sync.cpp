#include "sync.hpp"

#include <exception>
#include <utility>

namespace troupe::server {
namespace {

struct TaskGroup {
  Task<> run(Task<> task) {
    try {
      co_await std::move(task);
    } catch (...) {
      if (!error) error = std::current_exception();
    }
    if (--running == 0) ended.notify();
  }

  std::size_t running;
  Signal ended;
  std::exception_ptr error;
};

}  // namespace

Task<> Signal::wait() {
  return suspend([this](Waiter waiter) { waiters_.push_back(std::move(waiter)); });
}

void Signal::notify() {
  while (!waiters_.empty()) notify_one();
}

void Signal::notify_one() {
  if (waiters_.empty()) return;
  asio::post(std::move(waiters_.front()));
  waiters_.pop_front();
}

Task<Mutex::Lock> Mutex::lock() {
  if (std::exchange(held_, true)) co_await freed_.wait();
  co_return Lock(this);
}

void Mutex::Unlock::operator()(Mutex* mutex) const {
  // It passes straight to the next in line, so that a newcomer cannot take it first.
  mutex->held_ = mutex->waiting() > 0;
  mutex->freed_.notify_one();
}

Task<> run_together(Loop& loop, std::vector<Task<>> tasks) {
  TaskGroup group{tasks.size()};
  for (Task<>& task : tasks) loop.spawn(group.run(std::move(task)));
  if (group.running > 0) co_await group.ended.wait();
  if (group.error) std::rethrow_exception(group.error);
}

}  // namespace troupe::server
