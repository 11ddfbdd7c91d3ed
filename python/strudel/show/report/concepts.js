// The views of concepts and properties. A view gives a `title`, a `lead`, a `body`, and its table as `records`.

const littleEvidence = (concept) => concept.little && el("span.badge", "little evidence");
// A mark on every line of a list would tell nothing.
const listed = (concept) => [conceptLink(concept), " ", !model.allLittle && littleEvidence(concept)];
const categoryLink = (category) => el("a", { href: address("category", category.cluster) }, category.title);
const bestOf = (concept, top) => joined(model.describe(concept, top).map(propertyLink));
const highest = (rows) => rows.reduce((most, row) => Math.max(most, row.score), 0);

function homeView() {
  const { title, totals, top } = model.about;
  const which = counted(model.concepts.length, model.about.listed ? "chosen concept" : "most frequent concept");
  const line = (concept) => [listed(concept), bestOf(concept, 7), number(concept.frequency)];
  return {
    title,
    lead: [
      `The ${which} of ${number(totals.concepts)}, from ${counted(totals.tokens, "token")} of text, with up to ${top} properties each.`,
      model.allLittle && " All rest on little evidence.",
    ],
    body: paged(model.concepts, 100, (some) => table(["Concept.name", "Best properties.words", "Frequency.number.wide"], some.map(line))),
    records: () =>
      model.concepts.map((concept) => ({
        concept: concept.name,
        frequency: concept.frequency,
        properties: model.describe(concept, 7).map((row) => row.property).join(", "),
      })),
  };
}

async function conceptView(name) {
  const concept = model.concept(name);
  if (!concept) return missingView(`the concept “${name}”`);
  const rows = model.describe(concept);
  const examples = await Promise.all(rows.map((row) => model.examples(row)));
  const order = (relation) => (model.about.relations.indexOf(relation) + 1) || Infinity;
  const relations = [...new Set(rows.map((row) => row.relation))].sort((a, b) => order(a) - order(b));
  const groups = relations.map((relation) => {
    const own = rows.filter((row) => row.relation === relation);
    const items = own.map((row) => propertyItem(row, highest(rows), examples[row.at - concept.start]));
    return el("section.group", tint(relation), el("h2", relation), el("ul", items));
  });
  const key = el("div.key", { "aria-hidden": true }, el("span", "Property"), el("span", "Score"), el("span", "Sketch"));
  const aside = el("aside", { tabindex: -1 }, neighbourList(concept), legend());
  const asProperty = model.property(concept.lemma, "n");
  const facts = [
    `Occurs ${counted(concept.frequency, "time")}`,
    concept.category && ["in the category ", categoryLink(concept.category)],
    asProperty && el("a", { href: propertyAddress(asProperty) }, `a property of ${counted(asProperty.rows.length, "concept")}`),
  ];
  return {
    title: concept.name,
    lead: [joined(facts.filter(Boolean), " · "), " ", littleEvidence(concept)],
    actions: [
      el("button.narrow", { onclick: () => aside.focus() }, "Neighbours"),
      el("a.button", { href: address("compare", concept.name) }, "Compare"),
    ],
    body: el("div.split", el("div.card", key, groups), aside),
    records: () => rows.map(exported),
  };
}

function propertyItem(row, most, [first, ...rest]) {
  const attribute = row.pos === "j" && model.classOf.get(row.property)?.name;
  const facts = el("small", `${number(row.count)}×`, attribute && ` · ${attribute}`);
  const quotes = first && el("div.quotes", quotation(first));
  if (rest.length) {
    const others = el("div", { hidden: "" }, rest.map(quotation));
    const toggle = ({ target }) => {
      others.hidden = !others.hidden;
      target.setAttribute("aria-expanded", !others.hidden);
      target.textContent = others.hidden ? `${rest.length} more` : "fewer";
    };
    quotes.firstChild.append(el("button.others", { onclick: toggle, "aria-expanded": false }, `${rest.length} more`));
    quotes.append(others);
  }
  return el("li.item", el("div", glossLink(row), " ", facts), meter(row.score, most), sketchBar(row.sketch), quotes);
}

function neighbourList(concept) {
  const items = model.neighbours(concept).map(({ concept: other, similarity }) => {
    const shared = model.shared(concept, other).slice(0, 5).map(([row]) => propertyLink(row));
    const label = `Compare ${concept.name} and ${other.name}`;
    const compare = el("a.versus", { href: address("compare", concept.name, other.name), "aria-label": label }, "compare");
    const why = el("p.words", shared.length ? joined(shared) : "none of their best properties");
    return el("li", el("b", conceptLink(other)), compare, meter(similarity, 1), why);
  });
  return section("Neighbours, and what they share", items.length ? el("ul.neighbours", items) : quiet("None on this page."));
}

