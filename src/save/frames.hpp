#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "save/translator.hpp"
#include "vm/rehearsal.hpp"

namespace troupe::save {

vm::SharedStack share(vm::FrozenStack stack);

/// Makes the top frame of a saved stack what the edited story would have made it, on the way to a place.
class FrameMender {
public:
  FrameMender(Translator& translator, vm::FrozenStack& stack, const std::function<vm::Rehearsal&()>& rehearsal)
      : translator_(translator),
        identities_(translator.stage.identities),
        map_(identities_.map),
        stack_(stack),
        rehearsal_(rehearsal) {}

  /// `temporaries` are the frame's, as saved, if it had any. Throws `Lost` if there is no telling what the frame needs.
  void mend(const Places::Match& at, const Field* temporaries);
  void add_new_temporaries(MarkId at);

  bool guessed = false;  ///< A value was worked out from the state as it is now.

private:
  [[nodiscard]] std::span<const ElementId> ways_into(ElementId scope) const;
  /// The call that the top frame returns to, or `none`.
  [[nodiscard]] ElementId own_call() const;
  [[nodiscard]] bool returns_from_tunnel(ElementId scope) const;
  void enter_new_tunnel(const Places::Match& at);
  void set_parameters(const Places::Match& at, const Field* temporaries);
  [[nodiscard]] std::optional<vm::Value> passed(const Element& scope, std::size_t from_last) const;
  [[nodiscard]] std::optional<vm::Value> constant_argument(ElementId call, ElementId scope,
                                                           std::size_t from_last) const;
  void set(std::uint32_t name, vm::Value value);

  Translator& translator_;
  const Identities& identities_;
  const story::SourceMap& map_;
  vm::FrozenStack& stack_;
  const std::function<vm::Rehearsal&()>& rehearsal_;
};

}  // namespace troupe::save
