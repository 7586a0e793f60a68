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
        internal Line(IntPtr turn, Size index, TextView view)
        {
            Text = TextOf(view.Text, ref view.Size);
            Tags = view.TagCount == Size.Zero ? Array.Empty<string>() : TagsOf(turn, index, view.TagCount);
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
        internal Choice(IntPtr turn, Size index, TextView view, TurnId offer)
        {
            Text = TextOf(view.Text, ref view.Size);
            Tags = view.TagCount == Size.Zero ? Array.Empty<string>() : TagsOf(turn, index, view.TagCount);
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

    /// <summary>One message of a translated story, as it was said. Its id and variant can name audio.</summary>
    public sealed class Utterance
    {
        internal Utterance(IntPtr turn, Size index)
        {
            Id = TextOf(troupe_turn_utterance_id(turn, index, out Size size), ref size);
            Variant = TextOf(troupe_turn_utterance_variant(turn, index, out size), ref size);
            IsChoice = troupe_turn_utterance_is_choice(turn, index) != 0;
            Index = (int)troupe_turn_utterance_index(turn, index);
        }

        /// <summary>As in the catalog of the flow's language.</summary>
        public string Id { get; }

        /// <summary>The branch that each select took, such as <c>yes-2</c>. Empty if the message has none.</summary>
        public string Variant { get; }

        /// <summary>Otherwise it is of a line.</summary>
        public bool IsChoice { get; }

        /// <summary>Among the turn's lines, or its choices. A line of glued pieces has one for each.</summary>
        public int Index { get; }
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
        private static readonly Size SummarySize = SizeOf<TurnSummary>();
        [ThreadStatic] private static TextView[] spareTexts;

        internal Turn(World world, IntPtr turn, bool restored = false)
        {
            var summary = new TurnSummary { Size = SummarySize };
            TextView[] texts = Summarize(turn, ref summary);
            TurnId id = summary.Id;
            int lines = (int)summary.Lines;
            World = world;
            FlowId = id.Flow;
            Restored = restored;
            Status = summary.Status;
            Lines = Value.Each(summary.Lines, index => new Line(turn, index, texts[(int)index]));
            Choices = Value.Each(summary.Choices, index => new Choice(turn, index, texts[lines + (int)index], id));
            Cues = Value.Each(summary.Cues, index => new Cue(turn, index));
            Utterances = Value.Each(summary.Utterances, index => new Utterance(turn, index));
            Warnings = Value.Each(summary.Warnings,
                index => TextOf(troupe_turn_warning(turn, index, out Size size), ref size));
            if (Status == Status.Waiting) Call = new AsyncCall(turn, id);
            if (Status == Status.Faulted) Error = TextOf(troupe_turn_error(turn, out Size length), ref length);
            PickRefused = summary.PickRefused != 0;
            MayExpire = summary.MayExpire != 0;
        }

        /// <summary>The world that it is of.</summary>
        public World World { get; }

        /// <summary>The id of the flow whose step it was.</summary>
        public ulong FlowId { get; }

        /// <summary>It has only the cues that a loaded save still owed. Play those, and ignore the rest.</summary>
        public bool Restored { get; }

        /// <summary>What the flow needs next.</summary>
        public Status Status { get; }

        /// <summary>What the step said.</summary>
        public IReadOnlyList<Line> Lines { get; }

        /// <summary>Empty unless it is <c>Choosing</c>.</summary>
        public IReadOnlyList<Choice> Choices { get; }

        /// <summary>In story order.</summary>
        public IReadOnlyList<Cue> Cues { get; }

        /// <summary>Of the lines and then of the choices. Empty unless the story is translated.</summary>
        public IReadOnlyList<Utterance> Utterances { get; }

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

        /// <summary>Returns the lines and then the choices.</summary>
        private static TextView[] Summarize(IntPtr turn, ref TurnSummary summary)
        {
            for (TextView[] texts = spareTexts ?? (spareTexts = new TextView[64]); ;)
            {
                Check(troupe_turn_summarize(turn, ref summary, texts, (Size)texts.Length));
                int count = (int)summary.Lines + (int)summary.Choices;
                if (count <= texts.Length) return texts;
                texts = new TextView[count];
            }
        }
    }
}
