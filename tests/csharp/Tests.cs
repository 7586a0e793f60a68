// Each public method here is a test. One that takes a runtime runs for a direct world and for a threaded one.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Threading;
using Troupe;

internal static class Tests
{
    private const string Npcs = @"
EXTERNAL hire(name)
EXTERNAL name_of(npc)
VAR host = 0
~ host = hire(""Zoë"")
-> talk
== talk
{name_of(host)} is here.
+ [Forget her]
  ~ host = 0
  -> END";

    public static void PlaysByTurnAndByLine(Runtime runtime)
    {
        using (World world = Describe("# top\nCafé 🍺 # warm\nTwo.\n+ [Go #door] -> inn(1)\n== inn(n)\n{n} -> END")
            .Start(runtime))
        {
            Flow flow = world.Spawn();
            Turn turn = flow.Advance(Pace.Line);
            Same("Café 🍺|top,warm|Ready", $"{Text(turn)}|{string.Join(",", turn.Lines[0].Tags)}|{turn.Status}");
            Choice go = flow.Advance().Choices.Single();
            Same("Go|door", $"{go.Text}|{go.Tags.Single()}");
            Throws<ArgumentException>(() => world.Spawn().Choose(go));
            Same("1", Text(flow.Choose(go)));
            Same(ErrorCode.Stale, Throws<TroupeException>(() => flow.Choose(go)).Code);
            Same("x", Text(flow.Jump("inn", new object[] { "x" })));
            Same("2", Text(flow.Interrupt("inn", new object[] { 2 })));
            Same(3, flow.Visits("inn"));
            flow.Despawn();
            Same(ErrorCode.Gone, Throws<TroupeException>(() => flow.Advance()).Code);
            Same(2UL, world.Flows().Single().Id);
        }
    }

    public static void PassesEachTypeOfValue(Runtime runtime)
    {
        const string source = "LIST Pack = rope, lamp\nVAR gold = 1\n== function same(x)\n~ return x\n== inn\n-> END";
        using (World world = Describe(source).Start(runtime))
        {
            Flow flow = world.Spawn();
            foreach (object value in new object[] { true, -7, 0.5f, "a\0é", "" })
                Same(value, flow.Call("same", value));
            Same("Pack.lamp", ((InkList)flow.Call("same", new InkList("lamp"))).Items.Single());
            Same("inn", ((DivertTarget)flow.Call("same", new DivertTarget("inn"))).Path);
            Same(4, ((Closure)flow.Call("same", new Closure("same", 4))).Arguments.Single());
            var fields = new Dictionary<object, object> { ["bag"] = new Dictionary<int, int[]> { [1] = new[] { 5 } } };
            var record = (Record)flow.Call("same", new Record("Npc", fields));
            Same(5, ((object[])((Dictionary<object, object>)record.Fields["bag"])[1])[0]);

            var endless = new List<object>();
            endless.Add(endless);
            Throws<ArgumentException>(() => flow.Call("same", endless));
            Throws<ArgumentException>(() => world["gold"] = DateTime.MinValue);

            string heard = "";
            ulong observer = world.Observe("gold", (name, value) => heard += $"{name}={value};");
            world["gold"] = 2;
            world.Unobserve(observer);
            flow["gold"] = 3;
            Same("gold=2;3", heard + world["gold"]);
        }
    }

    public static void ServesEachClassOfBinding(Runtime runtime)
    {
        const string source = @"
EXTERNAL half(n)
EXTERNAL who()
EXTERNAL ring(bell)
EXTERNAL ask(question)
EXTERNAL crash()
{half(3)} {who()}
~ ring(2)
~ temp answer = ask(""why"")
{answer}
~ crash()";
        Call kept = null;
        WorldBuilder builder = Describe(source)
            .Pure("half", "float", call => (kept = call).Get<float>(0) / 2)
            .Query("who", "", call => (int)call.FlowId + call.Count)
            .Cue("ring")
            .Async("ask");
        Same(ErrorCode.BadBinding, Throws<TroupeException>(() => builder.Start(runtime)).Code);
        builder.Action("crash", "", call => { if (call.Count == 0) throw new InvalidOperationException("ouch"); });
        using (World world = builder.Start(runtime))
        {
            builder.Dispose();
            GC.Collect();
            Flow flow = world.Spawn();
            Turn turn = flow.Advance();
            Cue cue = turn.Cues.Single();
            Same("1.5 1|ring 2 1", $"{Text(turn)}|{cue.Name} {cue.Arguments[0]} {cue.Position}");
            Same("ask why", $"{turn.Call.Name} {turn.Call.Arguments[0]}");
            Throws<InvalidOperationException>(() => kept.Get<float>(0));
            turn = flow.Resolve(turn.Call, "because");
            Same("because", Text(turn));
            Has("'crash' failed: InvalidOperationException: ouch (at Tests", turn.Error);
            flow = world.Spawn();
            Has("offline", flow.Fail(flow.Advance().Call, "offline").Error);
        }
    }

