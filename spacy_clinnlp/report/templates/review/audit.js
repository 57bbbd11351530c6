// Auditing the redaction. A mark's `identifiers` are all those that the reviewer stands by, and `released`
// the masks that are needless. Offsets count code points, as Python does.

const isWithin = (one, ranges) => ranges.some(({ start, end }) => start <= one.start && one.end <= end);
const isLetter = (character) => /[\p{L}\p{N}\p{M}]/u.test(character ?? "");
const placeOf = ({ start, end, kind }) => ({ start, end, kind });

// Our masks and the reviewer's, in the order of the text.
function masksOf({ masks = [], mark }) {
  const kindOf = (one) => mark?.identifiers.find(({ start, end }) => start === one.start && end === one.end)?.kind ?? one.kind;
  const ours = masks.map((one) => ({ ...one, kind: kindOf(one), style: isWithin(one, mark?.released ?? []) ? "released" : "" }));
  const kept = ours.filter(({ style }) => !style);
  const added = (mark?.identifiers ?? []).filter((one) => !isWithin(one, kept)).map((one) => ({ ...one, style: "added" }));
  return [...ours, ...added].sort((one, other) => one.start - other.start);
}

function setMasks(masks, complete = current.isChecked) {
  const identifiers = masks.filter(({ style }) => style !== "released").map(placeOf);
  const released = masks.filter(({ style }) => style === "released").map(({ start, end }) => ({ start, end }));
  setMark(current, { ...current.mark, identifiers, released, complete });
}

// Half a name is still a leak, so a range grows to whole words.
function addMasks(ranges) {
  const characters = [...current.text];
  const masks = masksOf(current);
  let last;
  for (let { start, end } of ranges) {
    while (start < end && /\s/.test(characters[start])) start++;
    while (start < end && /\s/.test(characters[end - 1])) end--;
    if (start === end) continue;
    while (isLetter(characters[start]) && isLetter(characters[start - 1])) start--;
    while (isLetter(characters[end - 1]) && isLetter(characters[end])) end++;
    last = { start, end, kind: byId("kind").value, style: "added" };
    if (!isWithin(last, masks.filter(({ style }) => style !== "released"))) masks.push(last);
  }
  if (!last) return "Select the missed words in the report first, or press e and type them.";
  setMasks(masks);
  picked = masksOf(current).findLastIndex((one) => isWithin(last, [one]));
}

function selectedRanges() {
  const paragraph = byId("report").querySelector(".text p");
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (!range?.intersectsNode(paragraph)) return [];
  const offsetOf = (node, offset) => {
    const before = new Range();
    before.selectNodeContents(paragraph);
    const side = before.comparePoint(node, offset);
    if (side === 0) before.setEnd(node, offset);
    return side < 0 ? 0 : [...before.toString()].length;
  };
  return [{ start: offsetOf(range.startContainer, range.startOffset), end: offsetOf(range.endContainer, range.endOffset) }];
}

