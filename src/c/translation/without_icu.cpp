// The one function of the C API that needs ICU, as troupe::c has it.

#include "c/arguments.hpp"

using namespace troupe::c;

troupe_code troupe_story_translate(const troupe_story* /*story*/, const char* const* /*catalogs*/, size_t /*count*/,
                                   const troupe_story_options* /*options*/, troupe_story** translation) {
  return attempt(__func__, [&] {
    cleared(translation, "translation");
    refuse("this library has no ICU; link troupe_c_locale in its place, or in C# define TROUPE_LOCALE",
           TROUPE_UNSUPPORTED);
  });
}
