//! Hands a stretch of a pattern to `regex-automata`, which reads bytes, not tokens.
//!
//! A token is spelt as a space and then a 0 or 1 for each class that the stretch mentions. So classes may overlap
//! freely, and no alphabet has to be worked out in advance.

use regex_automata::MatchKind;
use regex_automata::hybrid::dfa::DFA;
use regex_automata::meta::Regex;

use super::classes::{ClassId, Membership};
use super::syntax::{Field, Node};

#[derive(Debug)]
struct Spelling(Vec<ClassId>);

impl Spelling {
    fn of(node: &Node) -> Self {
        let mut classes = vec![ClassId::EDGE];
        node.visit(&mut |node| match node {
            Node::In(class) | Node::Outside(class) if !classes.contains(class) => classes.push(*class),
            _ => {}
        });
        Self(classes)
    }

    fn token(&self, member: &Membership) -> impl Iterator<Item = u8> {
        std::iter::once(b' ').chain(self.0.iter().map(|&class| b'0' + u8::from(member.has(class))))
    }

    fn regex(&self, node: &Node) -> String {
        let test = |class, bit| {
            let before = self.0.iter().position(|other| other == class).unwrap_or_default();
            format!(" [01]{{{before}}}{bit}[01]{{{}}}", self.0.len() - before - 1)
        };
        let each = |nodes: &[Node]| nodes.iter().map(|node| self.regex(node)).collect::<Vec<_>>();
        match node {
            Node::In(class) => test(class, 1),
            Node::Outside(class) => test(class, 0),
            Node::Sequence(nodes) => each(nodes).concat(),
            Node::Choice(nodes) => format!("(?:{})", each(nodes).join("|")),
            Node::Repeat(node, operator) => format!("(?:{}){operator}", self.regex(node)),
            Node::Capture(_, node) => format!("({})", self.regex(node)),
            Node::Anchor(_, node) => self.regex(node),
        }
    }
}

/// A stretch of a pattern, as an automaton that is built as far as the corpus leads it.
#[derive(Debug)]
pub struct Zone {
    pub node: Node,
    pub dfa: DFA,
    spelling: Spelling,
    /// Once it has matched, it matches whatever follows.
    pub settles: bool,
}

impl Zone {
    pub fn new(node: Node, settles: bool) -> Result<Self, String> {
        let spelling = Spelling::of(&node);
        // States are remembered by number, so the cache must never be cleared: running out is an error.
        let config =
            DFA::config().match_kind(MatchKind::All).cache_capacity(64 << 20).minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build(&spelling.regex(&node)).map_err(|error| error.to_string())?;
        Ok(Self { node, dfa, spelling, settles })
    }

    pub fn spell(&self, member: &Membership) -> impl Iterator<Item = u8> {
        self.spelling.token(member)
    }
}

/// Finds the token of a connector that a pattern's capture takes.
#[derive(Debug)]
pub struct Capture {
    pub field: Field,
    regex: Regex,
    spelling: Spelling,
}

impl Capture {
    pub fn new(node: &Node, field: Field) -> Result<Self, String> {
        let spelling = Spelling::of(node);
        let regex = Regex::new(&format!("^{}$", spelling.regex(node))).map_err(|error| error.to_string())?;
        Ok(Self { field, regex, spelling })
    }

    /// The place of the first captured token.
    pub fn find<'a>(&self, connector: impl Iterator<Item = &'a Membership>) -> Option<usize> {
        let text: Vec<u8> = connector.flat_map(|member| self.spelling.token(member)).collect();
        let mut captures = self.regex.create_captures();
        self.regex.captures(&text, &mut captures);
        let span = captures.iter().skip(1).flatten().find(|span| !span.is_empty())?;
        Some(span.start / (self.spelling.0.len() + 1))
    }
}
