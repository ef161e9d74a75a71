#let report = json("report.json")
#let muted = rgb("#595f69")
#let accent = rgb("#5b3a9b")

#set document(title: report.title)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
#set par(justify: true)
#set page(
  paper: "a4",
  margin: (x: 18mm, y: 20mm),
  footer: context text(8pt, muted)[#report.title · #report.footer #h(1fr) #counter(page).display()],
)
#show heading: set block(above: 1.6em, below: 0.9em)
#show heading: set text(13pt, accent)

#let caption(one) = block(sticky: true, below: 0.7em)[*#one.label.* #one.title]
#let note(words) = if words != "" { block(above: 0.7em, text(8.5pt, muted, words)) }

#let cell(one) = {
  if one.undefined { emph(one.text) } else { one.text }
  if one.detail != "" { linebreak() + text(7pt, muted, one.detail) }
}

#let tabular(one) = {
  set par(justify: false, leading: 0.4em)
  set text(8.5pt, number-width: "tabular")
  let last = one.columns.len() - 1
  table(
    columns: one.numeric.enumerate().map(((at, numeric)) => if numeric or at == last { 1fr } else { auto }),
    align: one.numeric.map(numeric => horizon + if numeric { center } else { left }),
    inset: (x: 4pt, y: 3.5pt),
    stroke: (x, y) => (top: if y < 2 { 0.6pt } else { 0.25pt + luma(215) }),
    table.header(..one.columns.map(strong)),
    ..one.rows.flatten().map(each => table.cell(breakable: false, cell(each))),
    table.hline(stroke: 0.6pt),
  )
}

// At a fixed scale, so that the lettering of all figures matches, unless that overflows the page.
#let picture(path) = layout(room => {
  let natural = measure(image(path))
  let factor = calc.min(0.62, room.width / natural.width, 205mm / natural.height)
  align(center, image(path, width: natural.width * factor))
})

#text(19pt, weight: "bold", report.title) \
#text(muted, report.subtitle)

#block(width: 100%, inset: 10pt, fill: rgb("#f4f1fb"), stroke: (left: 2.5pt + accent))[
  #text(8.5pt, accent, weight: "bold", upper(report.status)) \
  #text(12pt, weight: "bold", report.headline.sentence)

  #report.headline.detail
]
#if report.caveats.len() > 0 { text(9.5pt, list(..report.caveats)) }

= #report.words.methods
#for (title, words) in report.methods [*#title.* #words #parbreak()]

#for section in report.sections {
  heading(section.title)
  if section.lead != "" { par(section.lead) }
  note(section.note)
  for one in section.blocks {
    let is-picture = "picture" in one
    block(above: 1.5em, width: 100%, breakable: not is-picture and one.rows.len() > 14, {
      caption(one)
      if is-picture { picture(one.picture) } else { tabular(one) }
      note(one.note)
    })
  }
}

#if report.heat_maps.len() > 0 {
  block(breakable: false, {
    heading(report.words.heat)
    grid(
      columns: 1fr,
      gutter: 10pt,
      ..report.heat_maps.map(((title, ..paths)) => stack(
        spacing: 5pt,
        text(9pt, title),
        grid(columns: 2, gutter: 4pt, ..paths.map(path => image(path, width: 84mm, height: 48mm, fit: "contain"))),
      )),
    )
    note(report.heat_note)
  })
}
