// Strings from JSON are set as they are; they are never read as markup.
#let data = json(bytes(sys.inputs.document))
#set document(title: data.title.text, date: none)
#set page(paper: "a4", margin: 22mm, numbering: "1")
#set text(font: ("Libertinus Serif", "New Computer Modern Math", "DejaVu Sans Mono"), size: 10.5pt)
#show heading: set block(above: 1.5em, below: 0.8em)

// A very long word may break rather than run off the page.
#let breakable(word) = word.replace(regex("\S{24}"), found => found.text + "\u{200b}")
#let line(spans) = for span in spans {
  let content = breakable(span.text)
  if span.style == "break" { linebreak() }
  else if span.style == "italic" { emph(content) }
  else if span.style == "sub" { sub(typographic: false, size: 0.72em, content) }
  else if span.style == "sup" { super(typographic: false, size: 0.72em, content) }
  else { content }
}
#let small(body) = text(size: 9pt, fill: luma(70), body)

#let picture(grid) = box(width: 70mm, height: 70mm, stroke: 0.4pt + luma(150), {
  let unit = 70mm / grid.side
  for (row, column, colour) in grid.cells {
    place(top + left, dx: column * unit, dy: row * unit, square(size: unit, fill: rgb(colour)))
  }
})

#text(size: 19pt, weight: "bold", breakable(data.title.text))

#for part in data.blocks {
  let body = line(part.line)
  if part.kind == "heading" { heading(level: 2, body) }
  else if part.kind == "note" { block(sticky: true, small(body)) }
  else if part.kind == "formula" { block(inset: (left: 1.5em), body) }
  else if part.kind == "quote" { block(inset: (left: 1em, y: 2pt), stroke: (left: 2pt + luma(200)), body) }
  else if part.kind == "code" {
    block(width: 100%, inset: 7pt, fill: luma(245), text(font: "DejaVu Sans Mono", size: 8pt, body))
  }
  else if part.kind == "picture" {
    align(center, block(breakable: false, { picture(part.picture); parbreak(); small(body) }))
  }
  else if part.kind == "table" {
    set text(size: 9.5pt)
    table(
      columns: part.widths.map(width => width * 1fr),
      inset: (left: 0pt, right: 7pt, y: 5pt),
      stroke: (x: none, top: none, bottom: 0.4pt + luma(190)),
      table.header(..part.rows.first().map(cell => strong(line(cell)))),
      ..part.rows.slice(1).map(row => row.map(cell => [#line(cell)])).flatten(),
    )
  }
  else { block(body) }
}
