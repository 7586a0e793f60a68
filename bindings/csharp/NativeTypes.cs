using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using Size = System.IntPtr;

// Only C reads or writes some of these fields.
#pragma warning disable 169, 649

namespace Troupe
{
    /// <summary>The structs, callbacks and constants of troupe.h that the binding uses.</summary>
    internal static partial class NativeMethods
    {
        public static readonly IntPtr Wait = IntPtr.Zero;
        public static readonly IntPtr NoWait = new IntPtr(1);

        private const int ShortText = 2048;
        [ThreadStatic] private static byte[] shortText;

        public enum InkType { Null, Bool, Int, Float, String, List, Divert, Handle, Array, Map, Record, Closure }

        public enum BindingType { Pure = 1, Query, Action, Cue, Async }

        public delegate void ReleaseFunction(IntPtr user);

        /// <summary>Hears of an event, a diagnostic or a message; or destroys a resource.</summary>
        public delegate void EventFunction(IntPtr user, IntPtr subject);

        /// <summary>Fills a value for a call, a registry or a file's path.</summary>
        public delegate ErrorCode CallFunction(IntPtr user, IntPtr subject, IntPtr result);

        public delegate int MatchFunction(IntPtr user, IntPtr resource);

        public delegate ErrorCode SaveKeyFunction(IntPtr user, IntPtr resource, long now, IntPtr key);

        public delegate ErrorCode ResolveFunction(IntPtr user, IntPtr key, long now, IntPtr resource);

        [StructLayout(LayoutKind.Sequential)]
        public struct StoryOptions
        {
            public Size Size;
            public IntPtr User;
            public CallFunction ReadFile;
            public EventFunction OnDiagnostic;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Diagnostic
        {
            public int Severity;
            public uint Line;
            public uint Column;
            public IntPtr File;
            public IntPtr Message;
            public IntPtr Text;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct TextView
        {
            public IntPtr Text;
            public Size Size;
            public Size TagCount;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct TurnSummary
        {
            public Size Size;
            public TurnId Id;
            public Status Status;
            public int PickRefused;
            public int MayExpire;
            public int Interrupted;
            public Size Lines;
            public Size Choices;
            public Size Cues;
            public Size Warnings;
            public Size Utterances;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Event
        {
            public int Type;
            public int Woke;
            public int Superseded;
            public int Restored;
            public ulong World;
            public ulong Flow;
            public IntPtr Turn;
            public IntPtr Variable;
            public IntPtr Value;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct RuntimeOptions
        {
            public Size Size;
            public int Threads;
            public int ManualClock;
            public EventFunction OnError;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Kind
        {
            public Size Size;
            [MarshalAs(Utf8)] public string Name;
            public IntPtr User;
            public ReleaseFunction Release;
            public EventFunction Destroy;
            public SaveKeyFunction SaveKey;
            public ResolveFunction Resolve;
            public IntPtr Handles;
            public IntPtr Due;
            public IntPtr PinnedTo;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Binding
        {
            public Size Size;
            [MarshalAs(Utf8)] public string Name;
            public BindingType Type;
            public CallFunction Function;
            public IntPtr User;
            public ReleaseFunction Release;
            [MarshalAs(Utf8)] public string Parameters;
            [MarshalAs(Utf8)] public string Kinds;
            public IntPtr IfDead;
            public IntPtr PinnedTo;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct SpawnOptions
        {
            public Size Size;
            [MarshalAs(Utf8)] public string Knot;
            public IntPtr Arguments;
            public IntPtr Locals;
            [MarshalAs(Utf8)] public string Key;
            public IntPtr AsleepUntil;
            public int HasSeed;
            public int Seed;
            [MarshalAs(Utf8)] public string Language;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct LoadOptions
        {
            public Size Size;
            [MarshalAs(Utf8)] public string RecoveryKnot;
        }

        public static Size SizeOf<T>() => (Size)Marshal.SizeOf<T>();

        public static void Check(ErrorCode code)
        {
            if (code == ErrorCode.Ok) return;
            string message = Marshal.PtrToStringUTF8(troupe_error_message());
            troupe_error_clear();  // Or a binding that catches this would fail all the same.
            throw new TroupeException(code, message);
        }

        /// <summary>For a function that gives null only when it fails.</summary>
        public static IntPtr Checked(IntPtr pointer)
        {
            if (pointer == IntPtr.Zero) Check(troupe_error_code());
            return pointer;
        }

        /// <summary>Gives a call an array of C strings.</summary>
        public static T WithTexts<T>(IReadOnlyList<string> texts, Func<IntPtr[], Size, T> call)
        {
            var pointers = new IntPtr[texts.Count];
            try
            {
                for (int at = 0; at < pointers.Length; at++) pointers[at] = Marshal.StringToCoTaskMemUTF8(texts[at]);
                return call(pointers, (Size)pointers.Length);
            }
            finally { Array.ForEach(pointers, Marshal.FreeCoTaskMem); }
        }

        /// <summary>The size is by reference, since the call that gives the text also sets it.</summary>
        public static string TextOf(IntPtr text, ref Size size)
        {
            // Mono's own PtrToStringUTF8 is slower than this.
            int length = (int)size;
            byte[] bytes = length > ShortText ? new byte[length] : shortText ?? (shortText = new byte[ShortText]);
            Marshal.Copy(Checked(text), bytes, 0, length);
            return Encoding.UTF8.GetString(bytes, 0, length);
        }
    }
}
