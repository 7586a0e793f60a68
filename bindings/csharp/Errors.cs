using System;

namespace Troupe
{
    /// <summary>Why a call failed. These are the codes of troupe.h.</summary>
    public enum ErrorCode
    {
        Ok, Io, BadStory, BadSave, BadPolicy, BadBinding, UnknownName, InvalidArgument, WrongState, Stale, StoryFault,
        Limit, Gone, WouldDeadlock, Unsupported = 100
    }

    /// <summary>A call that failed. A story error is none: it is a turn that is <c>Faulted</c>.</summary>
    public sealed class TroupeException : Exception
    {
        internal TroupeException(ErrorCode code, string message) : base(message) { Code = code; }

        /// <summary>What a program can branch on.</summary>
        public ErrorCode Code { get; }
    }

    /// <summary>Failures that nobody waits for.</summary>
    public static class Errors
    {
        /// <summary>
        /// Hears what an observer or a kind's <c>destroy</c> threw, and of a posted request that failed. It runs on any
        /// thread. While it is null, those go to standard error.
        /// </summary>
        public static Action<string> Listener { get; set; }

        internal static void Report(string message)
        {
            try { (Listener ?? Console.Error.WriteLine)(message); }
            catch (Exception error) { Console.Error.WriteLine($"{message} (and Errors.Listener threw {error})"); }
        }
    }
}
