// Correcting a report's verdict and labels. A mark's `cells` are as the table writes them, and its
// `offered` names the list of labels that the reviewer found no others of.

const VERDICT = "abnormal";
const STATUS_KEYS = { p: "present", u: "uncertain", d: "absent", m: "" };
const STRENGTH = ["uncertain", "present"];
const MOST_OFFERS = 6;
const NUMBER = /^\d{1,9}(\.\d+)?$/;

const labelLists = new Map(Object.entries(index.lists).map(([name, labels]) => [name, new Set(labels.split(" "))]));
const cellsOf = (report) => new Map(Object.entries(report.mark?.cells ?? {}));
const answersOf = (report) => new Map(Object.entries(report.answers ?? {}));
const isValue = (label) => Object.hasOwn(index.values, label);
const impliedBy = (label) => (Object.hasOwn(index.implies, label) ? index.implies[label] : [VERDICT]);
const named = (label, value) => (label === VERDICT ? { 1: "abnormal", 0: "normal" }[value] ?? "no verdict" : value || "not mentioned");

// A loaded file brings the list of its own page, which must outlast a reload as its marks do.
const LIST_PREFIX = "clinnlp-list-";
function keepLabelList(name, labels) {
  labelLists.set(name, new Set(labels));
  withStorage((storage) => storage.setItem(LIST_PREFIX + name, labels.join(" ")));
}

function labelList(name) {
  if (name && !labelLists.has(name)) withStorage((storage) => labelLists.set(name, new Set(storage.getItem(LIST_PREFIX + name)?.split(" "))));
  return labelLists.get(name);
}

// Our answers with the reviewer's laid over them.
function readingOf(report) {
  const ruledOut = labelList(report.mark?.offered);
  const ours = [...answersOf(report)].map(([label, value]) => [label, ruledOut?.has(label) ? "" : value]);
  return new Map([...ours, ...cellsOf(report)]);
}

function listedLabels(report) {
  const others = index.asksAll ? report.reading.keys() : cellsOf(report).keys();
  return [...new Set([...index.asked, ...others, ...Object.keys(report.disputed ?? {})])].filter((label) => label !== VERDICT);
}

function setCells(changes) {
  // A blind reading that is changed in sight of our answers is blind no longer.
  const origin = { ...(current.mark?.origin ?? current.origin), ...(!index.blind && { blind: "" }) };
  setMark(current, { offered: "", ...current.mark, origin, cells: Object.fromEntries([...cellsOf(current), ...changes]) });
}

// A broader label follows the narrower ones, unless the report states it too. A finding makes the report abnormal.
function setLabel(label, value) {
  const reading = new Map(current.reading).set(label, value);
  const changes = new Map([[label, value]]);
  const listed = listedLabels(current);
  for (const broader of impliedBy(label)) {
    const narrower = [...reading].filter(([name]) => name !== VERDICT && !changes.has(name) && impliedBy(name).includes(broader));
    const stated = narrower.filter(([name]) => !current.implied.includes(name)).map(([, status]) => status);
    const strength = Math.max(...[value, ...stated].map((status) => STRENGTH.indexOf(status)));
    const isStated = answersOf(current).has(broader) && !current.implied.includes(broader);
    if (broader === VERDICT) {
      if (STRENGTH.includes(value)) changes.set(VERDICT, "1");
    } else if (strength > STRENGTH.indexOf(reading.get(broader))) {
      if (index.asksAll || listed.includes(broader)) changes.set(broader, STRENGTH[strength]);
    } else if (index.asksAll && !isStated && STRENGTH.includes(reading.get(broader))) {
      changes.set(broader, STRENGTH[strength] ?? "");
    }
  }
  setCells(changes);
}

function setPicked(value) {
  const label = listedLabels(current)[picked];
  if (label === undefined) return "Pick a label first, by its number or with a click.";
  if (!isValue(label)) return setLabel(label, value);
  if (value) return `Press e, and type the right value: “${readable(label)} ${index.values[label].at(-1) ?? 55}”.`;
  setCells([[label, ""]]);
}

// The categories or the number that end what was typed, as in "rads 4a" and "ejection 55".
function valueOffers(typed) {
  const [, name, last] = typed.toLowerCase().trim().match(/^(.+?)[\s:]+([\w.]+)%?$/) ?? [];
  const words = name?.match(/[\p{L}\p{N}]+/gu) ?? [];
  const fitting = Object.entries(index.values).filter(([label]) => words.length && words.every((word) => label.replaceAll("_", "").includes(word)));
  return fitting.flatMap(([label, categories]) => {
    const cells = categories.length ? categories.filter((one) => one.toLowerCase().startsWith(last)).sort() : NUMBER.test(last) ? [String(Number(last))] : [];
    return cells.map((cell) => ({ name: `${readable(label)}: ${cell}`, value: [label, cell] }));
  });
}

function fits(label, value) {
  if (label === VERDICT) return ["0", "1", ""].includes(value);
  if (isValue(label)) return !value || (index.values[label].length ? index.values[label].includes(value) : NUMBER.test(value));
  return /^[\p{L}\p{N}_]+$/u.test(label) && Object.values(STATUS_KEYS).includes(value);
}

function labelChip(label, position) {
  const value = current.reading.get(label) ?? "";
  const was = current.answers[label] ?? "";
  const votes = cellsOf(current).has(label) ? null : current.disputed?.[label];
  const note = votes ? `reviewers: ${votes.map((vote) => named(label, vote)).join(" / ")}` : !index.blind && was !== value ? `was ${named(label, was)}` : "";
  const name = isValue(label) && value ? element("span", "value", `${readable(label)}: ${value}`) : element("span", `finding opens ${value || "unmentioned"}`, readable(label));
  const button = chip(position, name, element("small", "", note));
  button.title = named(label, value);
  return button;
}

