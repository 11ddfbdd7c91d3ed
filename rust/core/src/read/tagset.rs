//! The inner tag set, and the mapping of other sets onto it. Both are data: `data/tagsets.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

#[derive(Deserialize)]
struct Data {
    inner: String,
    sets: BTreeMap<String, Tagset>,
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

#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Tagset {
    #[serde(default)]
    by_lemma: bool,
    map: HashMap<String, String>,
}

impl Tagset {
    pub fn all() -> impl Iterator<Item = (&'static str, &'static Self)> {
        DATA.sets.iter().map(|(name, set)| (name.as_str(), set))
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        DATA.sets.get(name)
    }

    /// The inner tag for a token with this set's `tag`, if the set has such a tag.
    pub fn map(&self, tag: &str, lemma: &str) -> Option<Tag> {
        let name = self.map.get(tag).map_or(tag, String::as_str);
        match name.as_bytes() {
            b"IN" if lemma.eq_ignore_ascii_case("to") => Tag::named("TO"),
            [b'V', b'B', ..] if self.by_lemma => {
                let is = |word| lemma.eq_ignore_ascii_case(word);
                let verb = if is("be") {
                    "VB"
                } else if is("have") {
                    "VH"
                } else {
                    "VV"
                };
                Tag::named(&[verb, &name[2..]].concat())
            }
            _ => Tag::named(name),
        }
    }
}
