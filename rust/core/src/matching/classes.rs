//! The classes of tokens that a grammar speaks of.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use regex_automata::meta::Regex;

use super::file::{Conditions, File, listed};
use crate::read::{Tag, Token};

/// How deep classes and patterns may nest.
pub const DEEPEST: usize = 32;
/// Each distinct regular expression is a bit of a token's traits.
const MOST_SHAPES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(usize);

impl ClassId {
    /// Holds the edges of sentences, and no token.
    pub const EDGE: Self = Self(0);
}

/// All that the classes can see of a token. Few tokens differ in it, so each value is classified once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Traits {
    tag: Tag,
    /// Its number among the words that the grammar names.
    form: Option<u32>,
    lemma: Option<u32>,
    shapes: u32,
}

/// Which classes hold a token.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Membership(Vec<bool>);

impl Membership {
    pub fn has(&self, class: ClassId) -> bool {
        self.0[class.0]
    }
}

#[derive(Clone, Default)]
struct Alternative {
    tags: Option<HashSet<Tag>>,
    forms: Option<HashSet<u32>>,
    lemmas: Option<HashSet<u32>>,
    shapes: u32,
    is: Vec<ClassId>,
    not: Vec<ClassId>,
}

#[derive(Clone)]
struct Shape {
    source: String,
    of_lemma: bool,
    regex: Regex,
}

#[derive(Clone)]
pub struct Classes {
    /// A class refers only to earlier ones.
    all: Vec<Vec<Alternative>>,
    by_name: HashMap<String, ClassId>,
    words: HashMap<String, u32>,
    shapes: Vec<Shape>,
    lists: BTreeMap<String, String>,
    written: BTreeMap<String, toml::Value>,
}

impl Classes {
    pub fn new(file: &File) -> Result<Self, String> {
        let mut classes = Self {
            all: vec![Vec::new()],
            by_name: HashMap::default(),
            words: HashMap::default(),
            shapes: Vec::new(),
            lists: file.lists.clone(),
            written: file.classes.clone(),
        };
        for name in file.classes.keys() {
            classes.named(name).map_err(|cause| format!("class {name}: {cause}"))?;
        }
        Ok(classes)
    }

    /// The class for a name from `[classes]`, a tag, or lemmas in double quotes.
    pub fn named(&mut self, name: &str) -> Result<ClassId, String> {
        self.define(name, 0)
    }

    fn define(&mut self, name: &str, depth: usize) -> Result<ClassId, String> {
        if let Some(&class) = self.by_name.get(name) {
            return Ok(class);
        }
        let written: Vec<Conditions> = if let Some(value) = self.written.get(name) {
            listed(value.clone()).try_into().map_err(|error| error.message().to_owned())?
        } else if name.starts_with('"') {
            vec![Conditions { lemma: Some(name.trim_matches('"').to_owned()), ..Conditions::default() }]
        } else if Tag::named(name).is_some() {
            vec![Conditions { tag: Some(name.to_owned()), ..Conditions::default() }]
        } else {
            return Err(format!(
                "there is no class or tag named {name}; define it in [classes], or quote it as a lemma"
            ));
        };
        if depth > DEEPEST {
            return Err(format!("{name} is defined by itself, or classes nest more than {DEEPEST} deep"));
        }
        let alternatives =
            written.iter().map(|conditions| self.alternative(conditions, depth)).collect::<Result<_, _>>()?;
        self.all.push(alternatives);
        Ok(*self.by_name.entry(name.to_owned()).or_insert(ClassId(self.all.len() - 1)))
    }

    fn alternative(&mut self, written: &Conditions, depth: usize) -> Result<Alternative, String> {
        let mut classes = |names: &Option<String>| -> Result<Vec<_>, _> {
            names.iter().flat_map(|names| names.split_whitespace()).map(|name| self.define(name, depth + 1)).collect()
        };
        Ok(Alternative {
            is: classes(&written.is)?,
            not: classes(&written.not)?,
            tags: written.tag.as_deref().map(tags).transpose()?,
            forms: written.form.as_deref().map(|words| self.word_set(words)).transpose()?,
            lemmas: written.lemma.as_deref().map(|words| self.word_set(words)).transpose()?,
            shapes: self.shape(&written.form_matches, false)? | self.shape(&written.lemma_matches, true)?,
        })
    }

