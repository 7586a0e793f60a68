// A game that disposes of nothing. It must end all the same, and so must a domain in which it ran.

using System;
using System.Threading;
using Troupe;

internal static class Careless
{
    private static void Main()
    {
        AppDomain editor = AppDomain.CreateDomain("editor");
        editor.DoCallBack(Play);
        AppDomain.Unload(editor);
        Play();
    }

    private static void Play()
    {
        var called = new ManualResetEventSlim();
        var loop = new FrameLoop();
        World world = new WorldBuilder(Story.FromSource("EXTERNAL f()\n~ f()"))
            .Kind<object>("Thing", null, null, pinnedTo: loop)
            .Action("f", "", call => called.Set())
            .EventsTo(loop).Start(new Runtime(2));
        world.Mint("Thing", "lamp");
        world.Spawn().Posted.Advance();
        called.Wait();  // A worker has now run managed code.
    }
}
