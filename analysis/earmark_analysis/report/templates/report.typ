// Every string comes from this JSON and is printed as it stands: nothing in it is evaluated.
#let report = json(bytes(sys.inputs.report))
#let accent = rgb("#00619a")
#let soft = rgb("#566070")

#set document(title: report.title)
#set text(font: ("Libertinus Serif", "Noto Serif SC", "DejaVu Sans"), size: 10.5pt, lang: "en")
#set par(leading: 0.6em, spacing: 1em)
#set page(
  paper: "a4",
  margin: (x: 22mm, top: 22mm, bottom: 24mm),
  // A page that is read on its own still carries the notice.
  header: context if counter(page).get().first() > 1 { text(8pt, fill: soft, report.notice) },
  footer: context text(8.5pt, fill: soft)[Earmark report #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#show heading: set text(13pt)
#show heading: set block(above: 1.8em, below: 0.9em)

// A long name with no spaces may break anywhere, so that it stays inside its column.
#let wrap(words) = words.replace(regex("\S{25,}"), found => found.text.clusters().join("\u{200b}"))
#let warning(body) = block(
  width: 100%, inset: 9pt, fill: rgb("#fff4e8"), stroke: (left: 2.5pt + rgb("#d55e00")), body,
)
#let caption(kind, item) = text(9.5pt)[*#kind #item.number.* #item.caption]

#let plot(item) = block(breakable: false, above: 1.4em, below: 1.4em, width: 100%, {
  let (width, height) = item.size
  let scale = calc.min(1, 6.5 / width, 8.6 / height)
  align(center, image("/figures/" + item.name + ".svg", width: width * scale * 1in, alt: item.caption))
  caption("Figure", item)
})

#let rows(item) = block(breakable: item.rows.len() > 12, above: 1.4em, below: 1.4em, {
  block(sticky: true, below: 0.7em, caption("Table", item))
  let count = item.header.len()
  set text(if count > 10 { 7pt } else if count > 7 { 8pt } else { 9pt }, number-width: "tabular")
  if count > 0 {
    table(
      columns: count,
      stroke: none,
      inset: (x: if count > 7 { 4pt } else { 7pt }, y: 3.2pt),
      align: (x, y) => (if item.numeric.at(x) { right } else { left }) + (if y == 0 { bottom } else { top }),
      table.header(table.hline(stroke: 0.8pt), ..item.header.map(name => strong(wrap(name))), table.hline(stroke: 0.4pt)),
      ..item.rows.flatten().map(wrap),
      table.hline(stroke: 0.8pt),
    )
  }
  if item.note != "" { block(above: 0.7em, text(8.5pt, fill: soft, item.note)) }
})

#block(below: 1.2em, text(21pt, weight: "bold", report.title))
#if report.notice != "" { warning(strong(report.notice)) }

#if report.findings.len() > 0 {
  block(width: 100%, inset: 12pt, radius: 3pt, fill: rgb("#f2f7fb"), {
    heading[Findings]
    list(marker: text(fill: accent)[•], spacing: 0.9em, ..report.findings)
  })
}

#for section in report.sections {
  heading(section.title)
  for item in section.blocks {
    if item.kind == "plot" { plot(item) }
    else if item.kind == "table" { rows(item) }
    else if item.warning { warning(item.text) }
    else { par(item.text) }
  }
}

#if report.methods.len() > 0 {
  heading[Methods]
  for paragraph in report.methods { par(paragraph) }
}

#if report.record.len() > 0 {
  heading[Record]
  set text(8.5pt)
  par(report.record.map(((key, value)) => [#box(text(fill: soft, key + ":"))~#value]).join([ #h(0.4em)·#h(0.4em) ]))
}
