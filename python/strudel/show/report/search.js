// Search as you type: a text box with a list of matches, which the arrow keys walk.

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/[\s_]+/g, " ").trim();

/** Finds items by name: the word itself, its singular, then what starts with it, then what holds it. */
function finder(items, name) {
  const keys = items.map((item) => folded(name(item)));
  return (query) => {
    const singulars = [[/ies$/, "y"], [/ves$/, "f"], [/ves$/, "fe"], [/es$/, ""], [/s$/, ""]];
    const lemmas = singulars.map(([ending, plain]) => query.replace(ending, plain));
    const tiers = [[], [], [], [], []];
    keys.forEach((key, at) => {
      const start = key.indexOf(query);
      if (start === 0) tiers[key === query ? 0 : 2].push(items[at]);
      else if (start > 0 && key[start - 1] === " ") tiers[3].push(items[at]);
      else if (start > 0 && query.length > 2) tiers[4].push(items[at]);
      else if (lemmas.includes(key)) tiers[1].push(items[at]);
    });
    return tiers.flat();
  };
}

let boxes = 0;

/** `find` gives the matches for some text, each with a `label`, a `detail` and a function to `choose` it. */
function searchBox(label, find, value = "") {
  const id = `matches-${boxes++}`;
  const list = el("ul.matches", { id, role: "listbox", "aria-label": "Matches", hidden: "" });
  const input = el("input", {
    type: "text", role: "combobox", value, placeholder: label, "aria-label": label, "aria-controls": id,
    "aria-expanded": false, "aria-autocomplete": "list", autocomplete: "off", autocapitalize: "none", spellcheck: false,
  });
  let matches = [];
  let active = 0;

  function open(wanted) {
    list.hidden = !wanted;
    input.setAttribute("aria-expanded", wanted);
    input.removeAttribute("aria-activedescendant");
  }
  function activate(at) {
    active = (at + matches.length) % matches.length;
    [...list.children].forEach((option, place) => option.setAttribute("aria-selected", place === active));
    input.setAttribute("aria-activedescendant", `${id}-${active}`);
  }
  function choose(match) {
    open(false);
    input.value = value;
    match.choose();
  }
  function update() {
    const query = folded(input.value);
    matches = query ? find(query) : [];
    const options = matches.map((match, at) =>
      el("li", { id: `${id}-${at}`, role: "option", onclick: () => choose(match) }, el("b", match.label), el("span", match.detail)),
    );
    const none = el("li.quiet", { role: "option", "aria-disabled": true }, "Nothing on this page matches.");
    list.replaceChildren(...(options.length ? options : [none]));
    open(query !== "");
    if (matches.length) activate(0);
  }

  input.oninput = update;
  input.onfocus = () => input.select();
  input.onblur = () => open(false);
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") open(false);
    else if (!step && event.key !== "Enter") return;
    else if (list.hidden) update();
    else if (step && matches.length) {
      activate(active + step);
      list.children[active].scrollIntoView({ block: "nearest" });
    } else if (matches.length) choose(matches[active]);
    event.preventDefault();
  };
  return el("div.search", input, list);
}

let findConcepts;

function conceptMatches(query, most, choose) {
  return findConcepts(query).slice(0, most).map((concept) => ({
    label: concept.name,
    detail: model.describe(concept, 4).map((row) => row.property).join(", "),
    choose: () => choose(concept),
  }));
}

function mainSearch() {
  findConcepts = finder(model.concepts, (concept) => concept.name);
  const findProperties = finder(model.properties, (each) => each.property);
  return searchBox("Search concepts and properties", (query) => {
    const concepts = conceptMatches(query, 7, (concept) => go(address("concept", concept.name)));
    const properties = findProperties(query).slice(0, 10 - Math.max(concepts.length, 4)).map((each) => ({
      label: each.property,
      detail: `${POS[each.pos] ?? each.pos}, a property of ${counted(each.rows.length, "concept")}`,
      choose: () => go(propertyAddress(each)),
    }));
    // A property that is typed in full goes before concepts that only begin like it.
    const inexact = (match) => folded(match.label) !== query;
    return [...concepts, ...properties].sort((a, b) => inexact(a) - inexact(b));
  });
}
