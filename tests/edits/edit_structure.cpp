// Kinds of edit to a story's shape, each of which every save must come through.

#include <string>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "edit_replay.hpp"

namespace saves::replay {
namespace {

/// A scene with room for edits above its call to a function, above its choices, and below them.
void check_headers(const std::string& above_call, const std::string& above_choices, const std::string& below) {
  check_every_save({.diff = fmt::format(R"(
=== scene
  The library smells of damp leather.
  A ladder leans against the stacks.
{}
  ~ bells()
  The librarian peers over his desk.
{}
  He waits for you to speak.
  - (desk)
  <- beggar(-> desk)
  * [Ask for the atlas] He fetches it down.
    -> errand ->
    Half of the maps are missing.
    -> desk
  * [Return a book] It is a year late. -> desk
  + [Go upstairs] The steps creak.
  - Dust hangs in the gallery.
{}
  A globe stands by the window.
  -> errand ->
  - (globe)
  * [Spin the globe] It squeals. -> globe
  + [Climb out] You drop into the street.
    -> leave
)",
                                        above_call, above_choices, below),
                    .route = {"atlas", "Carry", "coin", "Return", "upstairs", "Refuse", "Spin", "Climb"}});
}

/// A scene whose choices are under a header that is edited. `name` is how diverts reach it before and after.
void check_header(const std::string& header, const std::string& old_name, const std::string& new_name) {
  check_every_save({.diff = fmt::format(R"(
=== scene
  You push through the crowd.
{0}
  The auctioneer raises his hammer.
  ~ bells()
  A stuffed pike is held aloft.
< <- beggar(-> {1})
> <- beggar(-> {2})
  * [Bid a shilling] A widow outbids you.
    -> errand ->
    She looks pleased with herself.
  * [Inspect the lot] One eye is a button.
  + [Slip away] Nobody notices.
    -> leave
< - -> {1}
> - -> {2}
)",
                                        header, old_name, new_name),
                    .route = {"Bid", "Carry", "coin", "Inspect", "Slip"}});
}

}  // namespace

TEST_CASE("a save survives a knot that is split into knots", "[edit kinds]") {
  check_headers("> -> hall\n> === hall", "> -> enquiry\n> === enquiry", "> -> gallery\n> === gallery");
}

TEST_CASE("a save survives a knot that is split into stitches", "[edit kinds]") {
  check_headers("> -> hall\n> = hall", "> -> enquiry\n> = enquiry", "> -> gallery\n> = gallery");
}

TEST_CASE("a save survives a stitch that is split", "[edit kinds]") {
  check_headers("-> hall\n= hall", "> -> enquiry\n> = enquiry", "> -> gallery\n> = gallery");
}

TEST_CASE("a save survives knots that are merged", "[edit kinds]") {
  check_headers("< -> hall\n< === hall", "< -> enquiry\n< === enquiry", "< -> gallery\n< === gallery");
}

TEST_CASE("a save survives stitches that are merged", "[edit kinds]") {
  check_headers("-> hall\n= hall", "< -> enquiry\n< = enquiry", "< -> gallery\n< = gallery");
}

TEST_CASE("a save survives a knot that is renamed with no #@was", "[edit kinds]") {
  check_header("< -> sale\n< === sale\n> -> auction\n> === auction", "sale", "auction");
}

TEST_CASE("a save survives a stitch that is renamed with no #@was", "[edit kinds]") {
  check_header("< -> sale\n< = sale\n> -> auction\n> = auction", "sale", "auction");
}

TEST_CASE("a save survives a stitch that becomes a gather", "[edit kinds]") {
  check_header("< -> sale\n< = sale\n> - (sale)", "sale", "sale");
}

TEST_CASE("a save survives a gather that becomes a stitch", "[edit kinds]") {
  check_header("< - (sale)\n> -> sale\n> = sale", "sale", "sale");
}

TEST_CASE("a save survives a knot that becomes a gather", "[edit kinds]") {
  check_header("< -> sale\n< === sale\n> - (sale)", "sale", "sale");
}

TEST_CASE("a save survives a gather that becomes a knot", "[edit kinds]") {
  check_header("< - (sale)\n> -> sale\n> === sale", "sale", "sale");
}

TEST_CASE("a save survives the renaming, with no #@was, of the calls that it is inside", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
  The forge is roaring.
  - (anvil)
< <- apprentice
> <- boy
  <- beggar(-> anvil)
  * [Order a blade]
<   -> haggle ->
>   -> bargain ->
<   ~ hammer()
>   ~ strike()
    It will be ready by Friday.
    -> anvil
  + [Step outside]
<   You argued {haggle} time.
>   You argued {bargain} time.
    -> leave
< === haggle
> === bargain
  The smith names a shocking price.
  -> errand ->
  * [Offer half] He laughs, and agrees.
  * [Pay in full] He throws in a sheath.
  - ->->
< === function hammer()
> === function strike()
  Sparks leap from the iron.
  ~ bells()
  Steam hisses from the trough.
< === apprentice
> === boy
  A lad works the bellows.
  His face is black with soot.
  * [Wink at him] He grins.
  + [Ignore him] He pumps harder.
  - -> scene.anvil
)",
                    .route = {"Wink", "Order", "Carry", "half", "coin", "outside"}});
}

TEST_CASE("a save survives lines added and reworded around repeated choices", "[edit kinds]") {
  check_every_save(
      {.diff = R"(
=== scene
  - (diary)
> The cover is stained with salt.
  On Monday we sailed from Leith.
  * [Skim]
  + [Next]
< - On Tuesday the cook fell ill.
> - On Tuesday our cook fell gravely ill.
  * [Skim]
  + [Next]
  - On Wednesday we sighted ice.
> It stretched from one horizon to the other.
  ~ bells()
  * [Skim]
  + [Next]
  -
  -> errand ->
< On Thursday the mast came down.
> On Thursday the mainmast came down.
> Two men were lost.
  * [Skim]
  + [Next]
  - The other pages are blank.
  <- beggar(-> diary)
  + [Next] -> leave
)",
       .route = {"Next", "Skim", "Next", "Carry", "Skim", "coin", "Next", "Next", "Skim", "Refuse", "Next", "Next"},
       .added = {"The cover is stained with salt.", "It stretched from one horizon to the other.",
                 "Two men were lost."}});
}

TEST_CASE("a save survives lines added and reworded around repeated calls", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
> The market opens at six.
  -> errand ->
  -> errand ->
< By noon your back aches.
> By noon your whole back is aching.
  -> errand -> errand ->
> Somebody hands you an apple.
  -> errand ->
  ~ bells()
  ~ bells()
> Pigeons scatter.
  ~ bells()
< The stalls are packed away.
> The last stalls are packed away.
  - (dusk)
  <- beggar(-> dusk)
  * [Collect your tips] Fourpence.
    -> errand ->
>   It is nearly dark.
    -> errand ->
    -> dusk
  + [Go home] -> leave
)",
                    .route = {"Carry", "Refuse", "Carry", "Carry", "Refuse", "tips", "Carry", "Refuse", "coin", "home"},
                    .added = {"The market opens at six.", "Somebody hands you an apple.", "Pigeons scatter.",
                              "It is nearly dark."}});
}

}  // namespace saves::replay
