//! Lemmas: suffix rules, and tables of the words that break them.

use std::borrow::Cow;
use std::sync::LazyLock;

use hashbrown::HashMap;

use super::Tag;

/// The second table is our own choices, and overrides the first, which is computed.
const TABLES: [&str; 2] = [include_str!("data/lemmas-computed.txt"), include_str!("data/lemmas-chosen.txt")];

static EXCEPTIONS: LazyLock<HashMap<&str, Vec<(Tag, &str)>>> = LazyLock::new(|| {
    let mut exceptions = HashMap::<_, Vec<_>>::new();
    for line in TABLES.iter().flat_map(|table| table.lines()).filter(|line| !line.starts_with('#')) {
        let Some((tags, entries)) = line.split_once(' ') else { continue };
        for tag in tags.split(',').map(|name| Tag::from_name(name).expect("the tables hold Penn tags")) {
            for entry in entries.split(' ') {
                let (form, lemma) = entry.split_once('>').unwrap_or((entry, entry));
                exceptions.entry(form).or_default().push((tag, lemma));
            }
        }
    }
    exceptions
});

/// The dictionary form of a word: in lower case unless it is a name, and with straight apostrophes.
pub fn lemma(form: &str, tag: Tag) -> Cow<'_, str> {
    let mut word = Cow::Borrowed(form);
    if !form.is_ascii() && form.contains(|c| c != '\u{ad}') {
        let straight = form.chars().filter(|&c| c != '\u{ad}').map(|c| match c {
            '’' | '‘' | 'ʼ' => '\'',
            '“' | '”' => '"',
            '\u{2010}' | '\u{2011}' => '-',
            _ => c,
        });
        word = Cow::Owned(straight.collect());
    }
    if tag == Tag::NNP {
        return word;
    }
    if tag == Tag::NNPS {
        // The plural of a name keeps as much of its own spelling as the common noun's lemma shares.
        let singular = lemma(&word, Tag::NNS);
        let shared = word.chars().zip(singular.chars()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        return word.chars().take(shared.max(1)).chain(singular.chars().skip(shared.max(1))).collect();
    }
    if word.chars().any(char::is_uppercase) {
        word = Cow::Owned(word.to_lowercase());
    }
    let exception = |word: &str| EXCEPTIONS.get(word)?.iter().rfind(|entry| entry.0 == tag).map(|entry| entry.1);
    if let Some(lemma) = exception(&word) {
        return Cow::Borrowed(lemma);
    }
    if let Some((first, last)) = word.rsplit_once('-').filter(|(_, last)| last.len() > 2)
        && let Some(lemma) = exception(last)
    {
        return Cow::Owned(format!("{first}-{lemma}"));
    }
    match word {
        Cow::Borrowed(word) => lemma_by_rule(word, tag),
        Cow::Owned(word) => Cow::Owned(lemma_by_rule(&word, tag).into_owned()),
    }
}

/// The lemma of a lower-case word if it is regular.
pub fn lemma_by_rule(word: &str, tag: Tag) -> Cow<'_, str> {
    let (stem, ending) = match tag {
        Tag::NNS | Tag::VBZ => without_s(word, tag == Tag::NNS),
        Tag::VBD | Tag::VBN if !word.ends_with("eed") => without(word, "ed"),
        Tag::VBG => without(word, "ing"),
        Tag::JJR | Tag::RBR => without(word, "er"),
        Tag::JJS | Tag::RBS => without(word, "est"),
        _ => None,
    }
    .filter(|(stem, _)| stem.len() > 1 && stem.ends_with(|c: char| c.is_alphabetic() || c == '.'))
    .unwrap_or((word, ""));
    if ending.is_empty() { Cow::Borrowed(stem) } else { Cow::Owned([stem, ending].concat()) }
}

fn ends_in(word: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| word.ends_with(ending))
}

/// The stem of a plural or a third-person verb, and what to add to it.
fn without_s(word: &str, is_noun: bool) -> Option<(&str, &'static str)> {
    if is_noun && let Some(stem) = word.strip_suffix("men") {
        return Some((stem, "man"));
    }
    if ends_in(word, &["ss", "us", "sis"]) {
        return None;
    }
    if let Some(stem) = word.strip_suffix("ies").filter(|stem| stem.len() > 1) {
        return Some((stem, "y"));
    }
    let suffix = match word {
        _ if ends_in(word, &["sses", "shes", "ches", "xes", "zzes"]) => "es",
        _ if word.ends_with("'s") => "'s",
        _ => "s",
    };
    Some((word.strip_suffix(suffix)?, ""))
}

/// The stem before a suffix that starts with a vowel, and what to add to it.
fn without<'a>(word: &'a str, suffix: &str) -> Option<(&'a str, &'static str)> {
    let stem = word.strip_suffix(suffix)?;
    let is_vowel = |letter: &u8| b"aeiou".contains(letter);
    Some(match stem.as_bytes() {
        [.., b'i'] if suffix != "ing" => (&stem[..stem.len() - 1], "y"),
        [_, .., _, a, b] if a == b && b"bdgkmnprtv".contains(b) => (&stem[..stem.len() - 1], ""),
        [.., b'c' | b'v' | b'u'] | [.., b'd' | b'r' | b'l', b'g'] | [.., b'i', b'a', b't'] => (stem, "e"),
        [.., a, b's' | b'z'] if !b"szt".contains(a) => (stem, "e"),
        [.., a, b'l'] if b"bcdfgkpstz".contains(a) => (stem, "e"),
        [.., b'e', b'n' | b'r' | b'l' | b't'] | [.., b'o', b'n' | b'r'] | [.., b'i', b't'] => (stem, ""),
        [.., a, b, c] if !is_vowel(a) && is_vowel(b) && b"bdfgklmnprt".contains(c) => (stem, "e"),
        _ => (stem, ""),
    })
}