    fn word_set(&mut self, words: &str) -> Result<HashSet<u32>, String> {
        let mut set = HashSet::default();
        for item in words.split_whitespace() {
            let words = match item.strip_prefix('@') {
                Some(name) => self.lists.get(name).ok_or(format!("there is no list named {name} in [lists]"))?,
                None => item,
            };
            for word in words.split_whitespace() {
                let next = self.words.len() as u32;
                set.insert(*self.words.entry(word.to_lowercase()).or_insert(next));
            }
        }
        Ok(set)
    }

    fn shape(&mut self, source: &Option<String>, of_lemma: bool) -> Result<u32, String> {
        let Some(source) = source else { return Ok(0) };
        if let Some(at) = self.shapes.iter().position(|shape| shape.source == *source && shape.of_lemma == of_lemma) {
            return Ok(1 << at);
        }
        if self.shapes.len() == MOST_SHAPES {
            return Err(format!("a grammar may have {MOST_SHAPES} regular expressions at most"));
        }
        let regex = Regex::new(&format!("^(?:{source})$")).map_err(|error| {
            let cause = error.syntax_error().map_or(error.to_string(), ToString::to_string);
            format!("{source} is not a regular expression ({})", cause.lines().last().unwrap_or_default())
        })?;
        self.shapes.push(Shape { source: source.clone(), of_lemma, regex });
        Ok(1 << (self.shapes.len() - 1))
    }

    /// `lower` is the token with its form and lemma in lower case.
    pub fn traits(&self, token: Token, lower: Token) -> Traits {
        let fits = |shape: &Shape| shape.regex.is_match(if shape.of_lemma { token.lemma } else { token.form });
        Traits {
            tag: token.tag,
            form: self.words.get(lower.form).copied(),
            lemma: self.words.get(lower.lemma).copied(),
            shapes: self.shapes.iter().rev().fold(0, |bits, shape| bits << 1 | u32::from(fits(shape))),
        }
    }

    /// The classes of a token, or with `None` those of an edge.
    pub fn membership(&self, traits: Option<Traits>) -> Membership {
        let mut member = Membership(vec![traits.is_none()]);
        for alternatives in &self.all[1..] {
            let listed = |set: &Option<HashSet<u32>>, word: Option<u32>| {
                set.as_ref().is_none_or(|set| word.is_some_and(|word| set.contains(&word)))
            };
            let fits = |traits: Traits, class: &Alternative| {
                class.tags.as_ref().is_none_or(|tags| tags.contains(&traits.tag))
                    && listed(&class.forms, traits.form)
                    && listed(&class.lemmas, traits.lemma)
                    && traits.shapes & class.shapes == class.shapes
                    && (class.is.is_empty() || class.is.iter().any(|&other| member.has(other)))
                    && !class.not.iter().any(|&other| member.has(other))
            };
            let holds = traits.is_some_and(|traits| alternatives.iter().any(|class| fits(traits, class)));
            member.0.push(holds);
        }
        member
    }
}

/// The tags named in `names`, where `X*` is every tag that starts with X.
fn tags(names: &str) -> Result<HashSet<Tag>, String> {
    let mut tags = HashSet::default();
    for name in names.split_whitespace() {
        let fits = |tag: &Tag| name.strip_suffix('*').map_or(tag.name() == name, |start| tag.name().starts_with(start));
        if !Tag::all().any(|tag| fits(&tag)) {
            return Err(format!("there is no tag {name}; grammars use TreeTagger's English tags"));
        }
        tags.extend(Tag::all().filter(fits));
    }
    Ok(tags)
}
