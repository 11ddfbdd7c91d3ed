//! Parses a pattern: a regular expression whose letters are tokens.

use std::collections::BTreeMap;

use super::classes::{ClassId, Classes, DEEPEST};

/// How many parts a pattern may have once its phrases are written out.
const LARGEST: usize = 2000;

/// What a capture takes from its token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Form,
    Lemma,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    In(ClassId),
    Outside(ClassId),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    /// With its operator: `?`, `*` or `+`.
    Repeat(Box<Node>, char),
    Capture(Field, Box<Node>),
    /// `C` or `P`, with the test that its token must pass.
    Anchor(char, Box<Node>),
}

impl Node {
    /// Any token, which an edge is not.
    pub const ANY: Self = Self::Outside(ClassId::EDGE);

    pub fn visit(&self, see: &mut impl FnMut(&Self)) {
        see(self);
        match self {
            Self::In(_) | Self::Outside(_) => {}
            Self::Sequence(nodes) | Self::Choice(nodes) => nodes.iter().for_each(|node| node.visit(see)),
            Self::Repeat(node, _) | Self::Capture(_, node) | Self::Anchor(_, node) => node.visit(see),
        }
    }

    /// The same pattern read from right to left.
    pub fn reversed(&self) -> Self {
        match self {
            Self::Sequence(nodes) => Self::Sequence(nodes.iter().rev().map(Self::reversed).collect()),
            Self::Choice(nodes) => Self::Choice(nodes.iter().map(Self::reversed).collect()),
            Self::Repeat(node, operator) => Self::Repeat(node.reversed().into(), *operator),
            Self::Capture(_, node) | Self::Anchor(_, node) => node.reversed(),
            token => token.clone(),
        }
    }
}

/// The parts of a pattern, in order.
pub fn parse(pattern: &str, classes: &mut Classes, phrases: &BTreeMap<String, String>) -> Result<Vec<Node>, String> {
    let mut parser = Parser { rest: pattern, classes, phrases, depth: 0, parts: 0 };
    match parser.whole()? {
        Node::Sequence(nodes) => Ok(nodes),
        other => Ok(vec![other]),
    }
}

struct Parser<'a> {
    rest: &'a str,
    classes: &'a mut Classes,
    phrases: &'a BTreeMap<String, String>,
    depth: usize,
    parts: usize,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<Node, String> {
        let node = self.choice()?;
        self.peek().map_or(Ok(node), |stray| Err(format!("the {stray} closes nothing")))
    }

    fn choice(&mut self) -> Result<Node, String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("a phrase is defined by itself, or brackets nest more than {DEEPEST} deep"));
        }
        let mut choices = vec![self.sequence()?];
        while self.eat("|") {
            choices.push(self.sequence()?);
        }
        self.depth -= 1;
        Ok(if choices.len() == 1 { choices.remove(0) } else { Node::Choice(choices) })
    }

    fn sequence(&mut self) -> Result<Node, String> {
        let mut nodes = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')' | '>')) {
            let node = self.part()?;
            nodes.push(match ["?", "*", "+"].into_iter().find(|operator| self.eat(operator)) {
                Some(operator) => Node::Repeat(node.into(), operator.as_bytes()[0].into()),
                None => node,
            });
        }
        Ok(Node::Sequence(nodes))
    }

    fn part(&mut self) -> Result<Node, String> {
        self.parts += 1;
        if self.parts > LARGEST {
            return Err(format!("the pattern has more than {LARGEST} parts"));
        }
        if self.eat("(") {
            return self.closed_by(")");
        }
        for (opening, field) in [("<form:", Field::Form), ("<lemma:", Field::Lemma)] {
            if self.eat(opening) {
                return Ok(Node::Capture(field, self.closed_by(">")?.into()));
            }
        }
        if self.eat(".") {
            return Ok(Node::ANY);
        }
        if self.eat("^") || self.eat("$") {
            return Ok(Node::In(ClassId::EDGE));
        }
        let name = self.rest;
        if let Ok(anchor @ ("C" | "P")) = self.name() {
            let test = if self.eat(":") { self.test()? } else { Node::ANY };
            return Ok(Node::Anchor(anchor.as_bytes()[0].into(), test.into()));
        }
        self.rest = name;
        match self.name().ok().and_then(|name| self.phrases.get(name)) {
            Some(phrase) => {
                let after = std::mem::replace(&mut self.rest, phrase);
                self.whole().inspect(|_| self.rest = after)
            }
            None => {
                self.rest = name;
                self.test()
            }
        }
    }

    fn closed_by(&mut self, bracket: &str) -> Result<Node, String> {
        let node = self.choice()?;
        if self.eat(bracket) { Ok(node) } else { Err(format!("a {bracket} is missing")) }
    }

    fn test(&mut self) -> Result<Node, String> {
        let node = if self.eat("!") { Node::Outside } else { Node::In };
        let name = self.name()?;
        self.classes.named(name).map(node)
    }

    /// A name, or lemmas with their quotes.
    fn name(&mut self) -> Result<&'a str, String> {
        let first = self.peek().ok_or("a class is missing at the end")?;
        let length = match self.rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"').ok_or("a closing \" is missing")? + 2,
            None => self.rest.find(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).unwrap_or(self.rest.len()),
        };
        let name;
        (name, self.rest) = self.rest.split_at(length);
        if name.is_empty() {
            Err(format!("{first} stands where a class, a tag or a \"lemma\" should"))
        } else {
            Ok(name)
        }
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }
}
