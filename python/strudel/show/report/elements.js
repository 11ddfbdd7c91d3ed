// Small parts that the views share. Text enters the page only as text nodes, so a corpus cannot write markup.

/** An element from "tag.class.class", optional attributes, and children, which may be nested or falsy. */
function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const POS = { n: "noun", v: "verb", j: "adjective" };
const number = new Intl.NumberFormat("en").format;
const decimal = (value) => (value >= 100 ? number(Math.round(value)) : value.toFixed(value >= 10 ? 1 : 2));
const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
const joined = (items, between = ", ") => items.flatMap((item, at) => (at ? [between, item] : [item]));
const address = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
const conceptLink = (concept) => el("a", { href: address("concept", concept.name) }, concept.name);
const propertyAddress = (of) => address("property", of.property, of.pos);
const quiet = (...children) => el("p.quiet", children);
const section = (title, ...children) => el("section", el("h2", title), children);

/** A link, if any concept on the page has the property. */
function propertyLink(of) {
  const known = model.property(of.property, of.pos);
  return known ? el("a", { href: propertyAddress(of) }, of.property) : el("span.quiet", of.property);
}

/** The attribute that gives an element and its bars the colour of a relation. */
function tint(relation) {
  const place = model.about.relations.indexOf(relation);
  return { "--tint": `var(--relation-${place < 0 ? model.about.relations.length - 1 : place})` };
}

const relationTag = (relation) => el("span.relation", tint(relation), relation);

function meter(value, most, attributes = {}) {
  const track = el("span.track", { "--share": Math.max(0, value / most), "aria-hidden": true });
  return el("span.meter", attributes, track, el("span", decimal(value)));
}

/** A gloss as a link to its property, with the property's word in bold. Of an irregular form, the first letter is known. */
function glossLink(row) {
  const regular = row.property.replace(/^not /, "").replace(/(...)[eyf]$/, "$1");
  const stem = ` ${row.gloss}`.includes(` ${regular}`) ? regular : regular[0];
  const start = ` ${row.gloss}`.lastIndexOf(` ${stem}`);
  const link = el("a.gloss", { href: propertyAddress(row) });
  if (start < 0) link.append(el("b", row.gloss));
  else {
    const end = `${row.gloss} `.indexOf(" ", start + stem.length);
    link.append(row.gloss.slice(0, start), el("b", row.gloss.slice(start, end)), row.gloss.slice(end));
  }
  return link;
}

/** From text such as "C_have_P 60%, P_of_C 20%". */
function sketchBar(sketch) {
  const types = [...sketch.matchAll(/(.+?) (\d+)%(?:, |$)/g)];
  const segments = types.map(([, , share]) => el("span", { "--share": share / 100 }));
  const labels = types.map(([, name, share]) => el("span", name.replaceAll("_", " "), " ", el("i", `${share}%`)));
  return el("div.sketch", el("div.segments", { "aria-hidden": true }, segments), el("div.labels", labels));
}

/** A sentence with both words marked. Spans count characters, where JavaScript's strings count UTF-16 units. */
function quotation(example) {
  const letters = [...example.sentence];
  const spans = ["concept", "property"].map((kind) => [example[`${kind}_start`], example[`${kind}_end`], kind]);
  const pieces = [];
  let at = 0;
  for (const [start, end, kind] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= Math.max(at, start)) continue;
    pieces.push(letters.slice(at, start).join(""), el(`mark.${kind}`, letters.slice(Math.max(at, start), end).join("")));
    at = end;
  }
  const source = el("cite", `${example.file}:${example.line}`);
  return el("blockquote", el("bdi", pieces, letters.slice(at).join("")), " ", source);
}

/** A heading is "name" or "name.class", and the class goes on the column's cells too. */
function table(headings, rows) {
  const parts = headings.map((heading) => heading.split("."));
  const cell = (tag, at, ...children) => el([tag, ...parts[at].slice(1)].join("."), ...children);
  const head = el("tr", parts.map(([name], at) => cell("th", at, { scope: "col" }, name)));
  return el("table", el("thead", head), el("tbody", rows.map((row) => el("tr", row.map((each, at) => cell("td", at, each))))));
}

/** Draws the first `step` items, and as many more each time that its button is pressed. */
function paged(items, step, draw) {
  const holder = el("div");
  const show = (count) => {
    const more = () => {
      show(count + step);
      holder.querySelectorAll("tbody tr, li")[count]?.querySelector("a")?.focus();
    };
    holder.replaceChildren(draw(items.slice(0, count)));
    if (count < items.length) holder.append(el("button.more", { onclick: more }, `Show more (${number(items.length - count)} left)`));
  };
  show(step);
  return holder;
}

/** As in Strudel's exports, an apostrophe goes before any text that a spreadsheet would run as a formula. */
function csv(records) {
  const field = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = value.replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g, "\ufffd").replace(/^\s*[=+\-@]/, "'$&");
    return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
  return lines.map((line) => `${line.map(field).join(",")}\n`).join("");
}

function download(name, records) {
  // Without the byte order mark, Excel takes the file for the system's own encoding.
  const href = URL.createObjectURL(new Blob(["\ufeff", csv(records)], { type: "text/csv" }));
  el("a", { href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "table"}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
