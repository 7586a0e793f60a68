// Every villager is a flow of this story. Edit it while the game runs, and press R.

INCLUDE troupe.ink

// Cues: the game hears of these with the turn.
EXTERNAL head_for(place)
EXTERNAL drive_off_wolf()
// The Npc kind.
EXTERNAL is_valid(handle)
EXTERNAL name_of(npc)
EXTERNAL befriend(npc, other)
EXTERNAL head_for_friend(npc)
// The Scarf kind.
EXTERNAL weave_scarf(colour, weaver)
EXTERNAL wear(npc, scarf)
EXTERNAL scarf_of(npc)
EXTERNAL colour_of(scarf)
EXTERNAL weaver_of(scarf)
// The Timer and Sound kinds.
EXTERNAL timer_start(seconds)
EXTERNAL play_sound(name)
EXTERNAL stop_sound(sound)

// What the whole village shares.
VAR grain = 2
VAR loaves = 3
VAR price = 2
VAR alarm = false
VAR bell = 0
VAR last_at_well = 0
VAR dragon_awake = false

// What each villager has of their own.
#@local
VAR me = 0
#@local
VAR job = ""
#@local
VAR coins = 5
#@local
VAR friend = 0
#@local
VAR work_timer = 0

-> DONE

// The game picks for each villager. A flow also comes here when an edit has taken its place away.
=== day ===
{job == "": -> sleeper}
{job == "guard": -> DONE}
+ {job == "farmer"} [Farm] -> farm ->
+ {job == "baker"} [Bake] -> bake ->
+ {job == "weaver"} [Weave] -> weave ->
+ {coins >= price} [Shop] -> market ->
+ [Fetch water] -> well ->
+ {friend != 0} [Visit] -> visit ->
- -> day

=== farm ===
-> go_to("field") ->
{~I'll put in some barley.|Rye this time, I think.|These weeds never rest.}
-> work_for(2) ->
~ grain += 2
~ coins += 3
Two more sacks for the granary.
->->

=== bake ===
-> go_to("bakery") ->
{grain == 0: No grain. I'll doze until there is some.}
-> wait_until(-> grain_in_store) ->
~ grain--
-> work_for(1) ->
~ loaves += 2
~ price = MAX(price - 1, 1)
~ coins += 3
{~Fresh bread!|Two loaves, still warm.|A little burnt, but it will sell.}
->->

=== function grain_in_store() ===
~ return grain > 0

=== weave ===
-> go_to("cottages") ->
-> work_for(1) ->
~ coins += RANDOM(2, 4)
That's another yard of {~blue|russet|undyed} cloth.
->->

// Another villager may buy the last loaf between the offer and the pick. The fallback runs then.
=== market ===
-> go_to("market") ->
+ {loaves > 0 && coins >= price} [Buy bread]
    ~ loaves--
    ~ coins -= price
    One loaf, please. That leaves me {coins} coin{coins != 1:s}.
    {loaves == 0:
        ~ price = MIN(price + 1, 5)
    }
+ ->
    {loaves == 0: Sold out again!|{price} coins for a loaf? Not today.}
- {RANDOM(1, 3) == 1: -> pedlar ->}
->->

// The game's villagers dither over an offer that may expire, so some miss this one.
=== pedlar ===
A pedlar, with ribbons! He won't stop long.
<- offer_for_timer(timer_start(0.5), -> gone)
+ {coins > 0} [Buy a ribbon]
    ~ coins--
    A red one, please.
+ [Wave him on]
- ->->
= gone
He's gone, and I hadn't made up my mind.
->->

=== well ===
-> go_to("well") ->
{last_at_well != me && last_at_well != friend && is_valid(last_at_well):
    ~ friend = last_at_well
    ~ befriend(me, friend)
    {~Good day|Well met|Fine weather}, {name_of(friend)}!
}
~ last_at_well = me
~ temp scarf = scarf_of(me)
{is_valid(scarf):
    Mustn't splash my {colour_of(scarf)} scarf. It came from {name_of(weaver_of(scarf))}.
}
~ scarf = 0
->->

// The friend may have died. Their handle is then dead, and name_of gives its declared stand-in.
=== visit ===
~ temp alive = head_for_friend(me)
{alive:
    -> walk ->
    {~Where has {name_of(friend)} got to?|I have news for {name_of(friend)}.}
    {job == "weaver" && is_valid(friend):
        ~ temp colour = "{~blue|russet|green}"
        ~ wear(friend, weave_scarf(colour, me))
        Here's a {colour} scarf for you.
    }
- else:
    -> go_to("graves") ->
    I've brought you flowers, {name_of(friend)}.
    ~ friend = 0
}
->->

// The game sends the wolf's prey here.
=== caught ===
Wolf! Wolf! Ring the bell!
{not alarm:
    ~ alarm = true
    ~ bell = play_sound("bell")
}
-> END

// The game interrupts those who see it happen. Afterwards each has the offer that they had before.
=== startled ===
+ [Hide]
    {~Don't let it see me.|Behind the cart, quick!}
    -> wait_for_timer(timer_start(1)) ->
+ [Shout]
    {~Help! Guards!|Leave them alone!}
- Now, where was I?
->->

// The game wakes each guard here whenever the alarm is raised.
=== watch ===
{~To arms!|I'm up, I'm up.|Where's my spear?}
-> go_to("wolf") ->
+ {alarm} [Strike]
    Back to the woods with you!
    ~ alarm = false
    ~ stop_sound(bell)
    ~ drive_off_wolf()
+ ->
    {~I missed all the fun.|Gone already?}
- -> go_to("tower") ->
-> DONE

=== function alarm_raised() ===
~ return alarm

// The flows of --sleepers. Nothing wakes the dragon.
=== sleeper ===
-> wait_until(-> dragon_has_woken) ->
Run!
-> END

=== function dragon_has_woken() ===
~ return dragon_awake

=== work_for(seconds) ===
~ work_timer = timer_start(seconds)
-> wait_for_timer(work_timer) ->
->->

=== go_to(place) ===
~ head_for(place)
-> walk ->
->->

// The game picks "Walk on" until the villager is there.
=== walk ===
+ [Walk on]
    {&||||||||||||||||||{~Mind the mud.|La, la, la.|Was that a howl?|My poor feet.}}
    -> walk
+ [Arrive] ->->
