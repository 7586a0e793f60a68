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
      orphans_(core_->admission.orphans(permit)) {}

void SaveCoordinator::save_world(const std::shared_ptr<WorldCore>& core, const Lease& lease, save::Purpose purpose,
                                 Reply<Save> reply) {
  const auto self = std::make_shared<SaveCoordinator>(core, lease);
  const VersionPtr version = core->version.get();
  self->reply_ = std::move(reply);
  self->conclude_ = [&own = *self, purpose] { own.reply_.with([&] { return own.assemble(purpose); }); };
  self->version_ = version;
  if (purpose == save::Purpose::Storing) self->cues_ = core->outbox.cues();
  self->writer_.emplace(stage_of(*self->setup_));
  core->runtime->system.spawn(self);

  Begin begin;
  // No flow is spawned between the count and the mark.
  core->addresses.flows.with_census([&](std::size_t flows, FlowId last) {
    begin = {.answers = flows,
             .mark = core->admission.saves.begin(lease, {self, self->setup_, version->last_flow_write}),
             .last_flow = last};
  });
  if (purpose == save::Purpose::Storing) begin.answers += ask_registries(*core, self, nullptr);
  send(*self, begin);
}

void SaveCoordinator::gather_recipes(const std::shared_ptr<WorldCore>& core, Pass pass,
                                     std::vector<detail::Token> tokens, std::function<void(save::RecipeBook)> done) {
  const auto self = std::make_shared<SaveCoordinator>(core, pass);
  self->pass_ = std::move(pass);
  self->book_ = self->orphans_->of(tokens);
  self->conclude_ = [&own = *self, done = std::move(done)] { done(std::move(own.book_)); };
  core->runtime->system.spawn(self);
  const auto only = std::make_shared<const std::vector<detail::Token>>(std::move(tokens));
  send(*self, Begin{.answers = ask_registries(*core, self, only)});
}

std::size_t SaveCoordinator::ask_registries(const WorldCore& core, const std::shared_ptr<SaveCoordinator>& self,
                                            const std::shared_ptr<const std::vector<detail::Token>>& only) {
  const Time now = core.now();
  const std::size_t kinds = core.plan->kinds.size();
  for (std::size_t index = 0; index < kinds; ++index)
    send(*core.addresses.registry(index), RegistryActor::WriteRecipes{self, only, now});
  return kinds;
}

void SaveCoordinator::receive(Begin& begin) {
  begun_ = begin;
  if (version_) to_ask_ = core_->addresses.flows.all();
  go_on();
}

void SaveCoordinator::receive(FlowWritten& written) {
  writer_->add(written.flow, written.piece);
  ++answers_;
  go_on();
}

void SaveCoordinator::receive(RecipesWritten& written) {
  book_.append(std::move(written.book));
  ++answers_;
  go_on();
}

void SaveCoordinator::go_on() {
  if (!begun_) return;
  if (answers_ < begun_->answers) return ask_idle_flows();
  if (version_) core_->admission.saves.end(begun_->mark);
  std::exchange(conclude_, nullptr)();
  pass_ = {};
  quit();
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

Save SaveCoordinator::assemble(save::Purpose purpose) {
  save::Piece whole =
      writer_->write(version_->to_state(setup_->script().defaults), static_cast<std::uint64_t>(begun_->last_flow));
  save::add_cues(whole, std::exchange(cues_, {}));
  book_.append(orphans_->of(whole.tokens));
  return save::finish(stage_of(*setup_).identities, std::move(whole), book_, purpose);
}

}  // namespace troupe::actors
