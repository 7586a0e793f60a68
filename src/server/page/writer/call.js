// The writer answers an async call, as the game's back end would.

import { codeInput } from "../admin/forms.js";
import { kindOf, parseValue, showCall } from "../admin/values.js";
import { button, whileBusy } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { explain, report } from "../common/notices.js";

/** @param {StoryEvent} event @param {(answer: {result: Json} | {error: string}) => Promise<void>} answer */
export function callForm({ call = "", arguments: values }, answer) {
  const input = codeInput({ placeholder: 'true, 5, 5.0, "text"' });
  const hint = element("p", { className: "aside", role: "status" });
  const send = element("button", "primary", "Answer");
  const fail = button({}, () => answer({ error: "the writer failed the call" }), "Fail the call");
  const question = element("span", {}, element("code", {}, showCall(call, values)), " returns");
  const label = element("label", "field", question, input);
  const form = element("form", "call", label, hint, element("div", "buttons", send, fail));

  /** Says what has been typed, and gives that unless it is no value. */
  const read = () => {
    try {
      const result = parseValue(input.value);
      fill(hint, `That is ${kindOf(result)}.`);
      return { result };
    } catch (error) {
      fill(hint, input.value.trim() && explain(error));
      return undefined;
    }
  };
  input.oninput = read;
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = read();
    if (typed) return void whileBusy(send, () => answer(typed)).catch(report);
    if (input.value.trim()) return;
    fill(
      hint,
      `What should ${call} return? Type a value, or answer with `,
      button("link", () => answer({ result: "" }), "an empty string"),
      " or ",
      button("link", () => answer({ result: null }), "no value"),
      ".",
    );
  };
  return form;
}
