// The web player. Text from the story or the server only ever enters the page as text nodes.

const $ = (selector, root = document) => root.querySelector(selector);
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** How many of a flow's earlier turns a pane shows when it opens. */
const RECALLED_TURNS = 50;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A value from the server, as a writer would think of it. */
function show(value) {
  if (value?.$handle) return `${value.$handle} …${String(value.id).slice(-4)}`;
  if (value?.$list) return `(${value.$list.join(", ")})`;
  if (value?.$divert) return `-> ${value.$divert}`;
  return JSON.stringify(value);
}
const showCall = (name, values) => `${name}(${values.map(show).join(", ")})`;

/** Fills a description list, and marks the values that have changed. */
function fill(list, pairs, marks = true) {
  const before = list.shown;
  if (JSON.stringify([...(before ?? [0])]) === JSON.stringify(pairs)) return;
  list.shown = new Map(pairs);
  const changed = (name, text) => marks && before && before.get(name) !== text;
  list.replaceChildren(
    ...pairs.flatMap(([name, text]) => [element("dt", "", name), element("dd", changed(name, text) ? "changed" : "", text)]));
}
const fillVariables = (list, entries) => fill(list, entries.map(([name, value]) => [name, show(value)]));

function report(title, detail = "") {
  $("#problem").hidden = !title;
  $("#problem strong").textContent = title;
  $("#problem pre").textContent = detail;
}

function showConnection(state) {
  $("#connection").textContent = state;
  $("#connection").classList.toggle("live", state === "Live");
}

