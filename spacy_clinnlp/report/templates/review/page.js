// The list, the open report and the keys. Only the rows in view and the open report are ever in the page.

const ROW_HEIGHT = 58; // As in page.css.
const VERDICT_NAMES = new Map(index.verdicts);

let shown = [];
let countedStatus = null;

function filter(wanted = current) {
  shown = filtered();
  byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  if (countedStatus !== byId("status").value) drawLabelCounts();
  countedStatus = byId("status").value;
  drawGroups();
  // A report that has just been checked has left the unchecked ones, so the next takes its place.
  select(shown.find(({ row }) => row >= (wanted?.row ?? 0) && (row === wanted?.row || group === "unchecked")) ?? shown[0]);
}

function clearFilters() {
  setFilters();
  filter();
}

// The list

function progressOf(report) {
  if (report.isDisputed) return "≠ disputed";
  if (report.isChecked) return report.isCorrected ? "✓ corrected" : "✓";
  return report.mark ? "… begun" : "";
}

function listItem(report, position) {
  const line = element("div", "line", element("span", "row", number(report.row)));
  if (index.audit ? !report.isReadable : report.verdict !== "unread") line.append(element("b", `verdict ${report.verdict}`, VERDICT_NAMES.get(report.verdict)));
  if (GROUPS.critical.test(report)) line.append(element("b", "verdict critical", "Critical"));
  if (report.status) line.append(element("b", "verdict status", report.status));
  line.append(element("span", "check", progressOf(report)));
  const item = element("div", "clinnlp-report", line, element("div", "gist", report.gist));
  item.id = `row-${report.row}`;
  item.style.top = `${position * ROW_HEIGHT}px`;
  item.setAttribute("role", "option");
  item.setAttribute("aria-selected", report === current);
  item.setAttribute("aria-posinset", position + 1);
  item.setAttribute("aria-setsize", shown.length);
  item.addEventListener("click", () => select(report));
  return item;
}

function drawList() {
  const { scrollTop, clientHeight } = byId("list");
  const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - 5, 0);
  const inView = shown.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 10);
  byId("rows").replaceChildren(...inView.map((report, offset) => listItem(report, first + offset)));
}

// The open report

function select(report) {
  const list = byId("list");
  const position = shown.indexOf(report);
  if (report !== current) {
    // The markup was escaped when the page was written, and the page's policy would run no script in it.
    byId("report").innerHTML = report?.article.textContent ?? "";
    byId("reader").scrollTop = 0;
    editor.open();
  }
  current = report;
  byId("nothing").hidden = Boolean(report);
  byId("count").textContent = report ? `${number(position + 1)} of ${number(shown.length)}` : "0 reports";
  drawEditor();
  const top = position * ROW_HEIGHT;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight), top);
  list.setAttribute("aria-activedescendant", report ? `row-${report.row}` : "");
  drawList();
  keepPlace();
}

function move(step) {
  const position = Math.min(Math.max(shown.indexOf(current) + step, 0), shown.length - 1);
  select(shown[position]);
}

function highlightSearch() {
  const ranges = [];
  const escaped = searchTerms().map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"));
  for (const paragraph of escaped.length ? byId("report").querySelectorAll("section p") : []) {
    // A phrase may run across marks, so matches are found in the whole text and walked back to its nodes.
    const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
    let node = walker.nextNode();
    let passed = 0;
    const locate = (offset) => {
      for (; offset > passed + node.length; node = walker.nextNode()) passed += node.length;
      return [node, offset - passed];
    };
    for (const match of paragraph.textContent.matchAll(new RegExp(escaped.join("|"), "gi"))) {
      const [startContainer, startOffset] = locate(match.index);
      const [endContainer, endOffset] = locate(match.index + match[0].length);
      ranges.push(new StaticRange({ startContainer, startOffset, endContainer, endOffset }));
    }
  }
  CSS.highlights?.set("found", ranges.reduce((all, range) => all.add(range), new Highlight()));
}

// Lights a finding, its cues and its entry in the panel together.
function light(source) {
  const links = new Set(source?.closest("[data-links]")?.dataset.links.split(" "));
  for (const node of byId("report").querySelectorAll("[data-links]")) {
    node.classList.toggle("lit", node.dataset.links.split(" ").some((link) => links.has(link)));
  }
}

function showLitWords(block) {
  byId("report").querySelector(".text .lit")?.scrollIntoView({ block });
}

// Correcting