const editor = {
  fileName: "corrections",
  columns: ["kind", "offered"],

  update(report) {
    const cells = cellsOf(report);
    const ours = answersOf(report);
    const ruledOut = labelList(report.mark?.offered);
    const isJudged = (label) => cells.has(label) || ruledOut?.has(label);
    report.reading = readingOf(report);
    report.isChecked = cells.has(VERDICT) && (index.asksAll ? Boolean(ruledOut) && [...ours.keys()].every(isJudged) : index.asked.every(isJudged));
    report.isCorrected = !index.blind && [...report.reading].some(([label, value]) => value !== (ours.get(label) ?? ""));
    report.isDisputed = Object.keys(report.disputed ?? {}).some((label) => !cells.has(label));
    if (report.isReadable) report.verdict = { 1: "abnormal", 0: "normal", "": "unjudged" }[report.reading.get(VERDICT)] ?? "unread";
  },

  open() {
    picked = index.asked.length ? 0 : -1;
  },

  draw() {
    const labels = listedLabels(current);
    const verdict = current.reading.get(VERDICT);
    byId("chips").replaceChildren(...labels.map(labelChip));
    actionButton("n").setAttribute("aria-pressed", verdict === "0");
    actionButton("b").setAttribute("aria-pressed", verdict === "1");
    for (const [key, value] of Object.entries(STATUS_KEYS)) {
      actionButton(key).disabled = !labels[picked];
      actionButton(key).setAttribute("aria-pressed", Boolean(labels[picked]) && (current.reading.get(labels[picked]) ?? "") === value);
    }
    light([...byId("report").querySelectorAll("[data-label]")].find((node) => node.dataset.label === labels[picked]));
    const votes = cellsOf(current).has(VERDICT) ? null : current.disputed?.[VERDICT];
    if (votes) return `The reviewers differ on the verdict: ${votes.map((vote) => named(VERDICT, vote)).join(" / ")}.`;
    if (!index.blind && verdict !== current.answers[VERDICT]) return `You changed the verdict from ${named(VERDICT, current.answers[VERDICT])} to ${named(VERDICT, verdict)}.`;
    if (index.asksAll) return "Confirming says that the verdict and these labels are right, and that none is missing.";
    return `Confirming gives the verdict${labels.length ? " and these labels" : ""}. Others are not judged.`;
  },

  confirm() {
    if (current.isDisputed) return "Settle what the reviewers differ on first.";
    if (!current.reading.has(VERDICT)) return "Say first whether the report is normal (n) or abnormal (b).";
    const cells = [VERDICT, ...listedLabels(current)].map((label) => [label, current.reading.get(label) ?? ""]);
    const offered = index.asksAll ? index.offered : current.mark?.offered ?? "";
    setMark(current, { ...current.mark, cells: Object.fromEntries(cells), offered });
  },

  keys: {
    n: () => setCells([[VERDICT, "0"]]),
    b: () => setCells([[VERDICT, "1"]]),
    x: () => setCells([[VERDICT, current.reading.get(VERDICT) === "1" ? "0" : "1"]]),
    ...Object.fromEntries(Object.entries(STATUS_KEYS).map(([key, value]) => [key, () => setPicked(value)])),
  },

  // The labels that hold every typed word, those that begin so first. The last offer may be a new label.
  offers(typed) {
    const words = typed.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const key = words.join("_");
    const known = [...new Set([...labelLists.get(index.offered), ...reports.flatMap((report) => Object.keys(report.mark?.cells ?? {}))])];
    const found = known.filter((label) => key && !index.reserved.includes(label) && words.every((word) => label.includes(word)));
    found.sort((one, other) => other.startsWith(key) - one.startsWith(key) || one.length - other.length);
    const offers = [...valueOffers(typed), ...found.map((label) => ({ name: readable(label), value: [label] }))].slice(0, MOST_OFFERS);
    const isNew = key.length > 2 && key.length <= 40 && !known.includes(key) && !index.reserved.includes(key) && !/^(other_labels|(other_)?identifiers?)$/.test(key);
    return isNew ? [...offers, { name: `new label: ${readable(key)}`, value: [key] }] : offers;
  },

  enter([label, cell]) {
    if (cell) setCells([[label, cell]]);
    else if (!STRENGTH.includes(current.reading.get(label))) setLabel(label, "present");
    else setCells([[label, current.reading.get(label)]]);
    editor.update(current);
    picked = listedLabels(current).indexOf(label);
  },

  // Files

  fingerprint: async (report) => report.fingerprint,

  records({ cells, offered }, listsWritten) {
    const records = Object.entries(cells).map(([label, value]) => ({ label, value, kind: isValue(label) ? "value" : "" }));
    if (!offered) return records;
    const labels = listsWritten.has(offered) ? [] : labelList(offered) ?? [];
    listsWritten.add(offered);
    return [...records, { label: "other_labels", offered: [offered, ...labels].join(" ") }];
  },

  markOf(records) {
    const [offered, ...labels] = records.find(({ label }) => label === "other_labels")?.offered.split(" ") ?? [""];
    if (labels.length) keepLabelList(offered, labels);
    const cells = records.filter(({ label }) => label !== "other_labels");
    return cells.every(({ label, value }) => fits(label, value)) && { cells: Object.fromEntries(cells.map(({ label, value }) => [label, value])), offered };
  },
};
