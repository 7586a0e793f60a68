#include "check/corpus.hpp"

#include <algorithm>

namespace troupe::checker {

std::uint32_t Corpus::add_entry(Goal goal) {
  const auto index = static_cast<std::uint32_t>(entries_.size());
  entries_.push_back({.goal = goal});
  (goal == none ? of_code_ : of_goals_).push_back(index);
  return index;
}

/// A null waypoint lets go of the entry.
void Corpus::fill(std::uint32_t index, std::shared_ptr<const Waypoint> waypoint, std::size_t bytes) {
  Entry& entry = entries_[index];
  by_spent_.erase({entry.spent, index});
  bytes_ += bytes - std::exchange(entry.bytes, bytes);
  entry.waypoint = std::move(waypoint);
  entry.spent /= 2;
  if (entry.waypoint) by_spent_.emplace(entry.spent, index);
}

void Corpus::add(Waypoint waypoint, const Outcome& outcome) {
  // Moves that it shares count too, since it may come to be the last that holds them.
  const std::size_t bytes = waypoint.snapshot.bytes() + waypoint.play.length() * sizeof(Move);
  const auto shared = std::make_shared<const Waypoint>(std::move(waypoint));
  const std::scoped_lock lock(mutex_);
  for (; bytes_ + bytes > most_bytes_ && oldest_ < entries_.size(); ++oldest_) {
    if (entries_[oldest_].goal == none) fill(static_cast<std::uint32_t>(oldest_), nullptr, 0);
  }
  if (outcome.new_code && bytes_ + bytes <= most_bytes_) fill(add_entry(none), shared, bytes);
  for (const Goal goal : outcome.nearer) {
    const auto known = by_goal_.find(goal);
    const std::size_t freed = known != by_goal_.end() ? entries_[known->second].bytes : 0;
    if (bytes_ - freed + bytes > most_bytes_) continue;
    const std::uint32_t index = known != by_goal_.end() ? known->second : by_goal_[goal] = add_entry(goal);
    // A number that was drawn in an earlier step shows itself when the same picks come nearer with another seed.
    const Waypoint* before = entries_[index].waypoint.get();
    const bool by_luck =
        (outcome.doubts & Seeds) != 0 ||
        (before != nullptr && before->play.rest.seed != shared->play.rest.seed &&
         std::ranges::equal(before->play.whole().moves, shared->play.whole().moves, {}, &Move::site, &Move::site));
    fill(index, shared, bytes);
    if (by_luck && !std::exchange(entries_[index].by_luck, true)) of_luck_.push_back(index);
  }
}

bool Corpus::is_open(std::uint32_t index) {
  if (entries_[index].goal != none && coverage_.is_met(entries_[index].goal)) fill(index, nullptr, 0);
  return entries_[index].waypoint != nullptr;
}

std::uint32_t Corpus::any_open(Dice& dice, std::vector<std::uint32_t>& indices) {
  while (!indices.empty()) {
    std::uint32_t& index = indices[dice.below(indices.size())];
    if (is_open(index)) return index;
    index = indices.back();
    indices.pop_back();
  }
  return none;
}

Corpus::Lead Corpus::choose(Dice& dice, Prefer prefer) {
  const std::scoped_lock lock(mutex_);
  const std::size_t way = dice.below(5);
  std::uint32_t index = prefer == Prefer::Luck && way > 0 ? any_open(dice, of_luck_) : none;
  if (index == none && prefer != Prefer::Nothing && way > 0) index = any_open(dice, of_goals_);
  if (index == none && way >= 2) index = any_open(dice, way < 4 ? of_goals_ : of_code_);
  while (index == none && !by_spent_.empty()) {
    if (const std::uint32_t least = by_spent_.begin()->second; is_open(least)) index = least;
  }
  return index != none ? Lead{entries_[index].waypoint, entries_[index].goal, index} : Lead{};
}

void Corpus::charge(const Lead& lead, std::uint64_t steps) {
  const std::scoped_lock lock(mutex_);
  // One that has come nearer meanwhile has earned another go.
  if (lead.entry == none || entries_[lead.entry].waypoint != lead.waypoint) return;
  Entry& entry = entries_[lead.entry];
  by_spent_.erase({entry.spent, lead.entry});
  by_spent_.emplace(entry.spent += steps, lead.entry);
}

}  // namespace troupe::checker
