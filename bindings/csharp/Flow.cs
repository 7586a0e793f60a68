using System;
using static Troupe.NativeMethods;

namespace Troupe
{
    /// <summary>How far a step runs: as is usual, to the next choices, or to the end of the next line.</summary>
    public enum Pace { Usual, Turn, Line }

    /// <summary>
    /// One reader's place in the story. It lives until it is despawned, or its world is loaded over or disposed of.
    /// Each step waits for its turn, except through <see cref="Posted"/>.
    /// </summary>
    public sealed class Flow
    {
        // A turn for each thread to fill again and again. It is null while in use, as a binding may take a step too.
        [ThreadStatic] private static Owned spareTurn;

        private readonly World world;
        private readonly bool posts;

        internal Flow(World world, ulong id, bool posts = false)
        {
            this.world = world;
            this.posts = posts;
            Id = id;
        }

        /// <summary>It stays the same across saves.</summary>
        public ulong Id { get; }

        /// <summary>The same flow, whose steps return null at once. Their turns arrive in a <c>FrameLoop</c>.</summary>
        public Flow Posted => new Flow(world, Id, true);

        private IntPtr When => posts ? NoWait : Wait;

        /// <summary>A variable as this flow sees it: its own, or the world's.</summary>
        public object this[string variable]
        {
            get => world.Get(Id, variable);
            set => world.Set(Id, variable, value);
        }

        /// <summary>Runs a flow that is <c>Ready</c>. One that sleeps checks its condition again.</summary>
        public Turn Advance(Pace pace = Pace.Usual) =>
            Step(turn => troupe_flow_advance(world.Native, Id, pace, turn, When));

        /// <summary>Takes a choice of this flow's latest turn, and runs on.</summary>
        public Turn Choose(Choice choice, Pace pace = Pace.Usual)
        {
            TurnId offer = Own(choice?.Offer ?? throw new ArgumentNullException(nameof(choice)));
            return Step(turn => troupe_flow_choose(world.Native, offer, choice.Index, pace, turn, When));
        }

        /// <summary>Drops the flow's call stack and choices, and runs from a knot or <c>knot.stitch</c>.</summary>
        public Turn Jump(string knot, object[] arguments = null, Pace pace = Pace.Usual)
        {
            using (var given = new Value(arguments ?? Array.Empty<object>()))
                return Step(turn => troupe_flow_jump(world.Native, Id, knot, given.Pointer, pace, turn, When));
        }

        /// <summary>Sets the flow's place aside, runs a knot as if it were a tunnel, and comes back.</summary>
        public Turn Interrupt(string knot, object[] arguments = null, Pace pace = Pace.Usual)
        {
            using (var given = new Value(arguments ?? Array.Empty<object>()))
                return Step(turn => troupe_flow_interrupt(world.Native, Id, knot, given.Pointer, pace, turn, When));
        }

        /// <summary>Gives an async call its result, and runs on.</summary>
        public Turn Resolve(AsyncCall call, object result)
        {
            TurnId id = Own(call?.Turn ?? throw new ArgumentNullException(nameof(call)));
            using (var given = new Value(result))
                return Step(turn => troupe_flow_resolve(world.Native, id, given.Pointer, Pace.Usual, turn, When));
        }

        /// <summary>Faults the flow at an async call.</summary>
        public Turn Fail(AsyncCall call, string reason)
        {
            TurnId id = Own(call?.Turn ?? throw new ArgumentNullException(nameof(call)));
            return Step(turn => troupe_flow_fail(world.Native, id, reason, turn, When));
        }

        /// <summary>The latest turn again, without its cues, as after a load. Nothing runs.</summary>
        public Turn LastTurn() => Read(turn => troupe_flow_last_turn(world.Native, Id, turn, Wait));

        /// <summary>
        /// Words the flow's turns in the nearest language to a tag that the story has, or else in the source language.
        /// Returns the latest turn reworded, whose choices still hold. No save has the language.
        /// </summary>
        public Turn SetLanguage(string tag) =>
            Read(turn => troupe_flow_set_language(world.Native, Id, tag, turn, Wait));

        /// <summary>The tag of that nearest one, which is empty for the source language.</summary>
        public string Language() => (string)Value.From(tag => troupe_flow_language(world.Native, Id, tag, Wait));

        /// <summary>Runs an ink function, and leaves the flow where it is.</summary>
        public object Call(string function, params object[] arguments)
        {
            using (var given = new Value(arguments ?? new object[] { null }))
            {
                return Value.From(
                    result => troupe_flow_call(world.Native, Id, function, given.Pointer, result, IntPtr.Zero, Wait));
            }
        }

        /// <summary>The visits to a knot, stitch or label.</summary>
        public int Visits(string knot)
        {
            Check(troupe_flow_visits(world.Native, Id, knot, out int visits, Wait));
            return visits;
        }

        /// <summary>Ends the flow, and lets go of what it held.</summary>
        public void Despawn() => Check(troupe_flow_despawn(world.Native, Id, When));

        private Turn Read(Func<IntPtr, ErrorCode> fill)
        {
            Owned native = spareTurn ?? new Owned(troupe_turn_new(), troupe_turn_free);
            spareTurn = null;
            Turn turn = null;
            try
            {
                Check(fill(native.Pointer));
                return turn = new Turn(world, native.Pointer);
            }
            finally
            {
                // Arguments may have handles, whose objects a spare turn would keep alive.
                if (turn == null || turn.Cues.Count != 0 || turn.Call != null) native.Dispose();
                else spareTurn = native;
            }
        }

        private Turn Step(Func<IntPtr, ErrorCode> step)
        {
            if (!posts) return Read(step);
            if (world.Loop == null)
                throw new InvalidOperationException("nobody would get a posted step's turn; use EventsTo, or wait");
            Check(step(IntPtr.Zero));
            return null;
        }

        private TurnId Own(TurnId turn) =>
            turn.Flow == Id ? turn : throw new ArgumentException("that is another flow's; give it to that one");
    }
}
