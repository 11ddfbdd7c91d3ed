//! What the network sees of one word, whatever its context. Training and tagging both use this.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::context::{Facts, LOWER, UPPER};
use super::model::Lexicon;
use super::{Tag, TagSet};

/// A tag and one of four grades of how often a word takes it; zero is no tag.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Share(u8);

impl Share {
    /// Grade 0 only makes the tag a candidate; 3 is the highest.
    pub fn new(tag: Tag, grade: u8) -> Share {
        Share((tag.index() as u8 + 1) << 2 | grade)
    }

    fn tag(self) -> Option<Tag> {
        (self.0 >> 2).checked_sub(1).map(Tag::from_index)
    }

    fn is_graded(self) -> bool {
        self.0 & 3 != 0
    }
}

/// How a word is used in a large corpus. Many words share a profile.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Profile {
    /// Its tags when it has no capital, commonest first.
    pub lower: [Share; 8],
    /// Its tags when it has a capital inside a sentence.
    pub capital: [Share; 5],
    /// From 1 (hardly ever has a capital inside a sentence) to 6 (nearly always); 0 if unknown.
    pub capitalized: u8,
    /// Bit 0 says that `lower` lists every likely tag, and bit 1 says so of `capital`.
    pub complete: u8,
    /// Bit `i` says that a dictionary allows `DICTIONARY_TAGS[i]`.
    pub dictionary: u8,
}

/// The tags that [`Profile::dictionary`] tells apart.
pub const DICTIONARY_TAGS: [Tag; 8] = [Tag::NN, Tag::NNS, Tag::VB, Tag::VBZ, Tag::VBD, Tag::VBG, Tag::JJ, Tag::RB];

/// The hash of a feature, and whether neighbouring words see it too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    pub hash: u64,
    pub wide: bool,
}

/// Writes the form in lower case, with straight quotes and with 0 for every digit.
pub fn fold(form: &str, folded: &mut String) {
    folded.clear();
    for c in form.chars() {
        match c {
            '0'..='9' => folded.push('0'),
            _ if c.is_ascii() => folded.push(c.to_ascii_lowercase()),
            '’' | '‘' | 'ʼ' => folded.push('\''),
            '“' | '”' => folded.push('"'),
            '\u{2010}' | '\u{2011}' => folded.push('-'),
            '\u{ad}' => {}
            _ => folded.extend(c.to_lowercase()),
        }
    }
}

/// The key of a folded word in the lexicon.
pub fn word_hash(folded: &str) -> u64 {
    xxh3_64(folded.as_bytes())
}

/// Gives each feature of a form to `emit`. The empty form stands for the edge of a sentence.
pub fn describe(form: &str, lexicon: &Lexicon, folded: &mut String, mut emit: impl FnMut(Feature)) -> Facts {
    fold(form, folded);
    let look_up = |word: &str| lexicon.words.get(word_hash(word)).map(|at| lexicon.profiles[at]);
    let profile = look_up(folded).unwrap_or_default();
    let (shape, case) = shape(form);
    let has_capital = case & UPPER != 0;
    let (own, other) = match has_capital {
        true => (&profile.capital[..], &profile.lower[..]),
        false => (&profile.lower[..], &profile.capital[..]),
    };
    let graded = |shares: &[Share]| shares.iter().take_while(|share| share.is_graded()).count();

    let mut wide = |kind: u64, bytes: &[u8]| emit(Feature { hash: xxh3_64_with_seed(bytes, kind), wide: true });
    let word = folded.as_bytes();
    let suffix = |len: usize| &word[word.len().saturating_sub(len)..];
    wide(1, word);
    wide(2, &shape.to_le_bytes());
    wide(3, suffix(2));
    wide(4, &[case, profile.capitalized]);
    for share in &profile.lower[..graded(&profile.lower)] {
        wide(5, &[share.0]);
    }
    if has_capital {
        wide(6, &[own[0].0]);
    }

    let mut narrow = |kind: u64, bytes: &[u8]| emit(Feature { hash: xxh3_64_with_seed(bytes, kind), wide: false });
    let facts = Facts {
        tags: candidates(form, word, case, &profile),
        likely: likely(own, other, has_capital),
        case,
        ..Facts::zeroed()
    };
    if !facts.tags.is_ambiguous() {
        return facts;
    }
    narrow(7, word);
    narrow(8, &[profile.dictionary, u8::from(has_capital)]);
    narrow(9, suffix(1));
    for len in (3..=4).filter(|&len| len < word.len()) {
        narrow(10, suffix(len));
    }
    narrow(11, &word[..word.len().min(3)]);
    narrow(12, &[word.len().min(12) as u8, case, profile.complete]);
    for share in &profile.capital[..graded(&profile.capital)] {
        narrow(13, &[share.0, case]);
    }
    if let Some((first, last)) = folded.rsplit_once('-') {
        for (kind, part) in [(14, first), (15, last)] {
            let part = look_up(part).unwrap_or_default();
            narrow(kind, &[part.lower[0].0, u8::from(part.capitalized > 4)]);
        }
        narrow(16, last.as_bytes());
    }
    facts
}

