using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;
using static Troupe.NativeMethods;
using Size = System.IntPtr;

namespace Troupe
{
    /// <summary>Gives a file's bytes. If there is none, it gives null or throws as File.ReadAllBytes does.</summary>
    public delegate byte[] FileReader(string path);

    /// <summary>A loaded story. It never changes, so any thread and any number of worlds may use it.</summary>
    public sealed class Story : IDisposable
    {
        private readonly List<string> warnings = new List<string>();

        private Story(FileReader readFile, Loader load)
        {
            var target = new Callbacks.Target
            {
                Hear = found => warnings.Add(Marshal.PtrToStringUTF8(Marshal.PtrToStructure<Diagnostic>(found).Text)),
                Fill = (path, result) =>
                {
                    byte[] bytes = ReadOrNull(readFile, Marshal.PtrToStringUTF8(path));
                    if (bytes != null) Value.WriteBytes(result, bytes);
                }
            };
            IntPtr story = IntPtr.Zero;
            Callbacks.During(target, user =>
            {
                var options = new StoryOptions
                {
                    Size = SizeOf<StoryOptions>(),
                    User = user,
                    ReadFile = readFile != null ? Callbacks.Fill : null,
                    OnDiagnostic = Callbacks.Hear
                };
                return load(ref options, out story);
            });
            Native = new Owned(story, troupe_story_free);
        }

        private delegate ErrorCode Loader(ref StoryOptions options, out IntPtr story);

        /// <summary>What the compiler had to say, for a story from source.</summary>
        public IReadOnlyList<string> Warnings => warnings;

        internal Owned Native { get; }

        /// <summary>
        /// Compiles a file whose name ends in <c>.ink</c>, and reads any other as compiled JSON. With
        /// <paramref name="readFile"/>, it and its includes come from that and not from the disk.
        /// </summary>
        public static Story Load(string path, FileReader readFile = null) =>
            new Story(readFile, (ref StoryOptions options, out IntPtr story) =>
                troupe_story_load(path, ref options, out story));

        /// <summary><paramref name="name"/> labels messages, and includes are found from its folder.</summary>
        public static Story FromSource(string source, string name = "story.ink", FileReader readFile = null)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(source);
            return new Story(readFile, (ref StoryOptions options, out IntPtr story) =>
                troupe_story_from_source(bytes, (Size)bytes.Length, name, ref options, out story));
        }

        /// <summary>Reads what an ink compiler wrote.</summary>
        public static Story FromJson(string json)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(json);
            return new Story(null, (ref StoryOptions options, out IntPtr story) =>
                troupe_story_from_json(bytes, (Size)bytes.Length, ref options, out story));
        }

        /// <summary>
        /// The same story, whose flows can be in the languages of some <c>.xlf</c> or <c>.csv</c> files,
        /// and whose lines have utterances. It needs the binding to be compiled with <c>TROUPE_LOCALE</c>.
        /// </summary>
        public Story Translate(IReadOnlyList<string> catalogs, FileReader readFile = null)
        {
            if (catalogs == null) throw new ArgumentNullException(nameof(catalogs));
            return WithTexts(catalogs, (paths, count) =>
                new Story(readFile, (ref StoryOptions options, out IntPtr story) =>
                    troupe_story_translate(Native, paths, count, ref options, out story)));
        }

        /// <summary>The tags of the languages that it is translated into.</summary>
        public IReadOnlyList<string> Languages() => Value.StringsFrom(tags => troupe_story_languages(Native, tags));

        /// <summary>The tags at the top of a knot, or of the story.</summary>
        public IReadOnlyList<string> Tags(string knot = null) =>
            Value.StringsFrom(tags => troupe_story_tags(Native, knot, tags));

        /// <summary>Its builders and worlds go on working.</summary>
        public void Dispose() => Native.Dispose();

        private static byte[] ReadOrNull(FileReader readFile, string path)
        {
            try { return readFile(path); }
            catch (FileNotFoundException) { return null; }
            catch (DirectoryNotFoundException) { return null; }
        }
    }
}