// `message` says why the last key did nothing, or what it did.
function drawEditor(message) {
  byId("judge").hidden = !current?.isReadable;
  byId("save").disabled = !index.unlisted.length && !reports.some(({ mark }) => mark);
  if (current?.isReadable) {
    const hint = editor.draw();
    byId("hint").textContent = message ?? hint;
    byId("hint").classList.toggle("urgent", Boolean(message));
    actionButton("z").disabled = !current.mark;
    actionButton("a").firstChild.data = current.isChecked ? "✓ Confirmed " : "Confirm ";
  }
  highlightSearch();
}

function redraw(changed, message) {
  changed.forEach(editor.update);
  drawGroups();
  drawList();
  drawEditor(message);
}

// Runs a change of the open report. It returns a message if it could not be made.
function edit(change) {
  if (!current?.isReadable) return "";
  const message = change();
  redraw([current], message);
  return message;
}

function pick(position) {
  if (!current?.isReadable || !byId("chips").children[position]) return;
  picked = position;
  drawEditor();
  byId("chips").children[position].scrollIntoView({ block: "nearest" });
  showLitWords("nearest");
}

let offers = [];
let offered = 0;

function drawOffers() {
  const buttons = offers.map(({ name }, position) => {
    const button = element("button", "", name);
    button.setAttribute("aria-pressed", position === offered);
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => takeOffer(position));
    return button;
  });
  byId("offers").replaceChildren(...buttons);
}

function findOffers() {
  offers = editor.offers(byId("entry").value);
  offered = 0;
  drawOffers();
}

function moveOffer(step) {
  offered = (offered + step + offers.length) % offers.length;
  drawOffers();
}

function takeOffer(position) {
  if (offers[position]) edit(() => editor.enter(offers[position].value));
  byId("list").focus();
}

function openEntry() {
  if (!current?.isReadable) return;
  byId("entering").hidden = false;
  byId("entry").value = "";
  byId("entry").focus();
  findOffers();
}

// Keys and start

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  PageDown: () => byId("reader").scrollBy(0, byId("reader").clientHeight * 0.9),
  PageUp: () => byId("reader").scrollBy(0, -byId("reader").clientHeight * 0.9),
  l: () => byId("tag").focus(),
  "/": () => byId("search").select(),
  Escape: clearFilters,
  "]": () => pick(picked + 1),
  "[": () => pick(picked - 1),
};
// A key that is held down must not run one of these again, on a report that nobody has read.
const ACTIONS = {
  a: () => edit(editor.confirm) || move(1),
  z: () => edit(() => setMark(current, null)),
  e: openEntry,
  s: () => save().catch((error) => warn(`The file could not be saved: ${error.message}`)),
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => pick(digit - 1)])),
  ...Object.fromEntries(Object.entries(editor.keys).map(([key, change]) => [key, () => edit(change)])),
};
const FIELD_KEYS = { Enter: () => byId("list").focus(), Escape: () => byId("list").focus() };
const ENTRY_KEYS = {
  ...FIELD_KEYS,
  Enter: () => takeOffer(offered),
  ArrowDown: () => moveOffer(1),
  ArrowUp: () => moveOffer(-1),
  Tab: () => moveOffer(1),
};

document.addEventListener("keydown", (event) => {
  // Some keyboards need AltGr or Option for the brackets.
  if ((event.ctrlKey || event.metaKey || event.altKey) && !(event.altKey && "[]".includes(event.key))) return;
  const inField = event.target === byId("entry") ? ENTRY_KEYS : event.target.matches("input, select") && FIELD_KEYS;
  const action = inField ? inField[event.key] : KEYS[event.key] ?? ACTIONS[event.key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || action !== ACTIONS[event.key]) action();
});

for (const button of byId("actions").querySelectorAll("[data-key]")) {
  // The button takes no focus, so the selection stays. The second click of a double click would meet the next report.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", (event) => event.detail > 1 || ACTIONS[button.dataset.key]());
}
byId("entry").addEventListener("input", findOffers);
byId("entry").addEventListener("blur", () => (byId("entering").hidden = true));
byId("clear").addEventListener("click", clearFilters);
byId("save").addEventListener("click", ACTIONS.s);
byId("load").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", async () => {
  redraw(reports, await load(byId("file").files[0]));
  byId("file").value = "";
});
byId("list").addEventListener("scroll", drawList);
byId("report").addEventListener("mouseover", (event) => light(event.target));
byId("report").addEventListener("click", (event) => event.target.closest("aside") && showLitWords("center"));
addEventListener("resize", drawList);

restoreMarks((report) => redraw([report]));
reports.forEach(editor.update);
buildFilters(() => filter());
for (const id of ["filters", "files", "desk", "bottom"]) byId(id).hidden = false;
const place = keptPlace();
setFilters(place);
filter(place);
