#include "failing_allocator.hpp"

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#include <catch2/catch.hpp>

namespace allocation {
namespace {

/// The one that takes this from 0 to -1 fails.
constinit std::atomic<std::int64_t> allocations_left{-1};

void* allocate(std::size_t size, std::size_t alignment) {
  if (allocations_left.load(std::memory_order_relaxed) >= 0 && allocations_left.fetch_sub(1) == 0) return nullptr;
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, size) == 0 ? memory : nullptr;
}

void* allocate_or_throw(std::size_t size, std::size_t alignment) {
  void* memory = allocate(size, alignment < sizeof(void*) ? sizeof(void*) : alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

void Failure::during(const std::function<void()>& work) {
  allocations_left = number_;
  try {
    work();
  } catch (...) {
    happened_ = allocations_left.exchange(-1) < 0;
    throw;
  }
  happened_ = allocations_left.exchange(-1) < 0;
}

void for_each_failure(const std::function<void(Failure&)>& body) {
  for (std::int64_t number = 0;; ++number) {
    INFO("allocation " << number << " fails");
    Failure failure(number);
    body(failure);
    if (failure.happened()) continue;
    REQUIRE(number > 0);
    return;
  }
}

}  // namespace allocation

// The standard library's forms for arrays call these.
void* operator new(std::size_t size) { return allocation::allocate_or_throw(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocation::allocate_or_throw(size, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return allocation::allocate(size, alignof(std::max_align_t));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, const std::nothrow_t& /*tag*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
