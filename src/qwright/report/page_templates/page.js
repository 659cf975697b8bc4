"use strict";
// The searchable table. Users' text reaches the page through textContent only.
const PAGE = 15;
const byId = (id) => document.getElementById(id);
const { columns, filters, marked: markedRows } = JSON.parse(byId("rows").textContent);
const marked = new Set(markedRows);
const names = columns[0].values;
const listed = names.map((_, row) => columns.map((column) => column.details?.[row] ?? "").join("; ").toLowerCase());
const lowered = names.map((name) => name.toLowerCase());
const format = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, maximumFractionDigits: 0,
  roundingPriority: "morePrecision" }).format;
let shown = [], first = 0, sorted = null, direction = 1;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function kind(column) {
  return column.texts ? "why" : column.details ? "detailed" : "";
}

function draw() {
  const body = document.querySelector("#table tbody");
  body.replaceChildren();
  for (const row of shown.slice(first, first + PAGE)) {
    const line = add(body, "tr", "", marked.has(row) ? "marked" : "");
    const name = add(line, "td");
    name.title = filters[marked.has(row) ? 0 : 1];
    // A long name breaks after its separators before it breaks inside a word.
    for (const part of names[row].split(/(?<=::|[/.[_])/)) {
      name.append(part);
      add(name, "wbr");
    }
    for (const column of columns.slice(1)) {
      const value = column.values[row];
      const cell = add(line, "td", column.texts?.[value] ?? (value === null ? "–" : format(value)), kind(column));
      cell.dataset.title = column.title;
      if (column.details?.[row]) add(cell, "small", column.details[row]);
    }
  }
  const last = Math.min(first + PAGE, shown.length);
  byId("count").textContent = last ? `${format(first + 1)}–${format(last)} of ${format(shown.length)}` : "No match";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === shown.length;
}

// Whether "a.py:3–5, 9; b.py:1" holds a line of a file whose path ends as given.
function holdsLine(list, file, line) {
  return list.split("; ").some((part) => {
    const colon = part.lastIndexOf(":");
    return part.slice(0, colon).endsWith(file) && part.slice(colon + 1).split(", ").some((range) => {
      const [from, to = from] = range.split("–").map((end) => parseInt(end));
      return from <= line && line <= to;
    });
  });
}

function refresh() {
  const query = byId("search").value.trim().toLowerCase(), filter = byId("filter").value;
  const [, file, line] = query.match(/^(.+):(\d+)$/) ?? [];
  const matches = (row) =>
    lowered[row].includes(query) || (file ? holdsLine(listed[row], file, +line) : listed[row].includes(query));
  shown = [...names.keys()].filter((row) =>
    (filter === "all" || marked.has(row) === (filter === "marked")) && matches(row));
  if (sorted) {
    const key = (row) => sorted.values[row] ?? -Infinity;
    shown.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
  }
  first = 0;
  draw();
}

for (const column of columns) {
  const heading = add(document.querySelector("#table thead tr"), "th", "", kind(column));
  add(heading, "button", column.title).addEventListener("click", () => {
    direction = sorted === column ? -direction : column === columns[0] ? 1 : -1;
    sorted = column;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    refresh();
  });
}
// A search looks at every row, until the reader has chosen a filter.
let filterChosen = false;
byId("search").addEventListener("input", () => {
  if (!filterChosen) byId("filter").value = byId("search").value.trim() || !marked.size ? "all" : "marked";
  refresh();
});
byId("filter").addEventListener("change", () => { filterChosen = true; refresh(); });
byId("previous").addEventListener("click", () => { first -= PAGE; draw(); });
byId("next").addEventListener("click", () => { first += PAGE; draw(); });
if (!marked.size) byId("filter").value = "all";
refresh();
// After Back, the browser restores the search and the filter once the page has loaded.
addEventListener("pageshow", () => setTimeout(refresh));
