//! Checks a grammar and compiles its rules.
//!
//! Matching works outward from a concept, so a pattern is cut into three zones: the concept with the context
//! behind it, the connector, and the property with the context beyond it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::automaton::{Mask, Zones};
use super::classes::{ClassId, Classes};
use super::file::{self, File};
use super::syntax::{Node, parse};
use super::zone::{Capture, Zone};
use crate::{Error, Result};

const WIDEST_WINDOW: usize = 64;

/// What a user may set without editing the grammar.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub window: Option<usize>,
    /// Replacements for lists in `[lists]`.
    pub lists: BTreeMap<String, Vec<String>>,
    /// The only lemmas that are concepts.
    pub concepts: Option<HashSet<String>>,
    /// Lemmas that are no property, each with its part of speech or for all.
    pub stop: HashSet<(String, Option<char>)>,
}

pub(super) enum Action {
    Block,
    /// The core of the type, in which `{}` stands for the captured word.
    Type(String, Option<Capture>),
    Flag(String),
}

pub(super) struct Pattern {
    pub rule: String,
    pub about: String,
    pub action: Action,
}

/// The patterns for one order of concept and property, in the order of the file.
#[derive(Default)]
pub(super) struct Patterns {
    pub all: Vec<Pattern>,
    pub concept: Zones,
    pub connector: Zones,
    pub property: Zones,
    pub blocks: Mask,
    /// Blocks that ask nothing of the property, so that a scan can stop at them.
    pub barriers: Mask,
    pub types: Mask,
    pub flags: Mask,
}

/// Patterns about a single token. Pronoun rule `n` has bit `2n` for its pronoun and `2n + 1` for its antecedent.
#[derive(Default)]
pub(super) struct Pronouns {
    pub previous_sentence: Vec<bool>,
    pub before: Zones,
    pub after: Zones,
    /// What the pronouns themselves must be.
    pub tests: Vec<Node>,
}

pub struct Grammar {
    pub window: usize,
    pub(super) file: File,
    pub(super) settings: Settings,
    pub(super) classes: Classes,
    pub(super) concepts: Vec<(char, ClassId)>,
    pub(super) properties: Vec<(char, ClassId)>,
    pub(super) mask: Option<ClassId>,
    /// By `Side`.
    pub(super) sides: [Patterns; 2],
    pub(super) pronouns: Pronouns,
    /// Bit 0 for concepts and bit 1 for properties, read leftward.
    pub(super) modifiers: Zones,
}

impl Grammar {
    pub fn new(text: &str, settings: Settings) -> Result<Self> {
        let file = toml::from_str(text).map_err(|error| {
            let line =
                text.as_bytes()[..error.span().map_or(0, |span| span.start)].split(|&byte| byte == b'\n').count();
            format!("line {line}: {}", error.message())
        });
        file.and_then(|file| Self::compile(file, settings)).map_err(Error::Grammar)
    }

    fn compile(mut file: File, settings: Settings) -> Result<Self, String> {
        for (name, words) in &settings.lists {
            *file.lists.get_mut(name).ok_or(format!("there is no list named {name} in [lists]"))? = words.join(" ");
        }
        let window = settings.window.unwrap_or(file.window);
        if window > WIDEST_WINDOW {
            return Err(format!("the window is {window}, and may be {WIDEST_WINDOW} at most"));
        }
        let mut classes = Classes::new(&file)?;
        let mut anchors = |table: &BTreeMap<char, String>, title: &str| {
            let class = |(&pos, name): (&char, &String)| match classes.named(name) {
                _ if !pos.is_ascii_lowercase() => Err(format!("[{title}]: {pos} is not a letter from a to z")),
                class => class.map(|class| (pos, class)).map_err(|cause| format!("[{title}]: {cause}")),
            };
            table.iter().map(class).collect::<Result<_, _>>()
        };
        let (concepts, properties) = (anchors(&file.concepts, "concepts")?, anchors(&file.properties, "properties")?);
        let mask = file.connector.mask.as_ref().map(|name| classes.named(name));
        let mask = mask.transpose().map_err(|cause| format!("[connector]: {cause}"))?;
        let (rules, pronouns) = (std::mem::take(&mut file.rule), std::mem::take(&mut file.pronoun));
        let (sides, modifiers) = Default::default();
        let mut grammar = Self {
            window,
            file,
            settings,
            classes,
            concepts,
            properties,
            mask,
            sides,
            pronouns: Pronouns::default(),
            modifiers,
        };
        grammar.add_each(rules, "rule", Self::add_rule)?;
        grammar.add_each(pronouns, "pronoun rule", Self::add_pronoun)?;
        grammar.add_modifiers().map_err(|cause| format!("[modifiers]: {cause}"))?;
        Ok(grammar)
    }

