//! The walk through a sentence, and what the network sees of it beyond the window. Training and tagging both use this.

use bytemuck::{Pod, Zeroable};

use super::{Tag, TagSet};

/// In [`Facts::case`]: the word has a small letter.
pub const LOWER: u8 = 1;
/// In [`Facts::case`]: the word has a capital.
pub const UPPER: u8 = 2;

/// What the walk needs to know of a word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Facts {
    /// The tags that it can take.
    pub tags: TagSet,
    /// Its number, for the caller.
    pub word: u32,
    /// Its commonest tag.
    pub likely: Tag,
    /// Which of [`LOWER`] and [`UPPER`] it has.
    pub case: u8,
    pub padding: u16,
}

/// One state each for: the last tag, the one before, the last landmark, the next one, and the sentence as a whole.
pub type States = [usize; 5];

const KINDS: usize = Tag::COUNT + 1;
const NONE: usize = Tag::COUNT;

/// The number of distinct states.
pub const STATES: usize = 4 * KINDS + 32;

/// The tags of verbs that can head a clause.
pub const FINITE: TagSet = TagSet::of(&[Tag::VBP, Tag::VBZ, Tag::VBD, Tag::MD]);
/// Tags that tell whether a clause already has its verb.
const BEHIND: TagSet =
    TagSet::of(&[Tag::VBP, Tag::VBZ, Tag::VBD, Tag::MD, Tag::VB, Tag::VBG, Tag::VBN, Tag::WDT, Tag::WP, Tag::WRB]);
/// Tags that tell whether its verb is still to come.
const AHEAD: TagSet = TagSet::of(&[
    Tag::VBP,
    Tag::VBZ,
    Tag::VBD,
    Tag::MD,
    Tag::WDT,
    Tag::WP,
    Tag::WRB,
    Tag::PRP,
    Tag::COMMA,
    Tag::COLON,
    Tag::CC,
    Tag::STOP,
]);

/// Fills `tags` from left to right, asking `choose` about each word that can take several.
#[inline(always)]
pub fn walk(words: &[Facts], tags: &mut Vec<Tag>, mut choose: impl FnMut(usize, States) -> Tag) {
    // Until a word is tagged, its place holds the next landmark after it.
    tags.clear();
    tags.resize(words.len(), Tag::NN);
    let (mut ahead, mut case, mut last_verb) = (Tag::NN, 0, 0);
    for (at, (word, place)) in words.iter().zip(tags.iter_mut()).enumerate().rev() {
        last_verb = last_verb.max(at * usize::from(FINITE.has(word.likely)));
        *place = ahead;
        ahead = if AHEAD.has(word.likely) { word.likely } else { ahead };
        case |= usize::from(word.case);
    }
    let (mut last, mut before_last, mut behind, mut quoted, mut has_verb) = (NONE, NONE, NONE, false, false);
    for (at, (word, place)) in words.iter().zip(tags).enumerate() {
        let tag = if word.tags.is_ambiguous() {
            let whole = case | usize::from(quoted) << 2 | usize::from(has_verb) << 3 | usize::from(at < last_verb) << 4;
            choose(at, [last, KINDS + before_last, 2 * KINDS + behind, 3 * KINDS + place.index(), 4 * KINDS + whole])
        } else {
            word.tags.into_iter().next().unwrap_or(word.likely)
        };
        *place = tag;
        (before_last, last) = (last, tag.index());
        behind = if BEHIND.has(tag) { last } else { behind };
        quoted = (quoted | (tag == Tag::OPEN_QUOTE)) & (tag != Tag::CLOSE_QUOTE);
        has_verb |= FINITE.has(tag);
    }
}
