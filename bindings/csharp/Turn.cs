using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>Why a flow stopped. These are the statuses of troupe.h.</summary>
    public enum Status { Ready, Choosing, Waiting, Sleeping, Ended, Faulted }

    [StructLayout(LayoutKind.Sequential)]
    internal struct TurnId
    {
        public ulong Flow;
        public ulong Number;
        public ulong Era;
    }

    /// <summary>A line of text.</summary>
    public sealed class Line
    {
        internal Line(IntPtr turn, Size index)
        {
            Text = TextOf(troupe_turn_line(turn, index, out Size size), ref size);
            Size tags = troupe_turn_line_tag_count(turn, index);
            Tags = tags == Size.Zero ? Array.Empty<string>() : TagsOf(turn, index, tags);
        }

        /// <summary>Without its newline.</summary>
        public string Text { get; }

        /// <summary>Each without its <c>#</c>.</summary>
        public IReadOnlyList<string> Tags { get; }

        private static string[] TagsOf(IntPtr turn, Size index, Size count) =>
            Value.Each(count, tag => TextOf(troupe_turn_line_tag(turn, index, tag, out Size size), ref size));
    }

    /// <summary>A choice of one turn. Picking it fails as <c>Stale</c> once the flow has moved on.</summary>
    public sealed class Choice
    {
        internal Choice(IntPtr turn, Size index, TurnId offer)
        {
            Text = TextOf(troupe_turn_choice(turn, index, out Size size), ref size);
            Size tags = troupe_turn_choice_tag_count(turn, index);
            Tags = tags == Size.Zero ? Array.Empty<string>() : TagsOf(turn, index, tags);
            Index = index;
            Offer = offer;
        }

        /// <summary>What to show the player.</summary>
        public string Text { get; }

        /// <summary>Each without its <c>#</c>.</summary>
        public IReadOnlyList<string> Tags { get; }

        internal Size Index { get; }

        internal TurnId Offer { get; }

        private static string[] TagsOf(IntPtr turn, Size index, Size count) =>
            Value.Each(count, tag => TextOf(troupe_turn_choice_tag(turn, index, tag, out Size size), ref size));
    }

    /// <summary>A call to an external that is bound as a cue.</summary>
    public sealed class Cue
    {
        internal Cue(IntPtr turn, Size index)
        {
            Name = TextOf(troupe_turn_cue_name(turn, index, out Size size), ref size);
            Arguments = Value.Each(troupe_turn_cue_argument_count(turn, index),
                argument => Value.Read(troupe_turn_cue_argument(turn, index, argument)));
            Position = (int)troupe_turn_cue_position(turn, index);
        }

        /// <summary>The external's.</summary>
        public string Name { get; }

        /// <summary>What the story passed.</summary>
        public IReadOnlyList<object> Arguments { get; }

        /// <summary>How many of the turn's lines come before it.</summary>
        public int Position { get; }
    }

    /// <summary>A call to an async external, on which the flow waits until the game resolves or fails it.</summary>
    public sealed class AsyncCall
    {
        internal AsyncCall(IntPtr turn, TurnId id)
        {
            Name = TextOf(troupe_turn_async_name(turn, out Size size), ref size);
            Arguments = Value.Each(troupe_turn_async_argument_count(turn),
                argument => Value.Read(troupe_turn_async_argument(turn, argument)));
            Turn = id;
        }

        /// <summary>The external's.</summary>
        public string Name { get; }

        /// <summary>What the story passed.</summary>
        public IReadOnlyList<object> Arguments { get; }

        internal TurnId Turn { get; }
    }

    /// <summary>What one step of a flow said, and where it stopped. It is plain data, and yours to keep.</summary>
    public sealed class Turn
    {
        internal Turn(IntPtr turn)
        {
            TurnId id = troupe_turn_id_of(turn);
            FlowId = id.Flow;
            Status = troupe_turn_status(turn);
            Lines = Value.Each(troupe_turn_line_count(turn), index => new Line(turn, index));
            Choices = Value.Each(troupe_turn_choice_count(turn), index => new Choice(turn, index, id));
            Size cues = troupe_turn_cue_count(turn);
            Cues = cues == Size.Zero ? Array.Empty<Cue>() : Value.Each(cues, index => new Cue(turn, index));
            Size warnings = troupe_turn_warning_count(turn);
            Warnings = warnings == Size.Zero
                ? Array.Empty<string>()
                : Value.Each(warnings, index => TextOf(troupe_turn_warning(turn, index, out Size size), ref size));
            if (Status == Status.Waiting) Call = new AsyncCall(turn, id);
            if (Status == Status.Faulted) Error = TextOf(troupe_turn_error(turn, out Size length), ref length);
            PickRefused = troupe_turn_pick_refused(turn) != 0;
            MayExpire = troupe_turn_may_expire(turn) != 0;
        }

        /// <summary>The flow whose step it was.</summary>
        public ulong FlowId { get; }

        /// <summary>What the flow needs next.</summary>
        public Status Status { get; }

        /// <summary>What the step said.</summary>
        public IReadOnlyList<Line> Lines { get; }

        /// <summary>Empty unless it is <c>Choosing</c>.</summary>
        public IReadOnlyList<Choice> Choices { get; }

        /// <summary>In story order.</summary>
        public IReadOnlyList<Cue> Cues { get; }

        /// <summary>What the story did that was probably a mistake.</summary>
        public IReadOnlyList<string> Warnings { get; }

        /// <summary>Null unless it is <c>Waiting</c>.</summary>
        public AsyncCall Call { get; }

        /// <summary>Null unless it is <c>Faulted</c>: what went wrong, where, and the ink call stack.</summary>
        public string Error { get; }

        /// <summary>The world changed, so that the choice picked no longer held. This has what still stands.</summary>
        public bool PickRefused { get; }

        /// <summary>The offer has a time limit or a condition.</summary>
        public bool MayExpire { get; }
    }
}