    public static void KeepsObjectsWhileTheyAreHeld(Runtime runtime)
    {
        var destroyed = new ConcurrentQueue<string>();
        using (World world = DescribeNpcs(destroyed).Start(runtime))
        {
            Flow flow = world.Spawn();
            Turn turn = flow.Advance();
            Same("Zoë is here.", Text(turn));
            var host = (Handle)world["host"];
            Handle copy = host.Keep();
            host.Dispose();
            flow.Choose(turn.Choices[0]);
            world.Collect();
            Same("Zoë", world.Resource<StringBuilder>(host).ToString());
            copy.Dispose();
            world.Collect();
            Same("Zoë", destroyed.Single());
            Same(null, world.Resource<StringBuilder>(host));

            world["host"] = host = world.Mint("Npc", new StringBuilder("Wat"));
            Same("Wat is here.", Text(flow.Jump("talk")));
            world.Remove(host);
            Same("Nobody is here.", Text(flow.Jump("talk")));
        }
    }

    public static void SavesAndLoads(Runtime runtime)
    {
        var destroyed = new ConcurrentQueue<string>();
        string save;
        using (World world = DescribeNpcs(destroyed).Start(runtime))
        {
            world.Spawn(key: "Ann ✓").Advance();
            save = world.Save();
            world["host"] = world.Mint("Npc", new StringBuilder());
            Has("nameless", Throws<TroupeException>(() => world.Save()).Message);
        }
        Same(2, destroyed.Count);
        using (World world = DescribeNpcs(destroyed).Start(runtime))
        {
            Same(ErrorCode.BadSave, Throws<TroupeException>(() => world.Load(save.Substring(9))).Code);
            Same(null, world.Find("Ann ✓"));
            Same(0, world.Load(save).Losses.Count);
            Flow flow = world.Find("Ann ✓");
            Same("Forget her", flow.LastTurn().Choices.Single().Text);
            Same("Zoë is here.", Text(flow.Jump("talk")));
            LoadReport report = world.Reload(Story.FromSource("-> END\n== yard\nOutside. -> END"), "yard");
            Has("host", string.Join("\n", report.Losses));
            Has("\"resumed\":false", report.Json);
            Same("Outside.", Text(flow.Advance()));
        }
    }

    public static void ReadsALongTurn()
    {
        string[] lines = Enumerable.Range(1, 100).Select(count => new string('é', count * 20)).ToArray();
        using (World world = Describe(string.Join("\n", lines) + "\n+ Last").Start())
        {
            Turn turn = world.Spawn().Advance();
            Same(string.Join("\n", lines), Text(turn));
            Same("Last", turn.Choices.Single().Text);
        }
    }

