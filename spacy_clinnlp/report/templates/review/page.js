"use strict";
// Filters and lists the reports. Only the rows in view and the open report are ever in the page.

const ROW_HEIGHT = 58; // As in page.css.
const CHECKS = { right: "✓ right", wrong: "✗ wrong" };

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const { reports, verdicts, fingerprint } = JSON.parse(byId("index").textContent);
const articles = document.querySelectorAll("noscript");
reports.forEach((report, position) => {
  report.article = articles[position];
  report.labels = new Map(Object.entries(report.labels));
  report.text = report.text.toLowerCase();
});

let shown = [];
let current = null;
let group = "all";

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// The reviewer's checks. The browser keeps row numbers and checks only, never text.

const storageKey = `clinnlp-checks-${fingerprint}`;
const checks = withStorage((storage) => JSON.parse(storage.getItem(storageKey))) ?? {};

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // Storage may be forbidden; the checks then last until the page is closed.
  }
}

function check(value) {
  if (!current) return;
  const isUndone = checks[current.row] === value;
  if (isUndone) delete checks[current.row];
  else checks[current.row] = value;
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify(checks)));
  drawGroups();
  move(isUndone ? 0 : 1);
}

function saveChecks() {
  const lines = reports.filter(GROUPS.checked.test).map(({ row, verdict }) => `${row},${verdict},${checks[row]}\n`);
  const href = URL.createObjectURL(new Blob(["row,verdict,check\n", ...lines], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "checks.csv" }).click();
  URL.revokeObjectURL(href);
}

// Filters

const GROUPS = {
  all: { name: "All", test: () => true },
  ...Object.fromEntries(verdicts.map(([key, name]) => [key, { name, test: (report) => report.verdict === key }])),
  critical: { name: "Critical", test: (report) => report.critical },
  wrong: { name: "Marked wrong", test: (report) => checks[report.row] === "wrong" },
  checked: { name: "Checked", test: (report) => report.row in checks },
};

function drawGroups() {
  for (const button of byId("verdicts").children) {
    const count = reports.filter(GROUPS[button.value].test).length;
    button.lastChild.textContent = number(count);
    button.hidden = !count && button.value !== group;
    button.setAttribute("aria-pressed", button.value === group);
  }
  byId("save").disabled = !Object.keys(checks).length;
}

function addOptions(title, prefix, namesOf, counts = () => true) {
  const totals = new Map();
  for (const report of reports) {
    for (const name of namesOf(report)) totals.set(name, (totals.get(name) ?? 0) + counts(report, name));
  }
  const options = [...totals.keys()].sort().map((name) => new Option(`${name} (${number(totals.get(name))})`, prefix + name));
  if (options.length) byId("tag").append(Object.assign(element("optgroup", "", ...options), { label: title }));
}

function tagTest() {
  const [, kind, name] = byId("tag").value.match(/^(\w+):(.*)/s) ?? [];
  const statuses = byId("status").value.split(" ");
  byId("status").disabled = kind !== "label";
  if (kind === "label") return (report) => statuses.includes(report.labels.get(name) ?? (report.judged && "unmentioned"));
  return kind ? (report) => report[kind].includes(name) : () => true;
}

function searchTerms() {
  const matches = byId("search").value.toLowerCase().matchAll(/["“]([^"”]*)["”]?|(\S+)/g);
  return [...matches].map((match) => (match[1] ?? match[2]).trim().replace(/\s+/g, " ")).filter(Boolean);
}

function termTest(term) {
  const row = /^#[\d,]+$/.test(term) && Number(term.replace(/\D/g, ""));
  return row ? (report) => report.row === row : (report) => report.text.includes(term);
}

function filter() {
  const tests = [GROUPS[group].test, tagTest(), ...searchTerms().map(termTest)];
  shown = reports.filter((report) => tests.every((test) => test(report)));
  byId("clear").hidden = group === "all" && !byId("tag").value && !byId("search").value;
  byId("rows").style.height = `${shown.length * ROW_HEIGHT}px`;
  drawGroups();
  select(shown.includes(current) ? current : shown[0]);
}

function clearFilters() {
  group = "all";
  byId("tag").value = byId("search").value = "";
  filter();
}

// The list

function listItem(report, position) {
  const line = element("div", "line", element("span", "row", number(report.row)));
  line.append(element("b", `verdict ${report.verdict}`, GROUPS[report.verdict].name));
  if (report.critical) line.append(element("b", "verdict critical", "Critical"));
  if (report.status) line.append(element("b", "verdict status", report.status));
  line.append(element("span", "check", CHECKS[checks[report.row]] ?? ""));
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
  }
  current = report;
  byId("nothing").hidden = Boolean(report);
  byId("judge").hidden = !report;
  byId("count").textContent = report ? `${number(position + 1)} of ${number(shown.length)}` : "0 reports";
  for (const button of byId("judge").children) {
    button.setAttribute("aria-pressed", checks[report?.row] === button.dataset.check);
  }
  const top = position * ROW_HEIGHT;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight), top);
  list.setAttribute("aria-activedescendant", report ? `row-${report.row}` : "");
  drawList();
  highlightSearch();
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

// Lights a finding, its cues and its entry in the panel together, and returns the first in the text.
function light(event) {
  const links = new Set(event.target.closest("[data-links]")?.dataset.links.split(" "));
  for (const node of byId("report").querySelectorAll("[data-links]")) {
    node.classList.toggle("lit", node.dataset.links.split(" ").some((link) => links.has(link)));
  }
  return byId("report").querySelector(".text .lit");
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
  a: () => check("right"),
  x: () => check("wrong"),
  l: () => byId("tag").focus(),
  "/": () => byId("search").select(),
  Escape: clearFilters,
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inField = event.target.matches("input, select");
  const leavesField = event.key === "Enter" || event.key === "Escape";
  const action = inField ? leavesField && (() => byId("list").focus()) : KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});

for (const [key, { name }] of Object.entries(GROUPS)) {
  const button = Object.assign(element("button", "", name, element("b", "")), { value: key });
  button.addEventListener("click", () => {
    group = key;
    filter();
  });
  byId("verdicts").append(button);
}
addOptions("Labels (reports present or uncertain)", "label:", (report) => report.labels.keys(), (report, name) => report.labels.get(name) !== "absent");
addOptions("Predicted by the classifier", "predicted:", (report) => report.predicted);
addOptions("Identifiers", "identifiers:", (report) => report.identifiers);
addOptions("Other", "other:", (report) => report.other);

byId("filters").addEventListener("input", filter);
for (const id of ["tag", "status"]) {
  // After a choice by mouse, "j" must move on, not pick the option that starts with it.
  let byPointer = false;
  byId(id).addEventListener("pointerdown", () => (byPointer = true));
  byId(id).addEventListener("blur", () => (byPointer = false));
  byId(id).addEventListener("change", () => byPointer && byId("list").focus());
}
byId("clear").addEventListener("click", clearFilters);
byId("save").addEventListener("click", saveChecks);
byId("list").addEventListener("scroll", drawList);
byId("report").addEventListener("mouseover", light);
byId("report").addEventListener("click", (event) => {
  if (event.target.closest("aside")) light(event)?.scrollIntoView({ block: "center" });
});
for (const button of byId("judge").children) button.addEventListener("click", () => check(button.dataset.check));
addEventListener("resize", drawList);

for (const id of ["filters", "desk", "bottom"]) byId(id).hidden = false;
filter();
