using System;
using System.Runtime.InteropServices;
using static Troupe.NativeMethods;

namespace Troupe
{
    /// <summary>Ahead-of-time compilers look for an attribute of this name on each method that C calls.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { Type = type; }

        public Type Type { get; }
    }

    /// <summary>
    /// The few static functions that C calls. Each finds a delegate by its user pointer, and lets no exception out.
    /// </summary>
    internal static class Callbacks
    {
        // C keeps pointers to these, so they must never be collected.
        public static readonly ReleaseFunction Release = OnRelease;
        public static readonly EventFunction Hear = OnHear;
        public static readonly CallFunction Fill = OnFill;
        public static readonly EventFunction Destroy = OnDestroy;
        public static readonly SaveKeyFunction SaveKey = OnSaveKey;
        public static readonly ResolveFunction Resolve = OnResolve;
        public static readonly EventFunction Report = OnReport;
        public static readonly MatchFunction IsSame = OnIsSame;

        /// <summary>Keeps an object for C, until the pointer is released.</summary>
        public static IntPtr Keep(object target) => GCHandle.ToIntPtr(GCHandle.Alloc(target));

        public static object Kept(IntPtr pointer) => GCHandle.FromIntPtr(pointer).Target;

        /// <summary>Keeps a target for one call, and throws if that fails.</summary>
        public static void During(object target, Func<IntPtr, ErrorCode> call)
        {
            IntPtr user = Keep(target);
            try { Check(call(user)); }
            finally { OnRelease(user); }
        }

        /// <summary>Runs code that has nobody to throw to.</summary>
        public static void Contain(Action work)
        {
            try { work(); }
            catch (Exception error) { Errors.Report(error.ToString()); }
        }

        private static ErrorCode Attempt(Action work)
        {
            try
            {
                work();
                return ErrorCode.Ok;
            }
            catch (Exception error)
            {
                return troupe_fail(error is TroupeException ? error.Message : Describe(error));
            }
        }

        /// <summary>With the place that threw it, since only text reaches C.</summary>
        private static string Describe(Exception error) =>
            $"{error.GetType().Name}: {error.Message} ({error.StackTrace?.Split('\n')[0].Trim()})";

        private static Target TargetOf(IntPtr user) => (Target)Kept(user);

        [MonoPInvokeCallback(typeof(ReleaseFunction))]
        private static void OnRelease(IntPtr user)
        {
            if (user != IntPtr.Zero) GCHandle.FromIntPtr(user).Free();
        }

        [MonoPInvokeCallback(typeof(EventFunction))]
        private static void OnHear(IntPtr user, IntPtr subject) => Contain(() => TargetOf(user).Hear(subject));

        [MonoPInvokeCallback(typeof(CallFunction))]
        private static ErrorCode OnFill(IntPtr user, IntPtr subject, IntPtr result) =>
            Attempt(() => TargetOf(user).Fill(subject, result));

        [MonoPInvokeCallback(typeof(EventFunction))]
        private static void OnDestroy(IntPtr user, IntPtr resource)
        {
            OnHear(user, resource);
            OnRelease(resource);
        }

        [MonoPInvokeCallback(typeof(SaveKeyFunction))]
        private static ErrorCode OnSaveKey(IntPtr user, IntPtr resource, long now, IntPtr key) =>
            OnFill(user, resource, key);

        [MonoPInvokeCallback(typeof(ResolveFunction))]
        private static ErrorCode OnResolve(IntPtr user, IntPtr key, long now, IntPtr resource) =>
            Attempt(() =>
            {
                object made = TargetOf(user).Resolve(key);
                if (made != null) Marshal.WriteIntPtr(resource, Keep(made));
            });

        [MonoPInvokeCallback(typeof(EventFunction))]
        private static void OnReport(IntPtr user, IntPtr message) => Errors.Report(Marshal.PtrToStringUTF8(message));

        [MonoPInvokeCallback(typeof(MatchFunction))]
        private static int OnIsSame(IntPtr user, IntPtr resource) => Kept(user) == Kept(resource) ? 1 : 0;

        /// <summary>What a user pointer stands for. It has those of these that its callbacks need.</summary>
        public sealed class Target
        {
            public Action<IntPtr> Hear { get; set; }
            public Action<IntPtr, IntPtr> Fill { get; set; }
            public Func<IntPtr, object> Resolve { get; set; }
        }
    }
}
