#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "story/builtins.hpp"
#include "story/layout.hpp"
#include "vm/prefetch.hpp"
#include "vm/stack.hpp"

namespace troupe::vm {

/// A table that stores only the small pages that have been written, so that a parked flow keeps little
/// more than what differs from the defaults. Writes go through a log, which can undo them.
template <class T, std::uint32_t PageSize>
class PagedTable {
  struct Page {
    std::array<T, PageSize> cells{};
    std::uint32_t number = 0;
    std::uint32_t logged_at = story::none;  // Only a hint: the log's entry there must name this page.
  };

public:
  /// Pages as they were before a step wrote to them: one copy for each page after each mark.
  class UndoLog {
  public:
    std::uint32_t mark() { return mark_ = static_cast<std::uint32_t>(pages_.size()); }
    [[nodiscard]] bool empty() const { return pages_.empty(); }
    [[nodiscard]] std::size_t bytes() const { return pages_.size() * sizeof(Page); }
    void clear() {
      pages_.truncate(0);
      mark_ = 0;
    }

    bool recording = true;

  private:
    friend PagedTable;
    Stack<Page> pages_;
    std::uint32_t mark_ = 0;
  };

  /// Null if the cell's page was never written.
  [[nodiscard, TROUPE_ALWAYS_INLINE]] const T* find(std::uint32_t cell) const {
    const std::uint32_t number = cell / PageSize;
    if (number >= directory_.size() || directory_[number] == 0) return nullptr;
    return &pages_[directory_[number] - 1].cells[cell % PageSize];
  }

  /// The cell, to write to. A new page starts as `defaults`, or as zeros past their end.
  [[TROUPE_ALWAYS_INLINE]] T& edit(std::uint32_t cell, std::span<const T> defaults, UndoLog* log = nullptr) {
    const std::uint32_t number = cell / PageSize;
    const std::uint32_t place = number < directory_.size() ? directory_[number] : 0;
    Page& page = place != 0 ? pages_[place - 1] : add_page(number, defaults);
    if (log == nullptr) vetted = false;
    if (log != nullptr && log->recording && !is_logged(page, *log)) {
      page.logged_at = static_cast<std::uint32_t>(log->pages_.size());
      log->pages_.push_copy(page);
    }
    return page.cells[cell % PageSize];
  }

  /// Takes back every write since `mark`.
  void undo(UndoLog& log, std::uint32_t mark) {
    while (log.pages_.size() > mark) {
      Page old = log.pages_.pop();
      Page& page = pages_[directory_[old.number] - 1];
      page = std::move(old);
      vetted = false;
    }
    log.mark_ = mark;
  }

  /// Calls `visit(cell, before, now)` once for each cell of each page that the log covers.
  void for_each_touched(const UndoLog& log, const auto& visit) {
    for (const Page& old : log.pages_) pages_[directory_[old.number] - 1].logged_at = 0;
    for (const Page& old : log.pages_) {
      Page& page = pages_[directory_[old.number] - 1];
      if (std::exchange(page.logged_at, story::none) == story::none) continue;
      for (std::uint32_t at = 0; at < PageSize; ++at) visit(old.number * PageSize + at, old.cells[at], page.cells[at]);
    }
  }

  /// Calls `visit(cell, value)` for each stored cell, in no particular order.
  void for_each(const auto& visit) const {
    for (const Page& page : pages_) {
      for (std::uint32_t at = 0; at < PageSize; ++at) visit(page.number * PageSize + at, page.cells[at]);
    }
  }

  /// The memory that a copy takes, apart from the objects of its values.
  [[nodiscard]] std::size_t bytes() const {
    return directory_.size() * sizeof(std::uint32_t) + pages_.size() * sizeof(Page);
  }

  void add_to(Needs& needs) const {
    needs.add(directory_);
    needs.add(pages_);
  }

  /// The owner's note that it need not look through the cells again. A writer with a log clears it if it
  /// must; any other change does so by itself.
  mutable bool vetted = false;

private:
  [[TROUPE_ALWAYS_INLINE]] static bool is_logged(const Page& page, const UndoLog& log) {
    return page.logged_at >= log.mark_ && page.logged_at < log.pages_.size() &&
           log.pages_[page.logged_at].number == page.number;
  }

  [[TROUPE_NOINLINE]] Page& add_page(std::uint32_t number, std::span<const T> defaults) {
    constexpr std::uint32_t directory_step = 32;
    constexpr std::size_t least_growth = 240 / sizeof(Page);
    if (number >= directory_.size()) directory_.resize((number / directory_step + 1) * std::size_t{directory_step});
    if (pages_.size() == pages_.capacity()) pages_.reserve(pages_.size() + pages_.size() / 2 + least_growth);
    Page& page = pages_.emplace_back();
    page.number = number;
    for (std::size_t at = 0, cell = std::size_t{number} * PageSize; at < PageSize && cell < defaults.size();
         ++at, ++cell) {
      page.cells[at] = defaults[cell];
    }
    directory_[number] = static_cast<std::uint32_t>(pages_.size());
    return page;
  }

  std::vector<std::uint32_t> directory_;  // For each page number: 1 + its place in `pages_`, or 0.
  std::vector<Page> pages_;
};

}  // namespace troupe::vm
