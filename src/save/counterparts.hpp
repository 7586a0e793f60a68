#pragma once

#include "save/places.hpp"

namespace troupe::save {

/// The mark that part of an old element is now, given which elements are which.
Places::Match counterpart_of(const Identities& identities, const align::Alignment& alignment, const Element& old,
                             const Mark::Part& part);

}  // namespace troupe::save
