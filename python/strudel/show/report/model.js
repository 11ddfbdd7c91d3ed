// The page's part of the model, unpacked from the blocks that content.py wrote.

let model;
// The sentences come after the script, so that the first view need not wait for them.
const loaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

async function unpack(block) {
  const text = atob(document.getElementById(`block-${block}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const height = (columns) => Object.values(columns).map((column) => (column.places ?? column).length)[0];

function record(columns, at) {
  const found = {};
  for (const name in columns) {
    const column = columns[name];
    found[name] = column.places ? column.values[column.places[at]] : column[at];
  }
  return found;
}

const records = (columns) => Array.from({ length: height(columns) }, (_, at) => record(columns, at));
const keyOf = (of) => `${of.pos} ${of.property}`;

class Model {
  constructor(index) {
    this.about = index.about;
    this.columns = index.rows;
    this.nearest = index.neighbours;
    this.concepts = records(index.concepts);
    this.named = new Map(this.concepts.map((concept) => [concept.name, concept]));
    this.lemmas = new Map(this.concepts.map((concept) => [concept.lemma, concept]));
    this.allLittle = this.concepts.every((concept) => concept.little);
    this.blocks = new Map();

    // Rows stay in columns until they are shown. Each knows its concept, and each property its rows.
    this.owners = [];
    this.concepts.forEach((concept, place) => {
      Object.assign(concept, { place, start: this.owners.length });
      for (let row = 0; row < concept.size; row++) this.owners.push(concept);
    });
    const { property, pos } = index.rows;
    const numbered = new Map();
    property.places.forEach((word, row) => {
      const key = word * pos.values.length + pos.places[row];
      if (numbered.has(key)) numbered.get(key).rows.push(row);
      else numbered.set(key, { property: property.values[word], pos: pos.values[pos.places[row]], rows: [row] });
    });
    this.properties = [...numbered.values()].sort((a, b) => b.rows.length - a.rows.length);
    this.keyed = new Map(this.properties.map((each) => [keyOf(each), each]));

    this.tree = index.categories?.tree;
    this.categories = index.categories?.clusters ?? [];
    for (const category of this.categories) {
      category.members = category.members.map((name) => this.named.get(name));
      category.title = category.name || `like ${category.members[0].name}`;
      category.features ??= [];
      for (const member of category.members) member.category = category;
    }
    this.classes = (index.adjectives ?? []).sort((a, b) => !a.name - !b.name || b.size - a.size);
    this.classOf = new Map(this.classes.flatMap((each) => each.adjectives.map((word) => [word, each])));
  }

  concept(name) {
    return this.named.get(name) ?? this.lemmas.get(name);
  }

  property(property, pos) {
    return this.keyed.get(keyOf({ property, pos }));
  }

  row(at) {
    return { ...record(this.columns, at), at, concept: this.owners[at] };
  }

  /** Best first. */
  describe(concept, top = concept.size) {
    return Array.from({ length: Math.min(top, concept.size) }, (_, at) => this.row(concept.start + at));
  }

  having(property) {
    const rows = property.rows.map((at) => this.row(at));
    return rows.sort((a, b) => a.concept.little - b.concept.little || b.score - a.score);
  }

  /** Pairs of rows, one from each concept, with those first in which both are strong. */
  shared(first, second) {
    const others = new Map(this.describe(second).map((row) => [keyOf(row), row]));
    const pairs = this.describe(first).map((row) => [row, others.get(keyOf(row))]);
    return pairs.filter(([, other]) => other).sort((a, b) => b[0].score * b[1].score - a[0].score * a[1].score);
  }

  neighbours(concept) {
    const { concept: owners, other, similarity } = this.nearest;
    const found = [];
    for (let at = owners.indexOf(concept.place); owners[at] === concept.place; at++) {
      found.push({ concept: this.concepts[other[at]], similarity: similarity[at] });
    }
    return found;
  }

  async examples(row) {
    if (!this.about.quotes) return [];
    const block = 1 + Math.floor(row.at / this.about.block);
    if (!this.blocks.has(block)) this.blocks.set(block, loaded.then(() => unpack(block)).then(records));
    return (await this.blocks.get(block)).filter((example) => example.row === row.at % this.about.block);
  }
}

/** A row in the columns of `strudel describe`. */
function exported({ concept, property, pos, score, llr, relation, gloss, patterns, count, sketch }) {
  const little_evidence = concept.little;
  return { concept: concept.name, property, pos, score, llr, relation, gloss, patterns, count, sketch, little_evidence };
}
