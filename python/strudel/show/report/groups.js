// The views of categories and of adjective classes.

const memberRecords = (category) =>
  category.members.map((member, at) => ({
    concept: member.name, cluster: category.cluster, name: category.name, typicality: category.typicality[at],
  }));

function treePicture() {
  const make = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  const picture = make("svg", { viewBox: `-0.02 -0.5 1.02 ${model.categories.length}`, preserveAspectRatio: "none", "aria-hidden": true });
  picture.append(make("path", { d: model.tree }));
  return picture;
}

function categoriesView() {
  if (!model.categories.length) return missingView("categories");
  const leaves = model.categories.map((category) =>
    el("li", el("span", el("b", categoryLink(category)), " ", el("small", number(category.members.length))),
      el("span.words", category.members.slice(0, 14).map((member) => member.name).join(", "))),
  );
  return {
    title: "Categories",
    lead: `${counted(leaves.length, "cluster")} of the concepts on this page. The further right two branches meet, the more alike they are.`,
    body: el("div.tree", treePicture(), el("ul", leaves)),
    records: () => model.categories.flatMap(memberRecords),
  };
}

function categoryView(cluster) {
  const at = model.categories.findIndex((each) => String(each.cluster) === cluster);
  if (at < 0) return missingView("that category");
  const category = model.categories[at];
  const line = (member, place) => [conceptLink(member), bestOf(member, 5), meter(category.typicality[place], 1)];
  const headings = ["Concept.name", "Best properties.words.wide", "Typicality.score"];
  const features = category.features.map((feature) => el("li", propertyLink(feature), relationTag(feature.relation)));
  const beside = model.categories.slice(Math.max(0, at - 2), at + 3).filter((each) => each !== category);
  return {
    title: category.title,
    lead: ["A ", el("a", { href: address("categories") }, "category"), ` of ${counted(category.members.length, "concept")}, the most typical first`],
    body: el("div.split",
      paged(category.members, 100, (some) => table(headings, some.map(line))),
      el("aside",
        features.length > 0 && section("What describes it", el("ul.features", features)),
        beside.length > 0 && section("Beside it in the tree", el("div.chips", beside.map(categoryLink))))),
    records: () => memberRecords(category),
  };
}

const classTitle = (group) => group.name ?? `like ${group.adjectives[0]}`;

function adjectivesView(cluster) {
  const groups = model.classes.filter((group) => cluster === undefined || String(group.cluster) === cluster);
  if (!groups.length) return missingView(cluster ? "that class" : "adjective classes");
  const words = (group, most) => group.adjectives.slice(0, most).map((property) => propertyLink({ property, pos: "j" }));
  const nouns = (group) => {
    const links = [group.nouns ?? []].flat().map((noun) => (model.concept(noun) ? conceptLink(model.concept(noun)) : noun));
    return links.length > 0 && el("p.words", "Said of ", joined(links));
  };
  const records = () =>
    groups.flatMap((group) => group.adjectives.map((adjective) => ({ adjective, cluster: group.cluster, name: group.name })));
  if (cluster !== undefined) {
    const [group] = groups;
    const lead = ["A ", el("a", { href: address("adjectives") }, "class"), ` of ${counted(group.size, "adjective")}`, group.size > 1 && ", the commonest first"];
    return { title: classTitle(group), lead, body: [el("div.chips", words(group)), nouns(group)], records };
  }
  const tile = (group) =>
    el("li", el("h2", el("a", { href: address("adjectives", group.cluster) }, classTitle(group)), " ", el("small", number(group.size))),
      el("p", joined(words(group, 12)), group.size > 12 && ", …"), nouns(group));
  return {
    title: "Adjectives",
    lead: `${counted(groups.length, "class", "classes")} of adjectives that are said of the same nouns. A link leads to the concepts that have the adjective.`,
    body: paged(groups, 120, (some) => el("ul.tiles", some.map(tile))),
    records,
  };
}
