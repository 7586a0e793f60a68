#include "actors/save_coordinator.hpp"

#include <utility>

#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "save/cues.hpp"

namespace troupe::actors {

SaveCoordinator::SaveCoordinator(std::shared_ptr<WorldCore> core, const Permit& permit)
    : Actor(64),
      core_(std::move(core)),
      setup_(core_->admission.setup(permit)),
      orphans_(core_->admission.orphans(permit)),
      now_(core_->now()) {}

void SaveCoordinator::save_world(const std::shared_ptr<WorldCore>& core, const Lease& lease, save::Purpose purpose,
                                 Reply<Save> reply) {
  std::shared_ptr<SaveCoordinator> self;
  try {
    self = std::make_shared<SaveCoordinator>(core, lease);
    self->purpose_ = purpose;
    self->version_ = core->version.get();
    if (purpose == save::Purpose::Storing) self->cues_ = core->outbox.cues();
    self->writer_.emplace(stage_of(*self->setup_));
    core->runtime->system.spawn(self);
  } catch (...) {
    return reply(detail::current_error());
  }
  self->reply_ = std::move(reply);

  Begin begin;
  // No flow is spawned between the count and the mark.
  core->addresses.flows.with_census([&](std::size_t flows, FlowId last) {
    const PendingSave pending{self, self->setup_, self->version_->last_flow_write};
    begin = {.answers = flows,
             .mark = detail::insist([&] { return core->admission.saves.begin(lease, pending); }),
             .last_flow = last};
  });
  for (std::size_t kind = 0; purpose == save::Purpose::Storing && kind < core->plan->kinds.size(); ++kind) {
    self->ask_registry(kind, nullptr);
    ++begin.answers;
  }
  send(*self, begin);
}

void SaveCoordinator::gather_recipes(const std::shared_ptr<WorldCore>& core, Pass pass,
                                     std::span<const detail::Token> tokens, Callback<save::RecipeBook> done) {
  std::shared_ptr<SaveCoordinator> self;
  try {
    self = std::make_shared<SaveCoordinator>(core, pass);
    self->search_ = std::make_unique<detail::RecipeSearch>(*self->setup_, *self->orphans_, tokens);
    core->runtime->system.spawn(self);
  } catch (...) {
    return done(detail::current_error());
  }
  self->pass_ = std::move(pass);
  self->done_ = std::move(done);
  send(*self, Begin{});
}

void SaveCoordinator::attempt(const auto& work) {
  try {
    if (!error_) work();
  } catch (...) {
    error_ = detail::current_error();
  }
}

void SaveCoordinator::ask_registry(std::size_t index, std::unique_ptr<detail::RecipeSearch> search) {
  send(*core_->addresses.registry(index), RegistryActor::WriteRecipes{shared_from_this(), std::move(search), now_});
}

void SaveCoordinator::receive(Begin& begin) {
  begun_ = begin;
  if (version_) attempt([&] { to_ask_ = core_->addresses.flows.all(); });
  go_on();
}

void SaveCoordinator::receive(FlowWritten& written) {
  attempt([&] { writer_->add(written.flow, written.piece.value()); });
  ++answers_;
  go_on();
}

void SaveCoordinator::receive(RecipesWritten& written) {
  attempt([&] { book_.append(std::move(written.book).value()); });
  search_ = std::move(written.search);
  ++answers_;
  go_on();
}

void SaveCoordinator::go_on() {
  if (!begun_) return;
  if (search_) {
    std::optional<std::uint32_t> registry;
    attempt([&] { registry = search_->next(); });
    if (registry) return ask_registry(*registry, std::move(search_));
    attempt([&] { book_ = search_->finish(); });
  }
  if (!error_ && answers_ < begun_->answers) return ask_idle_flows();
  conclude();
}

// A failed save of the world does not wait for the remaining answers, which are then destroyed unread.
void SaveCoordinator::conclude() {
  quit();
  if (version_) {
    core_->admission.saves.end(begun_->mark);
    return error_ ? reply_(error_) : reply_.with([&] { return assemble(); });
  }
  const Pass pass = std::move(pass_);
  std::exchange(done_, nullptr)(error_ ? Result<save::RecipeBook>(error_) : std::move(book_));
}

void SaveCoordinator::ask_idle_flows() {
  constexpr std::size_t window = 64;
  while (next_to_ask_ < to_ask_.size() && asked_ < writer_->flow_count() + window) {
    const FlowPtr flow = std::move(to_ask_[next_to_ask_++]);
    if (flow->has_passed(begun_->mark)) continue;
    send_now(*flow, FlowActor::WriteForSave{}, Lane::Readers);
    ++asked_;
  }
}

Save SaveCoordinator::assemble() {
  save::Piece whole =
      writer_->write(version_->to_state(setup_->script().defaults), static_cast<std::uint64_t>(begun_->last_flow));
  save::add_cues(whole, std::exchange(cues_, {}));
  if (purpose_ == save::Purpose::Storing) book_.append(orphans_->all());
  return save::finish(stage_of(*setup_).identities, std::move(whole), book_, purpose_);
}

}  // namespace troupe::actors