    public static void ReadsTheEnginesFiles()
    {
        var files = new Dictionary<string, string>
        {
            ["a/main.ink"] = "INCLUDE é.ink\nTODO: more",
            ["a/é.ink"] = "# hi\nHi."
        };
        FileReader read = path => files.TryGetValue(path, out string text) ? Encoding.UTF8.GetBytes(text) : null;
        Has("a/main.ink:2:", Story.Load("a/main.ink", read).Warnings.Single());
        Same("hi", Story.Load("a/é.ink", read).Tags().Single());
        FileReader throwing = path => read(path) ?? throw new System.IO.FileNotFoundException();
        Same(0, Story.FromSource("INCLUDE troupe.ink\nHi.", readFile: throwing).Warnings.Count);
        Same(ErrorCode.Io, Throws<TroupeException>(() => Story.Load("b.ink", read)).Code);
        Has("story.ink:1:", Throws<TroupeException>(() => Story.FromSource("-> nowhere")).Message);
        Same(ErrorCode.BadStory, Throws<TroupeException>(() => Story.FromJson("{}")).Code);
    }

#if TROUPE_LOCALE
    public static void Translates(Runtime runtime)
    {
        const string french = "id,source,translation,language\nhi,Hello.,Salut à toi.,fr\ngo,Go,Aller,fr\n";
        Story story = Story.FromSource("Hello. #line:hi\n+ [Go #line:go]\n- -> END")
            .Translate(new[] { "é.csv" }, path => path == "é.csv" ? Encoding.UTF8.GetBytes(french) : null);
        Same("fr", story.Languages().Single());
        using (World world = new WorldBuilder(story).Start(runtime))
        {
            Flow flow = world.Spawn(language: "fr-CA");
            Turn turn = flow.Advance();
            Same("Salut à toi.|Aller|fr", $"{Text(turn)}|{turn.Choices[0].Text}|{flow.Language()}");
            var said = turn.Utterances.Select(one => $"{one.Id} {one.IsChoice} {one.Index} {one.Variant}");
            Same("hi False 0 |go True 0 ", string.Join("|", said));
            Same("Go", flow.SetLanguage("en").Choices[0].Text);
            Same(Status.Ended, flow.Choose(turn.Choices[0]).Status);
        }
    }
#else
    public static void SaysHowToGetTranslation()
    {
        Has("TROUPE_LOCALE", Throws<TroupeException>(() => Story.FromSource("Hi.").Translate(new string[0])).Message);
    }
#endif

    public static void ConvertsNumbers()
    {
        WorldBuilder builder = Describe("EXTERNAL f(a)\n{f(3)}\n{f(\"x\")}\n== function same(x)\n~ return x")
            .Pure("f", "any", call =>
            {
                Throws<TroupeException>(() => call.Get<int>(1));
                return call.Get<double>(0) / 2 + call.Get<long>(0);
            });
        using (World world = builder.Start())
        {
            Flow flow = world.Spawn();
            Turn turn = flow.Advance();
            Same("4.5", Text(turn));
            Has("argument 0 is a String, which Get<Double> cannot give", turn.Error);
            foreach (object five in new object[] { 5L, 5u, (byte)5, DayOfWeek.Friday })
                Same(5, flow.Call("same", five));
            Has("as a string", Throws<ArgumentException>(() => flow.Call("same", ulong.MaxValue)).Message);
            Same(null, flow.Call("same", null));
        }
    }

    public static void FindsTheHandleOfAnObject(Runtime runtime)
    {
        var wat = new StringBuilder("Wat");
        using (World world = DescribeNpcs(new ConcurrentQueue<string>()).Start(runtime))
        {
            Same(null, world.HandleOf("Npc", wat));
            Handle handle = world.Mint("Npc", wat);
            Same(handle, world.HandleOf("Npc", wat));
            Same(null, world.HandleOf("Npc", new StringBuilder("Wat")));
            Has("holds a System.Text.StringBuilder", Throws<TroupeException>(() => world.Mint("Npc", "Wat")).Message);
        }
    }

    public static void KeepsWorldsApartOnOneLoop()
    {
        using (var loop = new FrameLoop())
        using (var runtime = new Runtime(2))
        using (WorldBuilder builder = Describe("EXTERNAL ring()\n~ ring()\n+ Go -> END").Cue("ring").EventsTo(loop))
        using (World first = builder.Start(runtime))
        using (World second = builder.Start(runtime))
        {
            Choice old = first.Spawn().Advance().Choices[0];
            first.Dispose();
            Flow flow = second.Spawn();
            flow.Advance();
            Same(ErrorCode.Stale, Throws<TroupeException>(() => flow.Choose(old)).Code);
            second.Load(second.Save());
            var turns = new List<Turn>();
            loop.Drain(TimeSpan.MaxValue, turns.Add);
            Same(second, turns.Single().World);
            Same("True ring", $"{turns[0].Restored} {turns[0].Cues.Single().Name}");
        }
        using (World world = Describe("Hi.").Start())
            Has("EventsTo", Throws<InvalidOperationException>(() => world.Spawn().Posted.Advance()).Message);
    }

