//! The inner tag set, and the mapping of other sets onto it. Both are data: `data/tagsets.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

#[derive(Deserialize)]
struct Data {
    inner: String,
    penn: HashMap<String, String>,
    upos: BTreeMap<String, String>,
    sets: Vec<Tagset>,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/tagsets.toml")).expect("tagsets.toml is valid"));
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| DATA.inner.split_whitespace().collect());
static BY_NAME: LazyLock<HashMap<&str, Tag>> = LazyLock::new(|| Tag::all().map(|tag| (tag.name(), tag)).collect());

/// A tag of the inner set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tag(u8);

impl Tag {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        BY_NAME.get(name).copied()
    }

    /// What a tag that no mapping knows is read as: a symbol, which no built-in grammar reads across.
    pub fn unknown() -> Self {
        Self::named("SYM").expect("SYM is an inner tag")
    }

    pub fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The Universal tag that comes closest to a Penn tag.
pub fn universal(penn: &str, lemma: &str) -> &'static str {
    static UPOS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        DATA.upos.iter().flat_map(|(upos, tags)| tags.split(' ').map(move |tag| (tag, upos.as_str()))).collect()
    });
    if lemma == "be" && penn.starts_with('V') { "AUX" } else { UPOS.get(penn).unwrap_or(&"X") }
}

/// What a tag's meaning may depend on.
#[derive(Clone, Copy, Default)]
pub struct Word<'a> {
    pub form: &'a str,
    pub lemma: &'a str,
    /// As in CoNLL-U: `Number=Plur|Case=Nom`.
    pub features: &'a str,
}

impl Word<'_> {
    fn meets(&self, condition: &str) -> bool {
        let Some((key, values)) = condition.split_once('=') else {
            return !self.lemma.is_empty() && self.form.to_lowercase() != self.lemma.to_lowercase();
        };
        values.split('|').any(|value| match key {
            "form" => self.form.eq_ignore_ascii_case(value),
            "lemma" => if self.lemma.is_empty() { self.form } else { self.lemma }.eq_ignore_ascii_case(value),
            "ends" => self.form.to_ascii_lowercase().ends_with(value),
            _ => self.features.split('|').any(|feature| feature.split_once('=') == Some((key, value))),
        })
    }
}

/// For each tag, the conditions and the inner tag of each rule.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
struct Rules(HashMap<String, Vec<(Vec<String>, String)>>);

impl From<String> for Rules {
    fn from(text: String) -> Self {
        let mut rules = Self::default();
        for line in text.lines() {
            let words: Vec<_> = line.split(' ').map(String::from).collect();
            let [tags, conditions @ .., inner] = &words[..] else { continue };
            for tag in tags.split('|') {
                rules.0.entry(tag.to_owned()).or_default().push((conditions.to_vec(), inner.clone()));
            }
        }
        rules
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tagset {
    pub name: String,
    penn: bool,
    by_lemma: bool,
    signs: String,
    map: HashMap<String, String>,
    rules: Rules,
}

impl PartialEq for Tagset {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Tagset {
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        DATA.sets.iter()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|set| set.name == name)
    }

    pub fn penn() -> &'static Self {
        Self::named("penn").expect("penn is a tag set")
    }

    pub fn universal() -> &'static Self {
        Self::named("universal").expect("universal is a tag set")
    }

    /// Whether an input with these tags may be taken for this set and not for a later relative.
    pub(super) fn shows_in<'a>(&self, mut tags: impl Iterator<Item = &'a str>) -> bool {
        self.signs.is_empty() || tags.any(|tag| self.signs.split(' ').any(|sign| sign == tag))
    }

    pub fn knows(&self, tag: &str) -> bool {
        self.plain(tag).is_some()
    }

    /// The tag as this set lists it, and the inner tag that it has if no rule fits. Of a double tag, such as
    /// `NN1-VVB`, the first half is the likelier.
    fn plain<'a>(&self, tag: &'a str) -> Option<(&'a str, Tag)> {
        let whole = |tag: &'a str| {
            let name = if self.penn { DATA.penn.get(tag).map_or(tag, String::as_str) } else { self.map.get(tag)? };
            Some((tag, Tag::named(name)?))
        };
        whole(tag).or_else(|| {
            tag.split_once(['-', '|']).filter(|half| whole(half.1).is_some()).and_then(|half| whole(half.0))
        })
    }

    /// The inner tag for a word with this set's `tag`, if the set has such a tag.
    pub fn map(&self, tag: &str, word: Word) -> Option<Tag> {
        let (tag, plain) = self.plain(tag)?;
        let mut rules = self.rules.0.get(tag).into_iter().flatten();
        let rule = rules.find(|(conditions, _)| conditions.iter().all(|condition| word.meets(condition)));
        let inner = rule.map_or(Some(plain), |(_, inner)| Tag::named(inner))?;
        let is = |lemma| word.lemma.eq_ignore_ascii_case(lemma);
        match inner.name().strip_prefix("VB") {
            Some(ending) if self.by_lemma && !is("be") => {
                Tag::named(&[if is("have") { "VH" } else { "VV" }, ending].concat())
            }
            _ if inner.name() == "IN" && is("to") => Tag::named("TO"),
            _ => Some(inner),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mapping_leads_to_an_inner_tag() {
        let rules = Tagset::all().flat_map(|set| set.rules.0.values().flatten().map(|rule| &rule.1));
        for inner in Tagset::all().flat_map(|set| set.map.values()).chain(DATA.penn.values()).chain(rules) {
            assert!(Tag::named(inner).is_some(), "{inner}");
        }
        assert!(Tagset::all().all(|set| set.rules.0.keys().all(|tag| set.knows(tag))));
    }
}
