using System;
using System.Collections.Generic;
using static Troupe.NativeMethods;

namespace Troupe
{
    /// <summary>How a save differed from the story that it was loaded into.</summary>
    public sealed class LoadReport
    {
        internal LoadReport(Func<Owned, ErrorCode> load)
        {
            using (var report = new Owned(troupe_report_new(), troupe_report_free))
            {
                Check(load(report));
                Losses = Value.StringsFrom(sentences => troupe_report_losses(report, sentences));
                Adjustments = Value.StringsFrom(sentences => troupe_report_adjustments(report, sentences));
                Json = (string)Value.From(json => troupe_report_json(report, json));
            }
        }

        /// <summary>A sentence for each value, count, place or object that the story cannot use.</summary>
        public IReadOnlyList<string> Losses { get; }

        /// <summary>A sentence for each thing that was carried across an edit.</summary>
        public IReadOnlyList<string> Adjustments { get; }

        /// <summary>Every detail.</summary>
        public string Json { get; }
    }
}
