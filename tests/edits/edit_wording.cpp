// Kinds of edit to a story's words, each of which every save must come through.

#include <string>

#include <boost/algorithm/string/replace.hpp>
#include <catch2/catch.hpp>

#include "edit_replay.hpp"

namespace saves::replay {

TEST_CASE("a save survives typos fixed in a choice's text and its body", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
< The apothecary looks up from her leger.
> The apothecary looks up from her ledger.
  ~ bells()
< Jars of leaches line the shelf.
> Jars of leeches line the shelf.
  - (counter)
  <- beggar(-> counter)
< * [Ask for a poltice] She wraps a poltice in paper.
> * [Ask for a poultice] She wraps a poultice in paper.
    -> errand ->
<   It smells of vinigar.
>   It smells of vinegar.
< * [Ask about the fevr]
> * [Ask about the fever]
  * [Ask about the well]
< * [Have it wieghed] The scales tip by {weigh()} ounces.
> * [Have it weighed] The scales tip by {weigh()} ounces.
< + [Say goodby] You say goodby. -> leave
> + [Say goodbye] You say goodbye. -> leave
  - -> counter
=== function weigh()
< She polishes the brass wieghts.
> She polishes the brass weights.
< The needle trembels.
> The needle trembles.
  ~ return 3
)",
                    .route = {"poltice", "Carry", "fevr", "wieghed", "coin", "goodby"}});
}

TEST_CASE("a save survives tags that are added, changed or removed", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
< The ferryman leans on his pole.
> The ferryman leans on his pole. #portrait:ferryman #line:f1
  ~ bells()
< Mist hides the far bank. #mood:calm
> Mist hides the far bank. #mood:uneasy
  - (jetty)
  <- beggar(-> jetty)
< * [Haggle] He knocks off a penny.
> * [Haggle #id:f2] He knocks off a penny. #vo:12
    -> errand ->
<   You shake on it. #sfx:clap
>   You shake on it.
< * [Whistle #icon:note] A heron takes off. #vo:3
> * [Whistle #icon:bird] A heron takes off. #vo:13
    ~ ripple()
< + [Board] The boat rocks.
> + [Board #id:f3] The boat rocks. #vo:14
    -> leave
  - -> jetty
=== function ripple()
< Rings spread over the water.
> Rings spread over the water. #sfx:splash
< The reeds sway.
> The reeds sway. #sfx:wind
)",
                    .route = {"Haggle", "Carry", "Whistle", "coin", "Board"}});
}

TEST_CASE("a save survives changes of case, punctuation and spacing", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
< halt, says the sentry
> "HALT!" says the sentry.
  ~ bells()
< who goes there
> "Who goes there?"
  - (gate)
  <- beggar(-> gate)
< * [a friend] we'll see, he says
> * ["A friend."] "We'll see," he says.
    -> errand ->
<   he lowers the pike - slowly
>   He lowers the pike... slowly.
< * [no one] no one, eh
> * ["No one!"] "No one, eh?"
    ~ mutter()
< + [run] you run
> + [RUN!] You run!
    -> leave
  - -> gate
=== function mutter()
< strangers , always strangers
> Strangers; always strangers.
< and in this weather
> And in THIS weather!
)",
                    .route = {"friend", "Carry", "no one", "coin", "run"}});
}

TEST_CASE("a label names a choice that is wholly rewritten", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
  The miller dusts off his hands.
  - (yard)
  <- beggar(-> yard)
< * (wages) [Demand your pay] He grumbles, and finds his purse.
> * (wages) [Mention that harvest is over] Six shillings land on a barrel.
    -> errand ->
    ~ bells()
    You are richer than you were.
< * (mice) [Report the mice] A cat is sent for.
> * (mice) [Point at those gnawed sacks] "Vermin again," sighs his wife.
< + (quit) [Walk off] Nobody waves.
> + (quit) [Take to the lane] Flour trails behind you.
    {wages: Your pocket jingles.|Your pocket is empty.}
    -> leave
  - -> yard
)",
                    .route = {"pay", "Carry", "coin", "mice", "Walk"}});
}

TEST_CASE("an id tag names a choice or a line that is wholly rewritten", "[edit kinds]") {
  const std::string tag = GENERATE("#line:", "#id:");
  const std::string diff = R"(
=== scene
< The abbess receives you in the cloister. #ID:a1
< Her keys clink. #ID:a2
> Mother Agnes is pruning roses. #ID:a1
> A thorn has drawn blood. #ID:a2
> She does not look up.
  ~ bells()
  - (garden)
  <- beggar(-> garden)
< * [Beg for shelter #ID:a3] One night, no more. #ID:a4
> * [Say that you have nowhere to sleep #ID:a3] There is straw above our stable. #ID:a4
    -> errand ->
<   You bow. #ID:a5
>   Relief makes your knees weak. #ID:a5
< * [Confess #ID:a6] It takes an hour.
> * [Tell her about the fire #ID:a6] She listens without a word.
    ~ pray()
< + [Withdraw #ID:a7] The door shuts.
> + [Go back to town #ID:a7] Gravel crunches underfoot.
    -> leave
  - -> garden
=== function pray()
< Beads slide through her fingers. #ID:a8
< Amen. #ID:a9
> Latin follows, too quick to catch. #ID:a8
> It ends with a cough. #ID:a9
)";
  CAPTURE(tag);
  check_every_save({.diff = boost::replace_all_copy(diff, "#ID:", tag),
                    .route = {"shelter", "Carry", "Confess", "coin", "Withdraw"},
                    .added = {"She does not look up."}});
}

TEST_CASE("a sequence keeps its count when it gains an item", "[edit kinds]") {
  check_every_save({.diff = R"(
=== scene
  You take the night watch.
  - (wall)
< {An owl calls.|A dog barks.|A shutter bangs.|The moon sets.|A cock crows.}
> {Bats pour from the keep.|An owl calls.|A dog barks.|A shutter bangs.|The moon sets.|A cock crows.}
< The wind is in the {&north|east|south}.
> The wind is in the {&north|east|south|west}.
  <- beggar(-> wall)
< * [Stamp your feet] You feel {cold|numb|frozen}.
> * [Stamp your feet] You feel {cold|stiff|numb|frozen}.
    -> errand ->
  + [Count the hours]
    ~ bells()
    ~ yawn()
  + [Stand down] -> leave
  - -> wall
=== function yawn()
< {You yawn.|You rub your eyes.|You nod off.}
> {You yawn.|You pinch your arm.|You rub your eyes.|You nod off.}
  The brazier spits.
)",
                    .route = {"Count", "Stamp", "Carry", "Count", "coin", "Count", "Stand"}});
}

}  // namespace saves::replay