    public static void DisposesOfAThreadedWorldFromABinding()
    {
        var destroyed = new BlockingCollection<object>();
        using (var loop = new FrameLoop())
        using (var runtime = new Runtime(2))
        {
            World world = null;
            world = Describe("EXTERNAL quit()\n~ quit()")
                .Kind<object>("Thing", null, null, destroyed.Add)
                .Action("quit", "", call => world.Dispose(), pinnedTo: loop)
                .EventsTo(loop).Start(runtime);
            Handle held = world.Mint("Thing", "lamp");
            world.Spawn().Posted.Advance();
            while (destroyed.Count == 0) loop.Drain(TimeSpan.MaxValue, turn => { });
            Same("lamp", destroyed.Single());
            held.Dispose();
        }
    }

    public static void DisposesOfAWorldFromItsOwnBinding()
    {
        World world = null;
        world = Describe("EXTERNAL quit()\n~ quit()\nBye.").Action("quit", "", call => world.Dispose()).Start();
        Same("Bye.", Text(world.Spawn().Advance()));
        Throws<ObjectDisposedException>(() => world.Spawn());
    }

    public static void DrainsAFrameLoop()
    {
        var errors = new BlockingCollection<string>();
        Errors.Listener = errors.Add;
        Thread ranOn = null;
        using (var loop = new FrameLoop())
        using (var runtime = new Runtime(2))
        using (World world = Describe("EXTERNAL open()\n~ open()\nOpen.\n+ Go\n- -> END")
            .Action("open", "", call => { ranOn = Thread.CurrentThread; }, pinnedTo: loop)
            .EventsTo(loop).Start(runtime))
        {
            Same(null, world.Spawn().Posted.Advance());
            var said = new List<string>();
            while (said.Count < 2)
            {
                loop.Drain(TimeSpan.MaxValue, turn =>
                {
                    said.Add(Text(turn));
                    world.FlowOf(turn.FlowId).Posted.Choose(turn.Choices[0]);
                });
            }
            Same("Open.|Go", string.Join("|", said));
            Same(Thread.CurrentThread, ranOn);
            Has("Exception", errors.Take());  // The last turn has no choice.
            world.Spawn().Posted.Jump("nowhere");
            Has("nowhere", errors.Take());
        }
        Errors.Listener = null;
    }

    private static int Main()
    {
        int failed = 0;
        using (var runtime = new Runtime(2))
        {
            foreach (MethodInfo test in typeof(Tests).GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                object[][] runs = test.GetParameters().Length == 0
                    ? new[] { new object[0] }
                    : new[] { new object[] { null }, new object[] { runtime } };
                foreach (object[] arguments in runs)
                {
                    try { test.Invoke(null, arguments); }
                    catch (TargetInvocationException error)
                    {
                        Console.Error.WriteLine($"{test.Name}({arguments.FirstOrDefault()}): {error.InnerException}");
                        failed++;
                    }
                }
            }
        }
        Console.WriteLine($"The C# binding failed {failed} tests.");
        return failed == 0 ? 0 : 1;
    }

    private static WorldBuilder Describe(string source) => new WorldBuilder(Story.FromSource(source));

    private static WorldBuilder DescribeNpcs(ConcurrentQueue<string> destroyed) =>
        Describe(Npcs)
            .Kind("Npc", npc => npc.Length != 0 ? npc.ToString() : throw new ArgumentException("nameless"),
                key => new StringBuilder((string)key), npc => destroyed.Enqueue(npc.ToString()))
            .Action("hire", "string", call => call.Mint("Npc", new StringBuilder(call.Get<string>(0))), "Npc")
            .Query("name_of", "Npc", call => call.Resource<StringBuilder>(0).ToString(), "Nobody");

    private static string Text(Turn turn) => string.Join("\n", turn.Lines.Select(line => line.Text));

    private static void Same(object expected, object found)
    {
        if (!Equals(expected, found)) throw new InvalidOperationException($"expected '{expected}', found '{found}'");
    }

    private static void Has(string part, string text)
    {
        if (text?.Contains(part) != true) throw new InvalidOperationException($"expected '{part}' in '{text}'");
    }

    private static T Throws<T>(Action work) where T : Exception
    {
        try { work(); }
        catch (T error) { return error; }
        throw new InvalidOperationException($"expected a {typeof(T).Name}");
    }
}