async function send(method, path, body, options = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.token}`, ...options.headers };
  const response = await fetch(`v1/${path}`, { method, body: body && JSON.stringify(body), ...options, headers });
  if (response.ok) return response;
  const { error } = await response.json();
  throw Object.assign(new Error(error.message), { code: error.code });
}
const api = async (...request) => (await send(...request)).json();

/** Reads server-sent events. `EventSource` would do, but it cannot send a token. */
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done;) {
    const blocks = (rest + part.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
      if (fields.event) yield { ...fields, data: JSON.parse(fields.data) };
    }
  }
}

/** One flow, being played. */
class Pane {
  turn = 0;
  root = $("#pane").content.firstElementChild.cloneNode(true);

  constructor(view, flow) {
    this.view = view;
    this.path = `${view.path}/flows/${flow}`;
    $("h2", this.root).textContent = this.root.ariaLabel = `Flow ${flow}`;
    $(".close", this.root).onclick = () => view.close(flow);
    $(".language", this.root).onchange = (event) => this.setLanguage(event.target.value);
    this.root.onkeydown = (event) => {
      if (event.target.matches("input, select") || event.ctrlKey || event.altKey || event.metaKey || event.repeat) return;
      if (/^[1-9]$/.test(event.key)) this.root.querySelectorAll(".choice")[event.key - 1]?.click();
    };
    $("#panes").append(this.root);
    this.showLanguages().catch(() => { /* Reading the flow says why. */ });
    // The latest lines stay in view when the window, or an error above, changes the pane's size.
    const transcript = $(".transcript", this.root);
    new ResizeObserver(() => { transcript.scrollTop = transcript.scrollHeight; }).observe(transcript);
  }

  /** Catches up with the flow, by way of any turns that the pane has missed. */
  async read() {
    try {
      const shown = this.turn;
      const latest = await api("GET", this.path);
      // Only a restored database takes a flow back.
      if (latest.turn < shown) this.turn = latest.turn - 1;
      const after = Math.max(this.turn, latest.turn - RECALLED_TURNS);
      if (after < latest.turn - 1) {
        for (const turn of (await api("GET", `${this.path}/transcript?after=${after}`)).turns) this.show(turn);
      }
      this.show(latest);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Offers the story's languages, if it has any. */
  async showLanguages() {
    const { language, languages } = await api("GET", `${this.path}/language`);
    const tags = [...new Set(["", ...languages, language])];
    const select = $(".language", this.root);
    select.hidden = tags.length === 1;
    if (!select.hidden) select.replaceChildren(...tags.map((tag) => new Option(tag || "Source", tag, false, tag === language)));
  }

  async setLanguage(language) {
    try {
      await api("PUT", `${this.path}/language`, { language });
    } catch (error) {
      return this.fail(error);
    }
    this.turn = 0;
    $(".transcript", this.root).replaceChildren();
    await this.read();
  }

  async answer(route, body) {
    if (this.answering) return;
    this.answering = true;
    try {
      this.show(await api("POST", `${this.path}/${route}`, { turn: this.turn, ...body }));
    } catch (error) {
      if (error.code === "stale") await this.read();
      else this.fail(error);
    }
    this.answering = false;
  }

  fail(error) {
    $(".prompt > .error", this.root)?.remove();
    $(".prompt", this.root).append(element("div", "error", error.message));
  }

  show({ turn, events, refused, pick }) {
    $(".prompt > .error", this.root)?.remove();
    if (turn <= this.turn) return;
    const tags = (of) => of.tags.map((tag) => element("span", "tag", tag));
    const block = element("div", "");
    const say = (className, ...parts) => block.append(Object.assign(element("p", className, ...parts), { dir: "auto" }));
    if (refused) say("aside", "Another flow has taken that choice away.");
    // A choice's text is often the turn's first line already.
    else if (pick?.text && !events[0].line?.startsWith(pick.text)) say("picked", pick.text);
    for (const event of events) {
      if ("line" in event) say("", event.line, ...tags(event));
      if ("cue" in event) say("aside", `cue ${showCall(event.cue, event.arguments)}`);
      if ("warning" in event) say("aside", `warning: ${event.warning}`);
      if ("error" in event) say("error", event.error);
    }

    const last = events.at(-1);
    const prompt = (last.choices ?? []).map((choice, index) => {
      const button = element("button", "choice", element("kbd", "", index + 1), choice.text, ...tags(choice));
      button.onclick = () => this.answer("choose", { choice: index + 1 });
      return button;
    });
    if (last.call) prompt.push(this.resolver(last));
    if (last.sleeping) prompt.push(element("div", "aside", "Asleep. It goes on by itself when its time comes."));
    if (last.end) prompt.push(element("div", "aside", "The end."));

    const hadFocus = this.root.contains(document.activeElement);
    const transcript = $(".transcript", this.root);
    this.turn = turn;
    this.answering = false;
    $(".status", this.root).textContent = `turn ${turn}`;
    if (block.hasChildNodes()) transcript.append(block);
    $(".prompt", this.root).replaceChildren(...prompt);
    transcript.scrollTop = transcript.scrollHeight;
    if (hadFocus) this.focus();
    this.view.refresh();
  }

  /** Lets the writer stand in for the game's back end. */
  resolver({ call, arguments: values }) {
    const input = Object.assign(element("input", ""), { placeholder: "JSON or text" });
    const form = element("form", "", element("label", "", `${showCall(call, values)} returns `, input),
                         element("button", "", "Answer"));
    form.onsubmit = (event) => {
      event.preventDefault();
      let result = input.value;
      try { result = JSON.parse(result); } catch { /* It is text. */ }
      this.answer("resolve", { result });
    };
    return form;
  }

  focus() { ($(".prompt input, .prompt button", this.root) ?? this.root).focus(); }

  async showVariables(shared) {
    const own = Object.entries(await api("GET", `${this.path}/variables`)).filter(([name]) => !shared.has(name));
    $(".own", this.root).hidden = own.length === 0;
    fillVariables($(".own dl", this.root), own);
  }
}

/** One world: its open panes, and the inspector beside them. */
class View {
  panes = new Map();
  variables = new Map();
  handles = [];
  stopper = new AbortController();

  constructor(name) {
    this.path = `worlds/${name}`;
    $("#world").value = sessionStorage.world = name;
    $("#panes").replaceChildren();
    this.clearInspector();
  }

  async start() {
    for (const flow of JSON.parse(sessionStorage[this.path] ?? "[]")) this.open(flow).read();
    if (this.panes.size === 0) await this.newFlow();
    else await this.follow();
  }

  async newFlow() {
    try {
      const turn = await api("POST", `${this.path}/flows`, {});
      const pane = this.open(turn.flow);
      pane.show(turn);
      pane.focus();
    } catch (error) {
      report("No flow could be started.", error.message);
    }
    await this.follow();
  }

  open(flow) {
    if (!this.panes.has(flow)) this.panes.set(flow, new Pane(this, flow));
    this.remember();
    return this.panes.get(flow);
  }

  close(flow) {
    this.panes.get(flow).root.remove();
    this.panes.delete(flow);
    this.remember();
    $("#new-flow").focus();
  }

  remember() { sessionStorage[this.path] = JSON.stringify([...this.panes.keys()]); }

  /** The world is not there, or is there no longer. A new flow makes it again. */
  empty() {
    for (const flow of this.panes.keys()) this.close(flow);
    this.handles = [];
    this.clearInspector();
    showConnection("No such world");
  }

  clearInspector() {
    $("#flows").replaceChildren();
    for (const list of ["#variables", "#handles"]) fill($(list), []);
  }

  async follow() {
    if (this.following) return;
    this.following = true;
    const clock = setInterval(() => this.showHandles(), 250);
    await this.listen();
    clearInterval(clock);
    this.following = false;
  }

  async listen() {
    const { signal } = this.stopper;
    for (const headers = {}; !signal.aborted; await pause(1000)) {
      try {
        const response = await send("GET", `${this.path}/events`, undefined, { signal, headers });
        showConnection("Live");
        this.variables.clear();
        for await (const { event, id, data } of eventsOf(response)) {
          if (id) headers["Last-Event-ID"] = id;
          if (event === "deleted") return this.empty();
          this.hear(event, data);
        }
      } catch (error) {
        if (error.code === "forbidden") return askForToken();
        if (error.code === "no_such_world") return this.empty();
      }
      if (!signal.aborted) showConnection("Reconnecting…");
    }
  }

  hear(event, data) {
    if (event === "turn") this.panes.get(data.flow)?.show(data);
    if (event === "unresumable" || event === "resumed") this.panes.get(data.flow)?.read();
    if (event === "variables") {
      for (const [name, value] of Object.entries(data)) this.variables.set(name, value);
      fillVariables($("#variables"), [...this.variables]);
    }
    if (event === "flow_deleted" && this.panes.has(data.flow)) this.close(data.flow);
    if (event === "story") this.editError = data.error;
    if (event === "story" || event === "moved") this.showStory().catch(() => { /* The stream says why. */ });
    if (event === "story" || event === "gap") for (const pane of this.panes.values()) pane.read();
    this.refresh();
  }

  /** Names the story that this world plays, and says why if that is not the latest. */
  async showStory() {
    const { story, version, held_back: heldBack } = await api("GET", this.path);
    const { name } = await api("GET", `stories/${story}`);
    await Promise.allSettled([...this.panes.values()].map((pane) => pane.showLanguages()));
    if (this.stopper.signal.aborted) return;
    $("#story-name").textContent = `${name}, version ${version}`;
    if (this.editError) report("The edit was refused, so the old story is still running.", this.editError);
    else report(heldBack && "This world stays on its old version, since it would lose something.", heldBack?.reason);
  }

  /** However often it is asked, the inspector is read a few times a second at most. */
  async refresh() {
    this.stale = true;
    if (this.refreshing) return;
    for (this.refreshing = true; this.stale && !this.stopper.signal.aborted; await pause(250)) {
      this.stale = false;
      await Promise.allSettled([this.readFlows(), this.readHandles(),
                                ...[...this.panes.values()].map((pane) => pane.showVariables(this.variables))]);
    }
    this.refreshing = false;
  }

  async readFlows() {
    const { flows, next } = await api("GET", `${this.path}/flows`);
    if (this.stopper.signal.aborted) return;
    const focused = document.activeElement.dataset.flow;
    $("#flows").replaceChildren(...flows.map(({ flow, key, status, turn }) => {
      const button = element("button", "", key || `Flow ${flow}`, element("span", "status", `${status}, turn ${turn}`));
      button.dataset.flow = flow;
      button.onclick = async () => {
        const pane = this.open(flow);
        await pane.read();
        pane.focus();
      };
      return element("li", "", button);
    }), ...(next ? [element("li", "aside", `The first ${flows.length} are shown.`)] : []));
    if (focused) $(`[data-flow="${focused}"]`)?.focus();
  }

  async readHandles() {
    this.handles = (await api("GET", `${this.path}/handles`)).handles;
    // A handle is collected a moment after the turn that let go of it, and a timer's going is not announced.
    if (this.handles.length > 0) this.recheck ??= setTimeout(() => { this.recheck = null; this.refresh(); }, 1000);
    this.showHandles();
  }

  showHandles() {
    if (this.stopper.signal.aborted) return;
    const left = ({ due }) => (due > Date.now() ? `${Math.ceil((due - Date.now()) / 1000)} s left` : "run out");
    const describe = (handle) => (handle.$handle === "Timer" ? left(handle.recipe) : JSON.stringify(handle.recipe));
    fill($("#handles"), this.handles.map((handle) => [show(handle), describe(handle)]), false);
  }
}

let view;

function enter(world) {
  view?.stopper.abort();
  view = new View(world);
  view.start();
}

function showSignedIn(signedIn) {
  $("#sign-in").hidden = signedIn;
  for (const part of ["main", "#world-form", "#new-flow"]) $(part).hidden = !signedIn;
}

function askForToken() {
  showSignedIn(false);
  showConnection("");
  $("#token").focus();
}

async function signIn() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) {
    sessionStorage.token = linked;
    history.replaceState(null, "", location.pathname);
  }
  if (!sessionStorage.token) return askForToken();
  try {
    await api("GET", "stories");
  } catch (error) {
    report(error.code ? "That is not this server's admin token." : "The server did not answer.");
    return askForToken();
  }
  report("");
  showSignedIn(true);
  enter(sessionStorage.world ?? "playground");
}

function onSubmit(form, action) {
  $(form).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

onSubmit("#sign-in", () => {
  sessionStorage.token = $("#token").value.trim();
  signIn();
});
onSubmit("#world-form", () => enter($("#world").value));
$("#new-flow").onclick = () => view.newFlow();
addEventListener("hashchange", signIn);
signIn();
