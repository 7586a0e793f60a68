using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Troupe
{
    /// <summary>
    /// An object of the C API. A call that has it keeps it, so disposing of it from another thread or from a callback
    /// takes effect when that call returns.
    /// </summary>
    internal sealed class Owned : SafeHandle
    {
        public static readonly Owned None = new Owned();

        private readonly Action<IntPtr> free;

        public Owned(IntPtr pointer, Action<IntPtr> free) : base(IntPtr.Zero, true)
        {
            this.free = free;
            SetHandle(NativeMethods.Checked(pointer));
        }

        private Owned() : base(IntPtr.Zero, false) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        /// <summary>For code that keeps this object reachable and open while it uses that.</summary>
        public IntPtr Pointer => IsClosed ? throw new ObjectDisposedException("a Troupe object") : handle;

        /// <summary>For an object whose end calls the game or waits, which a finalizer must not do.</summary>
        public static Owned WithoutFinalizer(IntPtr pointer, Func<IntPtr, ErrorCode> free)
        {
            var owned = new Owned(pointer, freed => Callbacks.Contain(() => NativeMethods.Check(free(freed))));
            GC.SuppressFinalize(owned);
            return owned;
        }

        /// <summary>The same. A callback may not wait for the workers, so it leaves that to another thread.</summary>
        public static Owned FreedOutsideCallbacks(IntPtr pointer, Func<IntPtr, ErrorCode> free) =>
            WithoutFinalizer(pointer, freed =>
            {
                ErrorCode code = free(freed);
                if (code != ErrorCode.WouldDeadlock) return code;
                ThreadPool.QueueUserWorkItem(_ => Callbacks.Contain(() => NativeMethods.Check(free(freed))));
                return ErrorCode.Ok;
            });

        protected override bool ReleaseHandle()
        {
            free(handle);
            return true;
        }
    }
}
