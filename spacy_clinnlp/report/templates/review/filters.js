// Which reports are listed.

const USUAL_STATUS = byId("status").options[0].value;
const PLACE = `${PREFIX}place`;

let group = "all";

const verdictGroups = index.verdicts.map(([key, name]) => [key, { name, test: (report) => report.verdict === key }]);
const GROUPS = {
  all: { name: "All", test: () => true },
  ...Object.fromEntries(verdictGroups.filter(([key]) => (index.audit ? ["empty", "failed"].includes(key) : key !== "unread"))),
  critical: { name: "Critical", test: (report) => report.critical && !index.audit },
  unchecked: { name: "Unchecked", test: (report) => report.isReadable && !report.isChecked },
  checked: { name: "Checked", test: (report) => report.isChecked },
  corrected: { name: "Corrected", test: (report) => report.isCorrected },
  disputed: { name: "Disputed", test: (report) => report.isDisputed },
};

function drawGroups() {
  for (const button of byId("verdicts").children) {
    const count = reports.filter(GROUPS[button.value].test).length;
    button.lastChild.textContent = number(count);
    button.hidden = !count && button.value !== group;
    button.setAttribute("aria-pressed", button.value === group);
  }
}

const hasVerdict = (report) => report.verdict === "normal" || report.verdict === "abnormal";
const labelsOf = (report) => [...report.reading].filter(([label, value]) => value && label !== "abnormal" && !Object.hasOwn(index.values, label));

function totalsOf(namesOf) {
  const totals = new Map();
  for (const report of reports) {
    for (const name of namesOf(report)) totals.set(name, (totals.get(name) ?? 0) + 1);
  }
  return totals;
}

function addOptions(title, prefix, namesOf) {
  const options = [...totalsOf(namesOf)].sort().map(([name, total]) => new Option(`${name} (${number(total)})`, prefix + name));
  if (options.length) byId("tag").append(Object.assign(element("optgroup", "", ...options), { label: title }));
}

// Each label's count is that of the reports which choosing it would list.
function drawLabelCounts() {
  const statuses = byId("status").value.split(" ");
  const isInverse = statuses.includes("unmentioned");
  const counted = (report) => labelsOf(report).filter(([, value]) => (isInverse ? hasVerdict(report) : statuses.includes(value)));
  const totals = totalsOf((report) => counted(report).map(([label]) => label));
  const judged = reports.filter(hasVerdict).length;
  for (const option of byId("tag").querySelectorAll('[value^="label:"]')) {
    const label = option.value.slice("label:".length);
    const total = totals.get(label) ?? 0;
    option.text = `${readable(label)} (${number(isInverse ? judged - total : total)})`;
    option.parentNode.label = `Labels (reports ${byId("status").selectedOptions[0].text})`;
  }
}

function tagTest() {
  const [, kind, name] = byId("tag").value.match(/^(\w+):(.*)/s) ?? [];
  byId("status").disabled = kind !== "label";
  if (kind !== "label") byId("status").value = USUAL_STATUS;
  const statuses = byId("status").value.split(" ");
  if (kind === "label") return (report) => statuses.includes(report.reading.get(name) || (hasVerdict(report) && "unmentioned"));
  return kind ? (report) => report[kind].includes(name) : () => true;
}

function searchTerms() {
  const matches = byId("search").value.toLowerCase().matchAll(/["“]([^"”]*)["”]?|(\S+)/g);
  return [...matches].map((match) => (match[1] ?? match[2]).trim().replace(/\s+/g, " ")).filter(Boolean);
}

function termTest(term) {
  const row = /^#[\d,]+$/.test(term) && Number(term.replace(/\D/g, ""));
  return row ? (report) => report.row === row : (report) => report.searched.includes(term);
}

function filtered() {
  const tests = [GROUPS[group].test, tagTest(), ...searchTerms().map(termTest)];
  byId("clear").hidden = group === "all" && !byId("tag").value && !byId("search").value;
  return reports.filter((report) => tests.every((test) => test(report)));
}

function setFilters(filters = {}) {
  group = filters.group ?? "all";
  byId("tag").value = filters.tag ?? "";
  byId("tag").selectedIndex = Math.max(byId("tag").selectedIndex, 0);
  byId("status").value = filters.status ?? USUAL_STATUS;
  byId("search").value = filters.search ?? "";
}

// The tab remembers its place and its filters for a reload. A search of an audit may be a name, so it is left out.
function keepPlace() {
  const place = { row: current?.row, group, tag: byId("tag").value, status: byId("status").value, search: index.audit ? "" : byId("search").value };
  try {
    sessionStorage.setItem(PLACE, JSON.stringify(place));
  } catch {} // Only the place is lost.
}

function keptPlace() {
  try {
    return JSON.parse(sessionStorage.getItem(PLACE)) ?? {};
  } catch {
    return {};
  }
}

function buildFilters(onChange) {
  for (const [key, { name }] of Object.entries(GROUPS)) {
    const button = Object.assign(element("button", "", name, element("b", "")), { value: key });
    button.addEventListener("click", () => {
      group = key;
      onChange();
    });
    byId("verdicts").append(button);
  }
  addOptions("Labels", "label:", (report) => labelsOf(report).map(([label]) => label));
  if (!index.audit) addOptions("Predicted by the classifier", "predicted:", (report) => report.predicted);
  addOptions("Identifiers", "identifiers:", (report) => report.identifiers);
  if (!index.audit) addOptions("Other", "other:", (report) => report.other);

  byId("filters").addEventListener("input", onChange);
  byId("tag").addEventListener("focus", drawLabelCounts);
  for (const menu of document.querySelectorAll("select")) {
    // After a choice by mouse, "j" must move on, not pick the option that starts with it.
    let byPointer = false;
    menu.addEventListener("pointerdown", () => (byPointer = true));
    menu.addEventListener("blur", () => (byPointer = false));
    menu.addEventListener("change", () => byPointer && byId("list").focus());
  }
}
