"use strict";
// The searchable table. Users' text reaches the page through textContent only.
const PAGE = 15;
const byId = (id) => document.getElementById(id);
const { columns, marked: markedRows } = JSON.parse(byId("rows").textContent);
const marked = new Set(markedRows);
const names = columns[0].values;
const haystacks = names.map((name, row) =>
  [name, ...columns.map((column) => column.details?.[row] ?? "")].join("\n").toLowerCase());
const format = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, maximumFractionDigits: 0,
  roundingPriority: "morePrecision" }).format;
let shown = [], first = 0, sorted = null, direction = 1;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function draw() {
  const body = document.querySelector("#table tbody");
  body.replaceChildren();
  for (const row of shown.slice(first, first + PAGE)) {
    const line = add(body, "tr", "", marked.has(row) ? "marked" : "");
    add(line, "td", names[row]);
    for (const { values, details } of columns.slice(1)) {
      const cell = add(line, "td", row in values ? format(values[row]) : "", details ? "detailed" : "");
      if (details?.[row]) add(cell, "small", details[row]);
    }
  }
  const last = Math.min(first + PAGE, shown.length);
  byId("count").textContent = last ? `${format(first + 1)}–${format(last)} of ${format(shown.length)}` : "No match";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === shown.length;
}

function refresh() {
  const query = byId("search").value.trim().toLowerCase(), filter = byId("filter").value;
  shown = [...names.keys()].filter((row) =>
    (filter === "all" || marked.has(row) === (filter === "marked")) && haystacks[row].includes(query));
  if (sorted) {
    const key = (row) => sorted.values[row] ?? -Infinity;
    shown.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
  }
  first = 0;
  draw();
}

for (const column of columns) {
  const heading = add(document.querySelector("#table thead tr"), "th", "", column.details ? "detailed" : "");
  add(heading, "button", column.title).addEventListener("click", () => {
    direction = sorted === column ? -direction : column === columns[0] ? 1 : -1;
    sorted = column;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    refresh();
  });
}
byId("search").addEventListener("input", refresh);
byId("filter").addEventListener("change", refresh);
byId("previous").addEventListener("click", () => { first -= PAGE; draw(); });
byId("next").addEventListener("click", () => { first += PAGE; draw(); });
if (!marked.size) byId("filter").value = "all";
refresh();
