//! From counts of words and tags to the lexicon's profiles.

use std::cmp::Reverse;

use hashbrown::HashMap;
use strudel_core::tag::features::{DICTIONARY_TAGS, Profile, Share, fold, word_hash};
use strudel_core::tag::model::{Lexicon, Table};
use strudel_core::tag::{Tag, TagSet};

use crate::data::Sentence;
use crate::dictionary::Dictionary;

/// From this many uses on, a word's tags are taken to be known.
const COMPLETE: u32 = 60;
/// Below this many uses, every tag that the dictionary allows is a candidate.
const COMMON: u32 = 3000;

/// For each folded word, its tags without a capital and with one inside a sentence.
#[derive(Default)]
pub struct Counts {
    words: HashMap<String, [Vec<(Tag, u32)>; 2]>,
    folded: String,
}

impl Counts {
    /// The counts of labelled text. A token with a choice of tags is left out.
    pub fn of<'a>(sentences: impl IntoIterator<Item = &'a Sentence>) -> Counts {
        let mut counts = Counts::default();
        for sentence in sentences {
            let tagged =
                sentence.iter().map(|&(form, tags)| (form, tags.into_iter().next().filter(|_| !tags.is_ambiguous())));
            counts.add(tagged);
        }
        counts
    }

    /// Counts one sentence, but not a first word with a capital, which could belong to either case.
    pub fn add<'a>(&mut self, sentence: impl Iterator<Item = (&'a str, Option<Tag>)>) {
        let mut inside = false;
        for (form, tag) in sentence {
            let has_capital = form.contains(char::is_uppercase);
            if let Some(tag) = tag.filter(|_| inside || !has_capital) {
                fold(form, &mut self.folded);
                let tags = &mut self.words.entry_ref(&self.folded).or_default()[usize::from(has_capital)];
                match tags.iter_mut().find(|entry| entry.0 == tag) {
                    Some(entry) => entry.1 += 1,
                    None => tags.push((tag, 1)),
                }
            }
            inside = tag != Some(Tag::OPEN_QUOTE) && (inside || form.contains(char::is_alphanumeric));
        }
    }

    /// Each folded word with its number of uses.
    pub fn totals(&self) -> impl Iterator<Item = (&str, u32)> {
        self.words.iter().map(|(word, [lower, capital])| (word.as_str(), total(lower) + total(capital)))
    }

    /// How often a word has this tag and no capital.
    pub fn count(&self, word: &str, tag: Tag) -> u32 {
        self.tags(word, 0).iter().find(|entry| entry.0 == tag).map_or(0, |entry| entry.1)
    }

    fn tags(&self, word: &str, case: usize) -> &[(Tag, u32)] {
        self.words.get(word).map_or(&[], |tags| &tags[case])
    }
}

fn total(tags: &[(Tag, u32)]) -> u32 {
    tags.iter().map(|entry| entry.1).sum()
}

/// The lexicon of the words seen `least` times in `counts`, or known to the dictionary and seen at all.
/// Tags in the treebank are candidates however rare they are elsewhere.
pub fn build(counts: &Counts, treebank: &Counts, dictionary: &Dictionary, least: u32) -> Lexicon<'static> {
    let mut words: Vec<_> =
        counts.totals().filter(|&(word, count)| count >= least || dictionary.tags(word) != TagSet::default()).collect();
    words.sort_by_key(|&(word, count)| (Reverse(count), word));
    let (mut entries, mut profiles, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    for (word, count) in words {
        let allowed = dictionary.tags(word);
        let (lower, capital) = (counts.tags(word, 0), counts.tags(word, 1));
        // A rare name needs no entry, since that is what an unknown word with a capital is taken for.
        if count < 5 * least && lower.is_empty() && allowed == TagSet::default() && capital[0].0 == Tag::NNP {
            continue;
        }
        let capitals = f64::from(total(capital)) / f64::from(count);
        let profile = Profile {
            lower: shares(
                lower,
                treebank.tags(word, 0),
                if total(lower) < COMMON { allowed } else { TagSet::default() },
            ),
            capital: shares(capital, treebank.tags(word, 1), TagSet::default()),
            capitalized: 1 + [0.03, 0.2, 0.5, 0.8, 0.97].iter().filter(|&&step| capitals > step).count() as u8,
            complete: u8::from(total(lower) >= COMPLETE) | u8::from(total(capital) >= COMPLETE) << 1,
            dictionary: (0..8).map(|bit| u8::from(allowed.has(DICTIONARY_TAGS[bit])) << bit).sum(),
        };
        let number = *numbers.entry(profile).or_insert_with(|| {
            profiles.push(profile);
            profiles.len() - 1
        });
        entries.push((word_hash(word), number));
    }
    eprintln!("lexicon: {} words, {} profiles", entries.len(), profiles.len());
    Lexicon { words: Table(Table::build(&entries).leak()), profiles: profiles.leak() }
}

/// The commonest tags with their grades, then the other candidates.
fn shares<const N: usize>(counts: &[(Tag, u32)], treebank: &[(Tag, u32)], allowed: TagSet) -> [Share; N] {
    let share = |count: u32, of: &[(Tag, u32)]| f64::from(count) / f64::from(total(of));
    let mut counts = counts.to_vec();
    counts.sort_by_key(|&(tag, count)| (Reverse(count), tag));
    let mut graded: Vec<(Tag, u8)> = Vec::new();
    for &(tag, count) in counts.iter().filter(|entry| share(entry.1, &counts) > 0.004) {
        graded.push((tag, [0.03, 0.2, 0.7].iter().filter(|&&step| share(count, &counts) > step).count() as u8));
    }
    let mut extra: TagSet = treebank.iter().filter(|entry| share(entry.1, treebank) > 0.004).map(|e| e.0).collect();
    extra.add(allowed);
    // A form that is one of these pairs can nearly always be the other.
    for pair in [[Tag::VB, Tag::VBP], [Tag::VBD, Tag::VBN]] {
        let is_usual = |tag: &Tag| extra.has(*tag) || graded.iter().any(|entry| entry.0 == *tag);
        if total(&counts) < COMMON && pair.iter().any(is_usual) {
            extra.add(TagSet::of(&pair));
        }
    }
    let seen: TagSet = graded.iter().map(|entry| entry.0).collect();
    graded.extend(extra.into_iter().filter(|&tag| !seen.has(tag)).map(|tag| (tag, 0)));
    std::array::from_fn(|at| graded.get(at).map_or(Share::default(), |&(tag, grade)| Share::new(tag, grade)))
}
