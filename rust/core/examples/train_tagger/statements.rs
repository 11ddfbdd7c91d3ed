//! Made-up plain statements, such as *Pliers grip wires* and *The dog barks*.
//!
//! Descriptions of things are full of them, but the labelled text has few, and spaCy often takes their verb for a
//! noun. Each has a single verb: swapping verbs inside longer sentences too made the tagger worse on real text.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use strudel_core::tag::context::FINITE;
use strudel_core::tag::{Tag, TagSet};

use crate::data::{Labelled, Sentence};
use crate::dictionary::Dictionary;
use crate::lexicon::Counts;

/// A random noun and a random verb in the present tense, each time before the end of a real sentence.
pub fn make(sentences: &[Sentence], counts: &Counts, dictionary: &Dictionary) -> Vec<Sentence> {
    let words = |wanted: &dyn Fn(&str) -> bool| {
        let mut words: Vec<_> =
            counts.totals().map(|entry| entry.0).filter(|word| word.len() > 2 && wanted(word)).collect();
        words.sort();
        words.into_iter().map(|word| &*word.to_string().leak()).collect::<Vec<_>>()
    };
    let nouns =
        |tag| words(&|word| counts.count(word, tag) >= 50 && dictionary.tags(word).has(tag) && !word.ends_with("ing"));
    // Verbs that are often nouns too.
    let verbs = |tag, noun| {
        words(&|word| {
            let (as_verb, as_noun) = (counts.count(word, tag), counts.count(word, noun));
            as_verb >= 3 && (as_verb / 2..as_verb * 60).contains(&as_noun) && dictionary.tags(word).has(tag)
        })
    };
    let kinds = [
        (Tag::NNS, nouns(Tag::NNS), Tag::VBP, verbs(Tag::VB, Tag::NN)),
        (Tag::NN, nouns(Tag::NN), Tag::VBZ, verbs(Tag::VBZ, Tag::NNS)),
    ];
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut statements = Vec::new();
    for ending in sentences.iter().filter_map(|sentence| after_verb(sentence)) {
        let (noun_tag, nouns, verb_tag, verbs) = kinds.choose(&mut rng).expect("there are two kinds");
        let [noun, verb] = [nouns, verbs].map(|words| *words.choose(&mut rng).expect("the corpus has such words"));
        let article = if rng.random_bool(0.8) || noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "The" } else { "A" };
        let mut statement = match *noun_tag {
            Tag::NN => vec![(article, TagSet::default()), (noun, TagSet::of(&[Tag::NN]))],
            _ => vec![(&*(noun[..1].to_uppercase() + &noun[1..]).leak(), TagSet::of(&[Tag::NNS]))],
        };
        statement.push((verb, TagSet::of(&[*verb_tag])));
        // Some have no object, and some only a bare noun.
        let stop = (".", TagSet::default());
        match rng.random_range(0..8) {
            0 => statement.push(stop),
            1 => {
                let (tag, nouns, ..) = kinds.choose(&mut rng).expect("there are two kinds");
                statement.extend([(*nouns.choose(&mut rng).expect("the corpus has nouns"), TagSet::of(&[*tag])), stop]);
            }
            _ => statement.extend(ending.iter().map(|token| (token.0, TagSet::default()))),
        }
        statements.push(statement);
    }
    statements
}

/// What follows the verb, if that is short, in a sentence whose only finite verb is a main verb.
fn after_verb(sentence: &Sentence) -> Option<&[Labelled]> {
    let mut finite = (0..sentence.len()).filter(|&at| sentence[at].1.into_iter().any(|tag| FINITE.has(tag)));
    let at = finite.next().filter(|_| finite.next().is_none())?;
    let (form, tags) = sentence[at];
    let is_auxiliary =
        tags.has(Tag::MD) || "is are was were has have had do does did said".split(' ').any(|word| word == form);
    let ending = &sentence[at + 1..];
    (!is_auxiliary && ending.len() <= 12 && ending.last()?.0 == "." && ending[0].0 != "of").then_some(ending)
}
