// Saving the marks as a table, and loading such a table again.

const ORIGIN_COLUMNS = ["sample", "population", "stratum", "stratum_size", "weight", "blind", "readers", "rules"];
const COLUMNS = ["row", "label", "value", "fingerprint", "reviewer", ...ORIGIN_COLUMNS, ...editor.columns];
const USE_THE_COMMAND = "Nothing was loaded. Give the file to clinnlp show with --corrections, which reads any table and finds its reports even after redaction has changed.";

const markedReports = () => [...reports, ...index.unlisted].filter(({ mark }) => mark).sort((one, other) => one.row - other.row);

function csvCell(value = "") {
  const text = String(value).replace(/^[=+\-@\t\r]/, "'$&");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

async function save() {
  const lines = [COLUMNS];
  const listsWritten = new Set();
  if (!markedReports().length) return;
  for (const report of markedReports()) {
    const { row, mark } = report;
    const shared = { ...mark.origin, row, reviewer: index.reviewer, fingerprint: await editor.fingerprint(report, mark) };
    for (const record of editor.records(mark, listsWritten)) lines.push(COLUMNS.map((name) => csvCell(record[name] ?? shared[name])));
  }
  const href = URL.createObjectURL(new Blob(lines.map((cells) => `${cells}\n`), { type: "text/csv" }));
  const download = `${[editor.fileName, index.reviewer].filter(Boolean).join("-")}.csv`;
  Object.assign(document.createElement("a"), { href, download }).click();
  URL.revokeObjectURL(href);
  hasUnsavedMarks = false;
}

// The records of each review in a file that a page saved.
function reviewsIn(text) {
  const cellsIn = (line) => [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)].map((match) => match[1]?.replaceAll('""', '"') ?? match[2]);
  const [names = [], ...rows] = text.split(/\r?\n/).filter(Boolean).map(cellsIn);
  if (!COLUMNS.every((name) => names.includes(name))) throw new Error(`This is not a file that ${index.audit ? "an audit" : "a review"} page saved.`);
  if (new Set(rows.map((cells) => cells[names.indexOf("reviewer")])).size > 1) throw new Error("This file holds the marks of several reviewers.");
  const reviews = new Map();
  for (const cells of rows) {
    const record = Object.fromEntries(names.map((name, position) => [name, cells[position] ?? ""]));
    const key = `${record.row} ${record.fingerprint}`;
    reviews.set(key, [...(reviews.get(key) ?? []), record]);
  }
  return [...reviews.values()];
}

// Of reports with one fingerprint, a review takes its own row if it can, and else a free one.
async function matched(reviews) {
  const listed = reports.filter((report) => report.isReadable);
  const byRow = new Map(listed.map((report) => [String(report.row), [report]]));
  const marks = new Map();
  let waiting = reviews.map((records) => {
    const mark = editor.markOf(records);
    if (!mark) throw new Error(`Row ${records[0].row} has a value that a page does not write.`);
    return { ...records[0], mark: { ...mark, origin: Object.fromEntries(ORIGIN_COLUMNS.map((name) => [name, records[0][name]])) } };
  });
  for (const candidates of [({ row }) => byRow.get(row) ?? [], () => listed]) {
    const left = [];
    for (const review of waiting) {
      let found;
      for (const report of candidates(review)) {
        if (!marks.has(report) && (await editor.fingerprint(report, review.mark, review.fingerprint)) === review.fingerprint) found = report;
        if (found) break;
      }
      if (found) marks.set(found, review.mark);
      else left.push(review);
    }
    waiting = left;
  }
  if (waiting.length) throw new Error(`The marks of ${number(waiting.length)} of this file's reports, such as row ${waiting[0].row}, match none on this page.`);
  return marks;
}

async function load(file) {
  try {
    const marks = await matched(reviewsIn(await file.text()));
    warn("");
    for (const [report, mark] of marks) setMark(report, mark);
    return `Loaded the marks of ${number(marks.size)} report${marks.size === 1 ? "" : "s"}.`;
  } catch (error) {
    warn(`${error.message} ${USE_THE_COMMAND}`);
  }
}
