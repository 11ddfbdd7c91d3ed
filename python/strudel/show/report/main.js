// Draws the view that the address names, so that each view has a link and the back button works.

const VIEWS = new Map([
  ["", [homeView, "Concepts"]],
  ["concept", [conceptView, "Concepts"]],
  ["property", [propertyView, "Concepts"]],
  ["compare", [compareView, "Compare"]],
  ["categories", [categoriesView, "Categories"]],
  ["category", [categoryView, "Categories"]],
  ["adjectives", [adjectivesView, "Adjectives"]],
]);
const main = document.querySelector("main");
let drawings = 0;

// The browser would restore the position before the view is there, so each entry of the history keeps its own.
const keepPosition = () => history.replaceState({ scrolled: scrollY }, "");

function go(hash) {
  keepPosition();
  if (location.hash === hash) main.focus();
  else location.hash = hash;
}

function route() {
  try {
    return location.hash.replace(/^#\/?/, "").split("/").map(decodeURIComponent);
  } catch {
    return ["a link that was cut short"];
  }
}

async function draw() {
  const drawing = ++drawings;
  const [name, ...parts] = route();
  const [make, tab] = VIEWS.get(name) ?? [() => missingView()];
  const view = await make(...parts);
  if (drawing !== drawings) return;

  const save = view.records && el("button", { onclick: () => download(view.title, view.records()) }, "Download CSV");
  const head = el("div.head", el("div", el("h1", view.title), el("p.lead", view.lead)), el("div.actions", view.actions, save));
  main.replaceChildren(el("div", head, view.body));
  document.title = name ? `${view.title} · ${model.about.title}` : `${view.title} · Strudel`;
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.textContent === tab && "page");
  if (view.focus || drawing > 1) (view.focus ?? main).focus({ preventScroll: true });
  scrollTo(0, history.state?.scrolled ?? 0);
}

async function start() {
  model = new Model(await unpack(0));
  const { strudel, fingerprint, quotes, credit } = model.about;
  const tabs = [
    ["Concepts", ""],
    model.concepts.length > 1 && ["Compare", "compare"],
    model.categories.length && ["Categories", "categories"],
    model.classes.length && ["Adjectives", "adjectives"],
  ];
  document.querySelector("nav").append(...tabs.filter(Boolean).map(([label, name]) => el("a", { href: address(name) }, label)));
  document.querySelector("#search").append(mainSearch(), el("kbd", { "aria-hidden": true }, "/"));
  document.querySelector("#skip").onclick = () => main.focus();
  document.querySelector("footer").append(
    `Made by Strudel ${strudel} from the model ${fingerprint}. `, quotes ? "This page holds sentences of the corpus. " : "", credit,
  );

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    document.querySelector("#search input").focus();
  });
  history.scrollRestoration = "manual";
  addEventListener("click", keepPosition, { capture: true });
  addEventListener("hashchange", draw);
  await draw();
  performance.mark("usable");
}

start();
