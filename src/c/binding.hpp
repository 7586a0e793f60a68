#pragma once

#include <troupe/binding.hpp>
#include <troupe/troupe.h>

#include "c/kind.hpp"

namespace troupe::c {

/// What C++ reads from a callable's signature, C gives in a `troupe_binding`.
detail::Binding binding_from(const troupe_binding& given, UserData user, const CallbackKinds& kinds);

}  // namespace troupe::c
