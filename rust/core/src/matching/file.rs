//! A grammar file as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub window: usize,
    /// Count pairs that no rule blocks even when no rule types them.
    #[serde(default)]
    pub keep_untyped: bool,
    /// Put concepts and properties in lower case.
    #[serde(default)]
    pub lowercase: bool,
    /// Also count the inflected forms of properties, for glosses.
    #[serde(default)]
    pub inflections: bool,
    /// Part of speech, as one letter, to class.
    pub concepts: BTreeMap<char, String>,
    pub properties: BTreeMap<char, String>,
    #[serde(default)]
    pub modifiers: Modifiers,
    #[serde(default)]
    pub connector: Connector,
    #[serde(default)]
    pub lists: BTreeMap<String, String>,
    /// Read one by one, so that a mistake can name its class or rule.
    #[serde(default)]
    pub classes: BTreeMap<String, toml::Value>,
    #[serde(default)]
    pub phrases: BTreeMap<String, String>,
    #[serde(default)]
    pub rule: Vec<toml::Value>,
    #[serde(default)]
    pub pronoun: Vec<toml::Value>,
    /// Tables that only the Python layer reads.
    #[serde(default, rename = "scoring")]
    _scoring: IgnoredAny,
    #[serde(default, rename = "types")]
    _types: IgnoredAny,
}

/// Patterns for the words directly before a concept or property that may form a phrase with it.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Modifiers {
    pub concept: Option<String>,
    pub property: Option<String>,
}

/// How connector tokens are written in a pattern.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Connector {
    /// The class of tokens that are written by their tag alone.
    pub mask: Option<String>,
    #[serde(default)]
    pub spell: BTreeMap<String, String>,
}

/// Conditions that a token must all meet. A class is one of these, or a list of alternatives.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conditions {
    pub tag: Option<String>,
    pub form: Option<String>,
    pub lemma: Option<String>,
    pub form_matches: Option<String>,
    pub lemma_matches: Option<String>,
    pub is: Option<String>,
    pub not: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    #[serde(default)]
    pub about: String,
    #[serde(rename = "match", deserialize_with = "one_or_more")]
    pub patterns: Vec<String>,
    /// The patterns also hold with C and P changing places.
    #[serde(default)]
    pub either_order: bool,
    #[serde(default)]
    pub block: bool,
    #[serde(rename = "type")]
    pub core: Option<String>,
    pub flag: Option<String>,
}

/// Lets a pronoun stand for the last concept that matched `antecedent`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pronoun {
    #[serde(rename = "name")]
    _name: String,
    #[serde(rename = "match")]
    pub pattern: String,
    pub antecedent: String,
    /// The antecedent is in the previous sentence of the paragraph, not in the same one.
    #[serde(default)]
    pub previous_sentence: bool,
}

/// A value that is a list, or stands for a list of one.
pub fn listed(value: toml::Value) -> toml::Value {
    if value.is_array() { value } else { toml::Value::Array(vec![value]) }
}

fn one_or_more<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    listed(toml::Value::deserialize(deserializer)?)
        .try_into()
        .map_err(|error| serde::de::Error::custom(error.message()))
}