function legend() {
  const marks = ["Sentences mark the ", el("mark.concept", "concept"), " and the ", el("mark.property", "property"), ". Weaker properties may have none here."];
  return section(
    "Reading this card",
    quiet("The score ranks a concept’s properties, and 12× is how often the corpus links the two words. ",
      "The sketch shows how it links them, with C for the concept and P for the property. ", model.about.quotes && marks),
  );
}

function propertyView(word, pos) {
  const property = model.property(word, pos);
  if (!property) return missingView(`the property “${word}”`);
  const rows = model.having(property);
  const most = highest(rows);
  const concept = pos === "n" && model.lemmas.get(word);
  const group = pos === "j" && model.classOf.get(word);
  const facts = [
    `Among the best properties of ${counted(rows.length, "concept")}, as ${pos === "j" ? "an" : "a"} ${POS[pos] ?? pos}`,
    concept && el("a", { href: address("concept", concept.name) }, "see it as a concept"),
    group && ["in the class ", el("a", { href: address("adjectives", group.cluster) }, classTitle(group))],
  ];
  const line = (row) => [
    listed(row.concept), row.gloss, relationTag(row.relation),
    meter(row.score, most, tint(row.relation)), number(row.count),
  ];
  const headings = ["Concept.name", "Gloss", "Relation.wide", "Score.score", "Count.number.wide"];
  return {
    title: word,
    lead: joined(facts.filter(Boolean), " · "),
    body: paged(rows, 100, (some) => table(headings, some.map(line))),
    records: () => rows.map(exported),
  };
}

function compareView(...names) {
  const pair = [0, 1].map((side) => model.concept(names[side]));
  const unknown = names.find((name) => name && !model.concept(name));
  if (unknown) return missingView(`the concept “${unknown}”`);
  const pickers = el("div.pair", pair.map((concept, side) => {
    const choose = (chosen) => go(address("compare", ...pair.map((each, at) => (at === side ? chosen : each)?.name ?? "")));
    return searchBox(side ? "Second concept" : "First concept", (query) => conceptMatches(query, 8, choose), concept?.name);
  }));
  const [first, second] = pair;
  if (!first || !second || first === second) {
    const known = first ?? second;
    const near = known ? model.neighbours(known).map((each) => each.concept) : [];
    const chips = near.map((other) => el("a", { href: address("compare", known.name, other.name) }, other.name));
    return {
      title: "Compare",
      lead: "Choose two concepts to see what they share and what sets each apart.",
      body: [pickers, near.length > 0 && section(`Neighbours of ${known.name}`, el("div.chips", chips))],
      focus: pickers.querySelectorAll("input")[first ? 1 : 0],
    };
  }

  const shared = model.shared(first, second);
  const common = new Set(shared.map(([row]) => keyOf(row)));
  const own = pair.map((concept) => model.describe(concept).filter((row) => !common.has(keyOf(row))));
  const most = highest(pair.flatMap((concept) => model.describe(concept)));
  const likeness = (one, other) => model.neighbours(one).find((each) => each.concept === other)?.similarity;
  const similarity = likeness(first, second) ?? likeness(second, first);
  const isLink = (row) => row.property === (row.concept === first ? second : first).lemma;
  const links = own.flat().filter(isLink);
  const entry = (row) => el("li", tint(row.relation), el("span.dot", { title: row.relation }), glossLink(row), meter(row.score, most));
  const column = (title, rows) => section(title, rows.length ? el("ul.entries", rows.map(entry)) : quiet("None."));
  const columns = (title, rows) => el("div.pair", pair.map((concept, side) => column(title(conceptLink(concept)), rows(side))));
  const relations = [...new Set([...shared.flat(), ...own.flat()].map((row) => row.relation))];
  const line = (section, row, one, other) => ({
    section, concept: section === "shared" ? "both" : row.concept.name, property: row.property, pos: row.pos,
    first: one?.score, second: other?.score, relation: row.relation, gloss: row.gloss, sketch: row.sketch,
  });
  return {
    title: `${first.name} and ${second.name}`,
    lead: [
      similarity && `Similarity ${decimal(similarity)} · `,
      `${number(shared.length)} of their best properties ${shared.length === 1 ? "is" : "are"} shared`,
    ],
    body: [
      pickers,
      shared.length > 0 && columns((name) => ["Shared: ", name], (side) => shared.map((rows) => rows[side])),
      links.length > 0 && columns((name) => ["Link from ", name], (side) => own[side].filter(isLink)),
      columns((name) => ["Only ", name], (side) => own[side].filter((row) => !isLink(row))),
      el("p.relations", relations.map(relationTag)),
    ],
    records: () => [
      ...shared.map(([one, other]) => line("shared", one, one, other)),
      ...own[0].map((row) => line(isLink(row) ? "link" : "distinct", row, row, null)),
      ...own[1].map((row) => line(isLink(row) ? "link" : "distinct", row, null, row)),
    ],
  };
}

function missingView(what = "that view") {
  return {
    title: "Not on this page",
    lead: [`This page does not have ${what}. Search above, or see `, el("a", { href: "#/" }, "all its concepts"), "."],
  };
}
