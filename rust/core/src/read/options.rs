//! What a user may say about an input. What is not given is told from its first lines.

use encoding_rs::Encoding;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::Tagset;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Options {
    #[serde(rename = "input_format")]
    pub format: Option<Format>,
    pub columns: Option<Order>,
    #[serde(deserialize_with = "tagset")]
    pub tagset: Option<&'static Tagset>,
    #[serde(deserialize_with = "encoding")]
    pub encoding: Option<&'static Encoding>,
    pub text_field: Option<String>,
    pub lines: Option<Lines>,
    /// Keep the tokens of tagged text, and tag them anew.
    pub retag: bool,
    /// Count lines that cannot be read and go on, instead of stopping at the first.
    pub skip_bad_lines: bool,
    /// Pass over the input if it is not text, as suits a file that was only found in a folder.
    pub if_text: bool,
    /// What the summary calls an input that a program wrote from the user's own. If it has columns, its NUL bytes
    /// count the lines or items of the user's.
    pub written_from: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Jsonl,
    Csv,
    Vertical,
    Conllu,
    Bnc,
}

/// What a line break in raw text means.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lines {
    Paragraphs,
    Sentences,
    /// Nothing: blank lines end paragraphs.
    Wrapped,
}

/// Which column holds what, counted from 0. Tokens with no tag are for the tagger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Order {
    pub form: usize,
    pub tag: Option<usize>,
    pub lemma: Option<usize>,
    pub features: Option<usize>,
}

impl Order {
    fn named(self) -> [(&'static str, Option<usize>); 4] {
        [("form", Some(self.form)), ("tag", self.tag), ("lemma", self.lemma), ("features", self.features)]
    }

    pub(super) fn last(self) -> usize {
        self.named().iter().filter_map(|named| named.1).max().unwrap_or(0)
    }
}

impl TryFrom<String> for Order {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.to_lowercase();
        let names: Vec<_> = text.split([',', ' ']).filter(|name| !name.is_empty()).collect();
        let [form, tag, lemma, features] =
            [["form", "word"], ["tag", "pos"], ["lemma", "lempos"], ["features", "feats"]]
                .map(|known| names.iter().position(|name| known.contains(name)));
        let used = [form, tag, lemma, features].iter().flatten().count();
        match form {
            Some(form) if used == names.iter().filter(|name| !["_", "-"].contains(name)).count() => {
                Ok(Self { form, tag, lemma, features })
            }
            _ => Err(format!(
                "the columns cannot be {text}; name form and any of tag, lemma and features once each, with _ for \
                 a column to pass over, as in form,lemma,_,tag"
            )),
        }
    }
}

impl std::fmt::Display for Order {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = |column| self.named().iter().find(|named| named.1 == Some(column)).map_or("_", |named| named.0);
        f.write_str(&(0..=self.last()).map(name).collect::<Vec<_>>().join(","))
    }
}

fn tagset<'de, D: Deserializer<'de>>(given: D) -> Result<Option<&'static Tagset>, D::Error> {
    let Some(name) = Option::<String>::deserialize(given)? else { return Ok(None) };
    Tagset::named(&name.to_lowercase()).map(Some).ok_or_else(|| {
        let names: Vec<_> = Tagset::all().map(|set| set.name.as_str()).collect();
        Error::custom(format!("there is no tag set {name}; choose from {}", names.join(", ")))
    })
}

fn encoding<'de, D: Deserializer<'de>>(given: D) -> Result<Option<&'static Encoding>, D::Error> {
    let Some(name) = Option::<String>::deserialize(given)? else { return Ok(None) };
    // Python's users write latin-1, where the web's standard has latin1.
    let labels = [name.replace('_', "-"), name.replace(['-', '_'], "")];
    let found =
        labels.iter().find_map(|label| Encoding::for_label_no_replacement(label.trim_end_matches("-sig").as_bytes()));
    found.map(Some).ok_or_else(|| Error::custom(format!("there is no encoding {name}; try latin-1, cp1252 or utf-16")))
}
