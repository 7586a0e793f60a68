using System;
using System.Collections.Generic;
using static Troupe.NativeMethods;

namespace Troupe
{
    /// <summary>The value of an ink <c>LIST</c> variable.</summary>
    public sealed class InkList
    {
        /// <summary>Each item is <c>List.item</c>, or <c>item</c> if only one list has it.</summary>
        public InkList(params string[] items) { Items = items; }

        /// <summary>Troupe names them <c>List.item</c>.</summary>
        public IReadOnlyList<string> Items { get; }
    }

    /// <summary><c>-> knot.stitch</c> as a value.</summary>
    public sealed class DivertTarget
    {
        /// <summary>Names a knot or <c>knot.stitch</c>.</summary>
        public DivertTarget(string path) { Path = path; }

        /// <summary>The knot or <c>knot.stitch</c>.</summary>
        public string Path { get; }
    }

    /// <summary>Named fields, under the name of a type.</summary>
    public sealed class Record
    {
        /// <summary>The record keeps the dictionary.</summary>
        public Record(string type, Dictionary<object, object> fields)
        {
            Type = type;
            Fields = fields;
        }

        /// <summary>The name of its type.</summary>
        public string Type { get; }

        /// <summary>Its keys are strings.</summary>
        public Dictionary<object, object> Fields { get; }
    }

    /// <summary>An ink function with its first arguments already given.</summary>
    public sealed class Closure
    {
        /// <summary>Names a function of the story.</summary>
        public Closure(string function, params object[] arguments)
        {
            Function = function;
            Arguments = arguments;
        }

        /// <summary>The function's name.</summary>
        public string Function { get; }

        /// <summary>Those that are already given.</summary>
        public IReadOnlyList<object> Arguments { get; }
    }

    /// <summary>
    /// A token that names one of the game's objects to a story. It keeps that object alive until it is disposed of or
    /// collected, and goes on naming it afterwards. One that a binding gets or mints is disposed of when that returns.
    /// </summary>
    public sealed class Handle : IEquatable<Handle>, IDisposable
    {
        private readonly Owned hold = new Owned(troupe_value_new(), troupe_value_free);

        internal Handle(IntPtr value)
        {
            Check(troupe_value_set(hold.Pointer, value));
            Kind = TextOf(troupe_value_name(value, out IntPtr size), ref size);
            Id = troupe_value_handle_id(value);
        }

        /// <summary>The name of its kind.</summary>
        public string Kind { get; }

        /// <summary>It stays the same across saves.</summary>
        public ulong Id { get; }

        /// <summary>A copy that keeps the object alive by itself, if this one still does.</summary>
        public Handle Keep()
        {
            using (var copy = new Value(this)) return new Handle(copy.Pointer);
        }

        /// <summary>Stops keeping the object alive.</summary>
        public void Dispose() => hold.Dispose();

        /// <inheritdoc/>
        public bool Equals(Handle other) => other != null && Id == other.Id && Kind == other.Kind;

        /// <inheritdoc/>
        public override bool Equals(object obj) => Equals(obj as Handle);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"handle {Kind}#{Id}";

        internal ErrorCode WriteTo(IntPtr value) =>
            hold.IsClosed ? troupe_value_set_handle(value, Kind, Id) : troupe_value_set(value, hold);
    }
}