/// The last few runs of capitals, small letters, digits and other signs, and which cases occur.
fn shape(form: &str) -> (u32, u8) {
    let (mut shape, mut case) = (0u32, 0);
    for (at, c) in form.chars().enumerate() {
        let class = match c {
            _ if c.is_lowercase() => 1,
            _ if c.is_uppercase() => 2 + u32::from(at > 0),
            _ if c.is_numeric() => 4,
            _ if c.is_alphabetic() => 5,
            '-' | '\u{2010}' | '\u{2011}' => 6,
            '.' => 7,
            '@' => 8,
            '/' => 9,
            ':' => 10,
            _ => 11,
        };
        case |= [0, LOWER, UPPER, UPPER].get(class as usize).unwrap_or(&0);
        if shape & 15 != class && shape >> 16 == 0 {
            shape = shape << 4 | class;
        }
    }
    (shape, case)
}

fn likely(own: &[Share], other: &[Share], has_capital: bool) -> Tag {
    // In text that is all capitals the lower-case use is the better guide, and elsewhere a name tells little.
    let (first, second) = if has_capital { (other, own) } else { (own, other) };
    first[0].tag().or(second[0].tag()).unwrap_or(Tag::NN)
}

/// The tags to choose from: those that the corpus shows, and the open classes if it shows too little.
fn candidates(form: &str, word: &[u8], case: u8, profile: &Profile) -> TagSet {
    use Tag as T;
    match form {
        "“" | "‘" => return const { TagSet::of(&[T::OPEN_QUOTE]) },
        "”" => return const { TagSet::of(&[T::CLOSE_QUOTE]) },
        _ => {}
    }
    let listed = |shares: &[Share]| shares.iter().map_while(|share| share.tag()).collect::<TagSet>();
    let mut tags = listed(&profile.lower);
    let mut complete = profile.complete & 1 != 0;
    if case & UPPER != 0 || !complete {
        tags.add(listed(&profile.capital));
        complete |= profile.complete & 2 != 0;
    }
    let plural = word.ends_with(b"s");
    if case & UPPER != 0 && profile.complete & 2 == 0 {
        tags.add(TagSet::of(if plural { &[T::NNP, T::NNPS] } else { &[T::NNP] }));
    }
    if complete {
        return tags;
    }
    tags.add(if !form.chars().any(char::is_alphanumeric) {
        const { TagSet::of(&[T::SYM, T::NFP, T::STOP, T::COMMA, T::COLON]) }
    } else if case == 0 {
        const { TagSet::of(&[T::CD, T::NN, T::NNP, T::FW]) }
    } else if plural {
        const { TagSet::of(&[T::NN, T::NNS, T::NNP, T::NNPS, T::JJ, T::RB, T::VBZ, T::FW]) }
    } else if word.ends_with(b"ed") {
        const { TagSet::of(&[T::NN, T::NNP, T::JJ, T::VBD, T::VBN]) }
    } else if word.ends_with(b"ing") {
        const { TagSet::of(&[T::NN, T::NNP, T::JJ, T::VBG]) }
    } else {
        const { TagSet::of(&[T::NN, T::NNS, T::NNP, T::JJ, T::RB, T::VB, T::VBP, T::UH, T::FW]) }
    });
    if case != 0 && word.iter().any(|byte| b"0.@".contains(byte)) {
        tags.add(const { TagSet::of(&[T::CD, T::ADD]) });
    }
    tags
}
