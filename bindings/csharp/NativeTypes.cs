using System;
using System.Runtime.InteropServices;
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

        public enum InkType { Null, Bool, Int, Float, String, List, Divert, Handle, Array, Map, Record, Closure }

        public enum BindingType { Pure = 1, Query, Action, Cue, Async }

        public delegate void ReleaseFunction(IntPtr user);

        /// <summary>Hears of an event, a diagnostic or a message; or destroys a resource.</summary>
        public delegate void EventFunction(IntPtr user, IntPtr subject);

        /// <summary>Fills a value for a call, a registry or a file's path.</summary>
        public delegate ErrorCode CallFunction(IntPtr user, IntPtr subject, IntPtr result);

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
            if (code != ErrorCode.Ok) throw new TroupeException(code, Marshal.PtrToStringUTF8(troupe_error_message()));
        }

        /// <summary>For a function that gives null only when it fails.</summary>
        public static IntPtr Checked(IntPtr pointer)
        {
            if (pointer == IntPtr.Zero) Check(troupe_error_code());
            return pointer;
        }

        /// <summary>The size is by reference, since the call that gives the text also sets it.</summary>
        public static string TextOf(IntPtr text, ref Size size) => Marshal.PtrToStringUTF8(Checked(text), (int)size);
    }
}