// The places of typed words: where they stand whole, if they do anywhere.
function placesOf(typed) {
  const pattern = typed.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const find = (source) => [...current.text.matchAll(new RegExp(source, "giu"))];
  const whole = pattern ? find(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`) : [];
  let units = 0;
  let start = 0;
  return (whole.length || !pattern ? whole : find(`(?<![\\p{L}\\p{N}])${pattern}`)).map((match) => {
    start += [...current.text.slice(units, match.index)].length;
    units = match.index;
    return { start, end: start + [...match[0]].length };
  });
}

function changePicked(change) {
  const masks = masksOf(current);
  if (!masks[picked]) return "Pick a mask first, by its number or with a click.";
  masks.splice(picked, 1, ...change(masks[picked]));
  setMasks(masks);
}

function drawText(masks) {
  const characters = [...current.text];
  const paragraph = element("p", "");
  let done = 0;
  masks.forEach((mask, position) => {
    const start = Math.max(mask.start, done);
    const end = Math.max(mask.end, done);
    const span = element("span", `identifier ${mask.style} ${position === picked ? "lit" : ""}`, characters.slice(start, end).join(""));
    span.title = [mask.kind, mask.origin && `found by ${mask.origin}`].filter(Boolean).join(", ");
    span.addEventListener("click", () => getSelection().isCollapsed && pick(position));
    paragraph.append(characters.slice(done, start).join(""), ...(start < end ? [span] : []));
    done = end;
  });
  paragraph.append(characters.slice(done).join(""));
  byId("report").querySelector(".columns").replaceChildren(element("div", "text", element("section", "", paragraph)));
}

const editor = {
  fileName: "audit",
  columns: ["start", "end"],

  update(report) {
    const { mark, masks = [] } = report;
    report.reading = new Map();
    // A mask that later rules add has not been judged.
    report.isChecked = Boolean(mark?.complete) && masks.every((one) => isWithin(one, [...mark.identifiers, ...mark.released]));
    report.isCorrected = Boolean(mark) && masksOf(report).some(({ style }) => style);
  },

  open() {
    picked = -1;
  },

  draw() {
    const masks = masksOf(current);
    const mask = masks[picked];
    drawText(masks);
    byId("chips").replaceChildren(...masks.map(({ kind, style }, position) => chip(position, element("span", `identifier ${style}`, kind))));
    actionButton("r").disabled = actionButton("t").disabled = !mask;
    actionButton("r").firstChild.data = { added: "Remove ", released: "Mask again " }[mask?.style] ?? "Release ";
    if (mask?.origin) return `This ${mask.kind} was found by ${mask.origin}.`;
    return "Confirming says that every identifier is marked, and nothing else is.";
  },

  confirm: () => setMasks(masksOf(current), true),

  keys: {
    i: () => addMasks(selectedRanges()),
    r: () => changePicked((mask) => (mask.style === "added" ? [] : [{ ...mask, style: mask.style ? "" : "released" }])),
    t: () =>
      changePicked((mask) => {
        const kinds = [...byId("kind").options].map(({ value }) => value);
        return [{ ...mask, kind: kinds[(kinds.indexOf(mask.kind) + 1) % kinds.length] }];
      }),
  },

  offers(typed) {
    const places = placesOf(typed);
    const kinds = [byId("kind").value, ...[...byId("kind").options].map(({ value }) => value)];
    const name = (kind, position) => (position ? kind : `mask ${places.length > 1 ? `all ${places.length} ` : ""}as ${kind}`);
    return places.length ? [...new Set(kinds)].map((kind, position) => ({ name: name(kind, position), value: { places, kind } })) : [];
  },

  enter({ places, kind }) {
    byId("kind").value = kind;
    addMasks(places);
  },

  // Files

  // As `audit_fingerprint` in corrections/fingerprints.py. No identifier is in it, not even a missed one.
  async fingerprint(report, { identifiers }, wanted) {
    if (report.text === undefined) return report.fingerprint;
    const characters = [...report.text];
    if (wanted && !wanted.startsWith(`c${characters.length}-`)) return "";
    for (const { start, end } of identifiers) characters.fill("\0", start, end);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(characters.join(""))));
    return `c${characters.length}-${[...digest.slice(0, 8)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  },

  records: ({ identifiers, released, complete }) => [
    ...identifiers.map(({ start, end, kind }) => ({ label: "identifier", value: kind, start, end })),
    ...released.map(({ start, end }) => ({ label: "identifier", value: "released", start, end })),
    ...(complete ? [{ label: "other_identifiers" }] : []),
  ],

  markOf(records) {
    const masks = records.filter(({ label }) => label === "identifier").map(({ start, end, value }) => ({ start: +start, end: +end, kind: value }));
    return {
      identifiers: masks.filter(({ kind }) => kind !== "released"),
      released: masks.filter(({ kind }) => kind === "released"),
      complete: records.some(({ label }) => label === "other_identifiers"),
    };
  },
};
