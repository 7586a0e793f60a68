using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>A value of the C API, and its conversions from and to objects.</summary>
    internal sealed class Value : IDisposable
    {
        // A collection that holds itself would otherwise overflow the stack.
        private const int MostDepth = 512;

        public Value(object content = null) : this(content, 0) { }

        private Value(object content, int depth)
        {
            Pointer = Checked(troupe_value_new());
            try { Write(Pointer, content, depth); }
            catch
            {
                Dispose();
                throw;
            }
        }

        public IntPtr Pointer { get; private set; }

        /// <summary>What a call puts in a value.</summary>
        public static object From(Func<IntPtr, ErrorCode> fill)
        {
            using (var value = new Value())
            {
                Check(fill(value.Pointer));
                return Read(value.Pointer);
            }
        }

        public static string[] StringsFrom(Func<IntPtr, ErrorCode> fill) =>
            Array.ConvertAll((object[])From(fill), item => (string)item);

        /// <summary>Adds each handle that it makes to <paramref name="made"/>, which may be null.</summary>
        public static object Read(IntPtr value, List<Handle> made = null)
        {
            Size size;
            switch (troupe_value_type(Checked(value)))
            {
                case InkType.Bool: return troupe_value_bool(value) != 0;
                case InkType.Int: return troupe_value_int(value);
                case InkType.Float: return troupe_value_float(value);
                case InkType.String: return TextOf(troupe_value_string(value, out size), ref size);
                case InkType.List:
                    return new InkList(Each(troupe_value_count(value),
                        item => TextOf(troupe_value_list_item(value, item, out size), ref size)));
                case InkType.Divert: return new DivertTarget(NameOf(value));
                case InkType.Handle:
                    var handle = new Handle(value);
                    made?.Add(handle);
                    return handle;
                case InkType.Array: return ItemsOf(value, made);
                case InkType.Map: return EntriesOf(value, made);
                case InkType.Record: return new Record(NameOf(value), EntriesOf(value, made));
                case InkType.Closure: return new Closure(NameOf(value), ItemsOf(value, made));
                default: return null;
            }
        }

        public static void Write(IntPtr value, object content, int depth = 0)
        {
            if (depth > MostDepth) throw new ArgumentException("the value holds itself, or nests too deeply");
            if (content == null) Check(troupe_value_set_null(value));
            else if (content is bool) Check(troupe_value_set_bool(value, (bool)content ? 1 : 0));
            else if (content is int) Check(troupe_value_set_int(value, (int)content));
            else if (content is float) Check(troupe_value_set_float(value, (float)content));
            else if (content is double) Check(troupe_value_set_float(value, (float)(double)content));
            else if (IsWhole(content)) Check(troupe_value_set_int(value, Narrowed(content)));
            else if (content is string text) WriteBytes(value, Encoding.UTF8.GetBytes(text));
            else if (content is InkList list)
                Check(WithTexts(list.Items, (names, count) => troupe_value_set_list(value, names, count)));
            else if (content is DivertTarget target) Check(troupe_value_set_divert(value, target.Path));
            else if (content is Handle handle) Check(handle.WriteTo(value));
            else if (content is Record record)
                Put(troupe_value_set_record(value, record.Type), value, record.Fields, depth);
            else if (content is Closure closure)
                Append(troupe_value_set_closure(value, closure.Function), value, closure.Arguments, depth);
            else if (content is IDictionary entries) Put(troupe_value_set_map(value), value, entries, depth);
            else if (content is IEnumerable items) Append(troupe_value_set_array(value), value, items, depth);
            else
            {
                throw new ArgumentException($"ink has no value for a {content.GetType()}; give a bool, an int, " +
                    "a float, a string, a Handle, or a collection of those");
            }
        }

        public static void WriteBytes(IntPtr value, byte[] bytes) =>
            Check(troupe_value_set_string(value, bytes, (Size)bytes.Length));

        /// <summary>What an accessor gives for each index.</summary>
        public static T[] Each<T>(Size count, Func<Size, T> read)
        {
            if (count == Size.Zero) return Array.Empty<T>();
            var all = new T[(int)count];
            for (int index = 0; index < all.Length; index++) all[index] = read((Size)index);
            return all;
        }

        public void Dispose()
        {
            troupe_value_free(Pointer);
            Pointer = IntPtr.Zero;
        }

        /// <summary>Of any integer type, or an enum.</summary>
        private static bool IsWhole(object content)
        {
            TypeCode type = Convert.GetTypeCode(content);
            return type >= TypeCode.SByte && type <= TypeCode.UInt64;
        }

        private static int Narrowed(object whole)
        {
            decimal number = Convert.ToDecimal(whole, CultureInfo.InvariantCulture);
            if (number >= int.MinValue && number <= int.MaxValue) return (int)number;
            throw new ArgumentException($"{number} does not fit in ink's 32 bits; write it as a string");
        }

        private static string NameOf(IntPtr value) => TextOf(troupe_value_name(value, out Size size), ref size);

        private static object[] ItemsOf(IntPtr value, List<Handle> made) =>
            Each(troupe_value_count(value), index => Read(troupe_value_item(value, index), made));

        private static Dictionary<object, object> EntriesOf(IntPtr value, List<Handle> made)
        {
            var entries = new Dictionary<object, object>();
            using (var keys = new Value())
            {
                Check(troupe_value_keys(value, keys.Pointer));
                IntPtr all = keys.Pointer;
                foreach (IntPtr key in Each(troupe_value_count(all), index => troupe_value_item(all, index)))
                    entries.Add(Read(key), Read(troupe_value_find(value, key), made));
            }
            return entries;
        }

        private static void Append(ErrorCode begun, IntPtr value, IEnumerable items, int depth)
        {
            Check(begun);
            foreach (object content in items)
            {
                using (var item = new Value(content, depth + 1)) Check(troupe_value_append(value, item.Pointer));
            }
        }

        private static void Put(ErrorCode begun, IntPtr value, IDictionary entries, int depth)
        {
            Check(begun);
            foreach (DictionaryEntry entry in entries)
            {
                using (var key = new Value(entry.Key, depth + 1))
                using (var item = new Value(entry.Value, depth + 1))
                    Check(troupe_value_put(value, key.Pointer, item.Pointer));
            }
        }
    }
}