    /// Adds the entries of a list, and puts the entry's name before any mistake.
    fn add_each<T: serde::de::DeserializeOwned>(
        &mut self,
        entries: Vec<toml::Value>,
        kind: &str,
        add: fn(&mut Self, T) -> Result<(), String>,
    ) -> Result<(), String> {
        for (number, entry) in (1..).zip(entries) {
            let name =
                entry.get("name").and_then(toml::Value::as_str).map_or(format!("number {number}"), str::to_owned);
            let read = entry.try_into().map_err(|error| error.to_string().trim().replace('\n', " "));
            read.and_then(|entry| add(self, entry)).map_err(|cause| format!("{kind} {name}: {cause}"))?;
        }
        Ok(())
    }

    fn add_rule(&mut self, rule: file::Rule) -> Result<(), String> {
        if usize::from(rule.block) + usize::from(rule.core.is_some()) + usize::from(rule.flag.is_some()) != 1 {
            return Err("it needs exactly one of block, type and flag".into());
        }
        if rule.core.iter().chain(&rule.flag).any(|name| name.is_empty() || name.contains(['+', '\t', '\n'])) {
            return Err("a type or flag needs a name, with no + in it".into());
        }
        for text in &rule.patterns {
            let mut add = || {
                let (mut nodes, anchors) = self.parse(text, &["CP", "PC"], "one C and one P")?;
                self.add_pattern(&rule, &nodes, anchors[0], anchors[1])?;
                if rule.either_order {
                    nodes.swap(anchors[0], anchors[1]);
                    self.add_pattern(&rule, &nodes, anchors[0], anchors[1])?;
                }
                Ok(())
            };
            add().map_err(|cause: String| {
                format!("in '{}': {cause}", text.split_whitespace().collect::<Vec<_>>().join(" "))
            })?;
        }
        Ok(())
    }

    /// A pattern's parts and the places of its anchors, which must spell one of `allowed`.
    fn parse(&mut self, text: &str, allowed: &[&str], wanted: &str) -> Result<(Vec<Node>, Vec<usize>), String> {
        let nodes = parse(text, &mut self.classes, &self.file.phrases)?;
        let mut names = String::new();
        for node in &nodes {
            node.visit(&mut |node| names.extend(if let Node::Anchor(name, _) = node { Some(name) } else { None }));
        }
        let places: Vec<_> = (0..nodes.len()).filter(|&at| matches!(nodes[at], Node::Anchor(..))).collect();
        if places.len() != names.len() || !allowed.contains(&names.as_str()) {
            return Err(format!("the pattern needs {wanted}, outside any brackets, choice or repeat"));
        }
        Ok((nodes, places))
    }

