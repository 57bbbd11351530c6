"use strict";
// The reports, and the reviewer's mark on each. The browser keeps labels and offsets only, never text.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const readable = (label) => label.replaceAll("_", " ");

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const index = JSON.parse(byId("index").textContent);
const { reports } = index;
const articles = document.querySelectorAll("noscript");
reports.forEach((report, position) => {
  report.article = articles[position];
  report.searched = report.text.toLowerCase().replace(/\s+/g, " ");
  report.isReadable = Boolean(report.origin);
});

let current = null;
// The position of the picked label or mask among the open report's.
let picked = -1;
let hasUnsavedMarks = false;
let storageFailed = false;

// Each report has its own item, so two tabs never write over each other's other reports.
const PREFIX = `clinnlp-${index.id}-`;
const byItem = new Map(reports.map((report) => [PREFIX + report.row, report]));

function warn(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    storageFailed = true;
    warn("This browser's storage is full or forbidden, so your marks last only while this tab is open. Save them now, and often.");
  }
}

function setMark(report, mark) {
  report.mark = mark && { origin: report.origin, ...mark };
  hasUnsavedMarks = true;
  withStorage((storage) => storage.setItem(PREFIX + report.row, JSON.stringify(report.mark)));
}

function restoreMarks(onChange) {
  withStorage((storage) => {
    for (const item of Object.keys(storage)) {
      if (byItem.has(item)) byItem.get(item).mark = JSON.parse(storage.getItem(item));
    }
  });
  addEventListener("storage", ({ key, newValue }) => {
    if (!byItem.has(key) || newValue === null) return;
    byItem.get(key).mark = JSON.parse(newValue);
    onChange(byItem.get(key));
  });
  addEventListener("beforeunload", (event) => storageFailed && hasUnsavedMarks && event.preventDefault());
}

function chip(position, ...children) {
  const button = element("button", "chip", ...(position < 9 ? [element("kbd", "", position + 1)] : []), ...children);
  button.setAttribute("aria-pressed", position === picked);
  button.addEventListener("click", () => pick(position));
  return button;
}

function actionButton(key) {
  return byId("actions").querySelector(`[data-key="${key}"]`);
}
