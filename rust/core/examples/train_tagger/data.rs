//! The labelled text, and the repairs to the labels that a model made.

use std::fs::File;
use std::io::{Read, Result};
use std::path::Path;

use hashbrown::HashMap;
use strudel_core::tag::context::FINITE;
use strudel_core::tag::{Tag, TagSet};

use crate::dictionary::Dictionary;

/// A token with the tags that count as right for it. With none, nothing is learnt from it.
pub type Labelled = (&'static str, TagSet);
pub type Sentence = Vec<Labelled>;

/// The text of a Zstandard file.
pub fn unpack(path: &Path) -> Result<String> {
    let mut text = String::new();
    zstd::Decoder::new(File::open(path)?)?.read_to_string(&mut text)?;
    Ok(text)
}

/// The sentences of a CoNLL-U file.
pub fn treebank(path: &Path) -> Result<Vec<Sentence>> {
    let token = |line: &'static str| {
        let fields: Vec<_> = line.split('\t').collect();
        fields[0].parse::<u32>().is_ok().then(|| (fields[1], Tag::from_name(fields[4]).into_iter().collect()))
    };
    Ok(unpack(path)?.leak().split_terminator("\n\n").map(|lines| lines.lines().filter_map(token).collect()).collect())
}

/// The sentences of a vertical file that spaCy labelled with TreeTagger's tags, in the treebank's conventions.
pub fn sample(path: &Path, dictionary: &Dictionary) -> Result<Vec<Sentence>> {
    let mut tags = HashMap::new();
    let mut sentences = Vec::new();
    for lines in unpack(path)?.leak().split_terminator("</s>\n") {
        let tokens = lines.lines().filter_map(|line| {
            let (form, rest) = line.split_once('\t')?;
            let name = rest.split_once('\t')?.0;
            Some((form, *tags.entry(name).or_insert_with(|| penn(name))))
        });
        sentences.push(tokens.collect::<Vec<_>>());
    }
    // How often each exact form stands inside a sentence, where a capital means something.
    let mut inside = HashMap::<&str, u32>::new();
    for &(form, _) in sentences.iter().flat_map(|sentence| sentence.iter().skip(1)) {
        *inside.entry(form).or_default() += 1;
    }
    let count = |form: &str| inside.get(form).copied().unwrap_or(0);
    let mut allowed = HashMap::new();
    let repaired = |tokens: &Vec<(&'static str, Tag)>| {
        let lacks_verb = tokens.last().is_some_and(|last| last.0 == ".")
            && !tokens.iter().any(|token| FINITE.has(token.1) || token.1 == Tag::VB);
        let labelled = tokens.iter().enumerate().map(|(at, &(form, tag))| {
            let allowed = *allowed.entry(form).or_insert_with(|| dictionary.tags(form));
            // WordNet leaves out function words, and has nouns that are spelt like them.
            let allowed = if form.len() > 3 { allowed } else { TagSet::default() };
            (form, by_dictionary(tag, allowed, lacks_verb).unwrap_or_else(|| repair(tokens, at, count)))
        });
        labelled.collect::<Sentence>()
    };
    Ok(sentences.iter().map(repaired).collect())
}

fn penn(tree_tagger: &str) -> Tag {
    let name = match tree_tagger {
        "NP" => "NNP",
        "NPS" => "NNPS",
        "PP" => "PRP",
        "PP$" => "PRP$",
        "SENT" => ".",
        "(" => "-LRB-",
        ")" => "-RRB-",
        name => &name.replace("VV", "VB").replace("VH", "VB"),
    };
    Tag::from_name(name).unwrap_or_else(|| panic!("unknown tag {tree_tagger}"))
}

/// The tags to accept in place of one that the dictionary rules out, or that may hide the sentence's verb.
fn by_dictionary(tag: Tag, allowed: TagSet, lacks_verb: bool) -> Option<TagSet> {
    use Tag as T;
    let fits: &[Tag] = match tag {
        T::NNS if lacks_verb && allowed.has(T::VBZ) => &[],

        T::NN => &[T::NN, T::VBG],
        T::NNS => &[T::NNS, T::NN],
        T::JJ if allowed.has(T::NN) => return (!allowed.has(T::JJ)).then_some(TagSet::of(&[T::JJ, T::NN])),
        T::JJ => &[T::JJ, T::VBD, T::VBG, T::RB],
        T::VB | T::VBP => &[T::VB],
        T::VBD | T::VBN => &[T::VBD, T::VB],
        T::VBZ | T::VBG => &[tag],
        T::NNP | T::NNPS => &[],
        _ => return None,
    };
    if allowed == TagSet::default() || fits.iter().any(|&tag| allowed.has(tag)) {
        return None;
    }
    let mut tags = allowed;
    for (listed, implied) in [(T::VB, T::VBP), (T::VBD, T::VBN)] {
        tags.add(TagSet::of(if allowed.has(listed) { std::slice::from_ref(&implied) } else { &[] }));
    }
    Some(tags)
}

/// The tags to accept for a token, given where spaCy is known to err or to differ from the treebank.
fn repair(tokens: &[(&str, Tag)], at: usize, count: impl Fn(&str) -> u32) -> TagSet {
    use Tag as T;
    let (form, tag) = tokens[at];
    let (next_form, next) = tokens.get(at + 1).copied().unwrap_or((".", T::STOP));
    let is_name = matches!(tag, T::NNP | T::NNPS);
    let has_capital = form.contains(char::is_uppercase);
    TagSet::of(match tag {
        // The sample has TO for the preposition too.
        T::TO => match next {
            T::VB => &[T::TO],
            T::RB | T::STOP | T::COMMA | T::OPEN_QUOTE | T::VBP => &[T::TO, T::IN],
            _ => &[T::IN],
        },
        T::COLON | T::SYM | T::STOP | T::COMMA if form.is_ascii() && !matches!(form, "." | ",") => &[],
        // It takes rare nouns and adjectives for names.
        _ if is_name && !has_capital && form.contains(char::is_lowercase) => match form.ends_with('s') {
            true => &[T::NN, T::NNS, T::FW, T::JJ],
            false => &[T::NN, T::FW, T::JJ],
        },
        // And common nouns that open a sentence.
        _ if is_name && at == 0 && !next_form.starts_with(char::is_uppercase) => {
            let (small, capital) = (count(&form.to_lowercase()), count(form));
            match (tag == T::NNPS, form.ends_with('s')) {
                (true, _) if small >= 2 && small * 4 >= capital => &[T::NNS],
                (false, true) if small >= 2 && small >= capital => &[T::NN, T::NNS, T::JJ],
                (false, false) if small >= 2 && small >= capital => &[T::NN, T::JJ, T::VB],
                _ => return TagSet::of(&[tag]),
            }
        }
        // It was trained on text that splits hyphenated words.
        _ if form.contains('-') && form.contains(char::is_alphabetic) => match tag {
            T::JJ if form.split('-').all(|part| part.starts_with(char::is_uppercase)) => &[T::JJ, T::NNP],
            T::VBN | T::VBG | T::CD if matches!(next, T::NN | T::NNS) => &[T::JJ],
            T::NN | T::NNS | T::NNP | T::NNPS | T::JJ | T::RB | T::VBN | T::CD => return TagSet::of(&[tag]),
            _ if form.starts_with("re-") || form.starts_with("co-") => return TagSet::of(&[tag]),
            _ => &[T::NN, T::NNS, T::NNP, T::JJ, T::RB],
        },
        _ => return TagSet::of(&[tag]),
    })
}
