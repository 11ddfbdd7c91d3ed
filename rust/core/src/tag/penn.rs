//! The Penn tags, as the English Web Treebank uses them.

use std::fmt;

use bytemuck::{Pod, Zeroable};

/// A Penn part-of-speech tag.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Tag(u8);

macro_rules! tags {
    ($($id:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($id),* }

        const NAMES: &[&str] = &[$($name),*];

        impl Tag {
            $(#[doc = concat!("`` ", $name, " ``")] pub const $id: Tag = Tag(Index::$id as u8);)*
        }
    };
}

tags! {
    NN "NN" NNS "NNS" NNP "NNP" NNPS "NNPS" JJ "JJ" JJR "JJR" JJS "JJS" RB "RB" RBR "RBR" RBS "RBS"
    VB "VB" VBP "VBP" VBZ "VBZ" VBD "VBD" VBN "VBN" VBG "VBG" MD "MD" TO "TO" IN "IN" RP "RP" CC "CC" CD "CD"
    DT "DT" PDT "PDT" EX "EX" POS "POS" PRP "PRP" PRP_POSSESSIVE "PRP$" WDT "WDT" WP "WP" WP_POSSESSIVE "WP$"
    WRB "WRB" UH "UH" FW "FW" LS "LS" ADD "ADD" AFX "AFX" GW "GW" SYM "SYM" CURRENCY "$" STOP "." COMMA ","
    COLON ":" HYPH "HYPH" NFP "NFP" OPEN_QUOTE "``" CLOSE_QUOTE "''" OPEN_BRACKET "-LRB-" CLOSE_BRACKET "-RRB-"
}

impl Tag {
    /// The number of tags.
    pub const COUNT: usize = NAMES.len();

    /// Every tag, in the order of [`Tag::index`].
    pub fn all() -> impl Iterator<Item = Tag> {
        (0..Self::COUNT as u8).map(Tag)
    }

    /// The tag with this name.
    pub fn from_name(name: &str) -> Option<Tag> {
        Self::all().find(|tag| tag.name() == name)
    }

    /// The name, as in the XPOS column of the English Web Treebank.
    pub fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// A number below [`Tag::COUNT`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub(super) const fn from_index(index: u8) -> Tag {
        Tag(index)
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of tags, which yields them in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct TagSet(u64);

impl TagSet {
    /// The set of these tags.
    pub const fn of(tags: &[Tag]) -> TagSet {
        match tags {
            [] => TagSet(0),
            [first, rest @ ..] => TagSet(1 << first.0 | Self::of(rest).0),
        }
    }

    /// Whether the tag is in the set.
    pub const fn has(self, tag: Tag) -> bool {
        self.0 >> tag.0 & 1 == 1
    }

    /// Whether the set has two tags or more.
    pub const fn is_ambiguous(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    /// Adds the tags of another set.
    pub fn add(&mut self, other: TagSet) {
        self.0 |= other.0;
    }
}

impl FromIterator<Tag> for TagSet {
    fn from_iter<I: IntoIterator<Item = Tag>>(tags: I) -> Self {
        TagSet(tags.into_iter().fold(0, |bits, tag| bits | 1 << tag.0))
    }
}

impl IntoIterator for TagSet {
    type Item = Tag;
    type IntoIter = Tags;

    fn into_iter(self) -> Tags {
        Tags(self.0)
    }
}

/// The tags of a [`TagSet`].
pub struct Tags(u64);

impl Iterator for Tags {
    type Item = Tag;

    #[inline]
    fn next(&mut self) -> Option<Tag> {
        let lowest = (self.0 != 0).then(|| Tag(self.0.trailing_zeros() as u8));
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}