    fn add_pattern(&mut self, rule: &file::Rule, nodes: &[Node], first: usize, last: usize) -> Result<(), String> {
        let concept_first = matches!(nodes[first], Node::Anchor('C', _));
        let side = &mut self.sides[usize::from(!concept_first)];
        let bit = Mask::checked_shl(1, side.all.len() as u32)
            .ok_or(format!("a grammar may have {} patterns at most for each order of C and P", Mask::BITS))?;
        let between = Node::Sequence(nodes[first + 1..last].to_vec());
        let captures = |nodes: &[Node]| {
            let mut fields = Vec::new();
            let mut see =
                |node: &Node| fields.extend(if let Node::Capture(field, _) = node { Some(*field) } else { None });
            nodes.iter().for_each(|node| node.visit(&mut see));
            fields
        };
        let fields = captures(nodes);
        if fields.len() > captures(&nodes[first..last]).len().min(1) {
            return Err("a pattern may have one capture, between C and P".into());
        }
        let (leftward, rightward) = (leftward(&nodes[..=first]), rightward(&nodes[last..]));
        let (concept, property) = if concept_first { (leftward, rightward) } else { (rightward, leftward) };
        let action = if let Some(core) = &rule.core {
            side.types |= bit;
            Action::Type(core.clone(), fields.first().map(|&field| Capture::new(&between, field)).transpose()?)
        } else if let Some(flag) = &rule.flag {
            side.flags |= bit;
            Action::Flag(flag.clone())
        } else {
            side.blocks |= bit;
            side.barriers |= if property == Node::Sequence(vec![Node::ANY]) { bit } else { 0 };
            Action::Block
        };
        let connector = if concept_first { self::rightward(&nodes[first + 1..last]) } else { between.reversed() };
        let open_ended =
            matches!(&connector, Node::Sequence(nodes) if nodes.last() == Some(&Node::Repeat(Node::ANY.into(), '*')));
        add_zone(&mut side.concept, concept, true, bit)?;
        add_zone(&mut side.connector, connector, open_ended, bit)?;
        add_zone(&mut side.property, property, true, bit)?;
        side.all.push(Pattern { rule: rule.name.clone(), about: rule.about.clone(), action });
        Ok(())
    }

    fn add_pronoun(&mut self, rule: file::Pronoun) -> Result<(), String> {
        let first = 2 * self.pronouns.previous_sentence.len() as u32;
        for (place, text) in [(first, &rule.pattern), (first + 1, &rule.antecedent)] {
            let bit = Mask::checked_shl(1, place).ok_or(format!("there may be {} at most", Mask::BITS / 2))?;
            let (nodes, anchors) =
                self.parse(text, &["C"], "one C").map_err(|cause| format!("in '{text}': {cause}"))?;
            add_zone(&mut self.pronouns.before, leftward(&nodes[..=anchors[0]]), true, bit)?;
            add_zone(&mut self.pronouns.after, rightward(&nodes[anchors[0]..]), true, bit)?;
            self.pronouns.tests.extend((place == first).then(|| nodes[anchors[0]].reversed()));
        }
        self.pronouns.previous_sentence.push(rule.previous_sentence);
        Ok(())
    }

    fn add_modifiers(&mut self) -> Result<(), String> {
        for (bit, text) in [(1, self.file.modifiers.concept.clone()), (2, self.file.modifiers.property.clone())] {
            let Some(text) = text else { continue };
            let (nodes, _) = self.parse(&text, &[""], "no C or P")?;
            add_zone(&mut self.modifiers, leftward(&nodes), false, bit)?;
        }
        Ok(())
    }
}

fn leftward(nodes: &[Node]) -> Node {
    Node::Sequence(nodes.to_vec()).reversed()
}

/// Reversing twice drops the marks of anchors and captures, so that equal zones are found equal.
fn rightward(nodes: &[Node]) -> Node {
    leftward(nodes).reversed()
}

fn add_zone(zones: &mut Zones, node: Node, settles: bool, bit: Mask) -> Result<(), String> {
    match zones.iter_mut().find(|(zone, _)| zone.node == node) {
        Some((_, mask)) => *mask |= bit,
        None => zones.push((Arc::new(Zone::new(node, settles)?), bit)),
    }
    Ok(())
}
