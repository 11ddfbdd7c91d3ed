//! What WordNet and the corpus say about inflection: the tags that a form can have, and its lemma.

use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::io::Result;
use std::path::Path;

use hashbrown::{HashMap, HashSet};
use strudel_core::tag::{Tag, TagSet, lemma_by_rule};

use crate::lexicon::Counts;

/// For each inflected tag: its suffix, and the tag of its base form.
const INFLECTIONS: [(Tag, &str, Tag); 6] = [
    (Tag::NNS, "s", Tag::NN),
    (Tag::VBZ, "s", Tag::VB),
    (Tag::VBD, "ed", Tag::VB),
    (Tag::VBG, "ing", Tag::VB),
    (Tag::JJR, "er", Tag::JJ),
    (Tag::JJS, "est", Tag::JJ),
];

#[derive(Default)]
pub struct Dictionary {
    words: HashSet<(Tag, &'static str)>,
    irregular: HashMap<(Tag, &'static str), Vec<&'static str>>,
}

impl Dictionary {
    /// Reads WordNet's database folder, leaving out the words that it writes only with a capital.
    pub fn read(folder: &Path) -> Result<Dictionary> {
        let mut dictionary = Dictionary::default();
        for (class, tag) in [("noun", Tag::NN), ("verb", Tag::VB), ("adj", Tag::JJ), ("adv", Tag::RB)] {
            let senses = &*read_to_string(folder.join(format!("data.{class}")))?.leak();
            for sense in senses.lines().filter(|line| !line.starts_with(' ')) {
                let mut fields = sense.split(' ').skip(3);
                let count = fields.next().and_then(|hex| usize::from_str_radix(hex, 16).ok()).unwrap_or(0);
                let words = fields.step_by(2).take(count).filter_map(|word| word.split('(').next());
                dictionary
                    .words
                    .extend(words.filter(|word| !word.contains(char::is_uppercase)).map(|word| (tag, word)));
            }
            for line in read_to_string(folder.join(format!("{class}.exc")))?.leak().lines() {
                let (form, bases) = line.split_once(' ').unwrap_or_default();
                dictionary.irregular.entry((tag, form)).or_default().extend(bases.split_whitespace());
            }
        }
        Ok(dictionary)
    }

    /// The open-class tags that a form in lower case can have. VBD stands for VBN too, and VB for VBP.
    pub fn tags(&self, form: &str) -> TagSet {
        let plain = [Tag::NN, Tag::VB, Tag::JJ, Tag::RB].into_iter().filter(|&tag| self.has(tag, form));
        let inflected = INFLECTIONS.into_iter().filter(|&inflection| !self.bases(form, inflection).is_empty());
        plain.chain(inflected.map(|inflection| inflection.0)).collect()
    }

    /// The table of the corpus's forms whose lemma the rules get wrong.
    pub fn exceptions(&self, counts: &Counts) -> String {
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        let is_word = |form: &str| form.len() > 2 && form.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        for (form, _) in counts.totals().filter(|(form, _)| is_word(form)) {
            for inflection @ (tag, ..) in INFLECTIONS {
                let Some(lemma) = self.lemma(form, inflection, counts) else { continue };
                // A plural such as larvae is often tagged as a singular, and should find its noun all the same.
                if tag == Tag::NNS && lemma != form && !form.ends_with('s') && self.tags(form) == TagSet::of(&[tag]) {
                    lines.entry((Tag::NN, form.as_bytes()[0])).or_default().push(format!("{form}>{lemma}"));
                }
                if lemma != lemma_by_rule(form, tag) {
                    let entry = if lemma == form { lemma } else { format!("{form}>{lemma}") };
                    lines.entry((tag, form.as_bytes()[0])).or_default().push(entry);
                }
            }
        }
        let mut table =
            String::from("# Written by the training program, from WordNet 3.0 and corpus counts. Do not edit.\n");
        for ((tag, _), mut entries) in lines {
            let tags = match tag {
                Tag::VBD => "VBD,VBN",
                Tag::JJR => "JJR,RBR",
                Tag::JJS => "JJS,RBS",
                _ => tag.name(),
            };
            entries.sort();
            table.extend(entries.chunks(6).map(|entries| format!("{tags} {}\n", entries.join(" "))));
        }
        table
    }

    fn has(&self, tag: Tag, word: &str) -> bool {
        self.words.contains(&(tag, word))
    }

    /// The dictionary's words of which this is the inflected form.
    fn bases(&self, form: &str, (tag, suffix, base): (Tag, &str, Tag)) -> Vec<String> {
        // Seed and bed are no past tenses of see and be.
        if tag == Tag::VBD && form.ends_with(suffix) && self.has(base, form) {
            return Vec::new();
        }
        let fits = match tag {
            Tag::NNS => true,
            Tag::VBD => !form.ends_with("ing") && !form.ends_with('s'),
            _ => form.ends_with(suffix),
        };
        let irregular = self.irregular.get(&(base, form)).filter(|_| fits).into_iter().flatten();
        let all = irregular.map(|word| word.to_string()).chain(stems(form, suffix));
        all.filter(|word| word != form && self.has(base, word)).collect()
    }

    /// Of the possible lemmas, the one that the corpus uses most.
    fn lemma(&self, form: &str, inflection @ (tag, suffix, base): (Tag, &str, Tag), counts: &Counts) -> Option<String> {
        let mut bases = self.bases(form, inflection);
        let seen = counts.count(form, tag) + if tag == Tag::VBD { counts.count(form, Tag::VBN) } else { 0 };
        if bases.is_empty() {
            // Like alms and shed, or else like selfies, whose singular only the corpus knows.
            bases.extend(stems(form, suffix).filter(|stem| seen >= 3 && counts.count(stem, base) >= 3.max(seen / 3)));
            if bases.is_empty() && self.has(base, form) {
                return (seen > 0 || tag == Tag::NNS).then(|| form.to_string());
            }
        } else if tag == Tag::NNS && self.has(base, form) && counts.count(form, base) > seen {
            // Like gas and opera, which only look like plurals.
            return Some(form.to_string());
        }
        bases.into_iter().rev().max_by_key(|word| counts.count(word, base))
    }
}

/// The words that English spelling turns into this form by adding the suffix.
fn stems(form: &str, suffix: &str) -> impl Iterator<Item = String> {
    let mut stems = Vec::new();
    let mut replace =
        |ending: &str, with: &str| stems.extend(form.strip_suffix(ending).map(|stem| format!("{stem}{with}")));
    if suffix == "s" {
        if !form.ends_with("ss") {
            replace("s", "");
        }
        for ending in ["s", "x", "z", "ch", "sh", "o"] {
            replace(&format!("{ending}es"), ending);
        }
        for (ending, with) in [("ies", "y"), ("men", "man")] {
            replace(ending, with);
        }
    } else if let Some(stem) = form.strip_suffix(suffix) {
        let is_vowel = |letter: &u8| b"aeiou".contains(letter);
        // Hop doubles its last letter, so hoping can only come from hope.
        let doubles = matches!(stem.as_bytes(), [first @ .., vowel, last]
            if !first.iter().any(is_vowel) && is_vowel(vowel) && b"bdglmnprt".contains(last) && !first.ends_with(b"y"));
        if !doubles {
            replace(suffix, "");
        }
        replace(suffix, "e");
        replace(&format!("i{suffix}"), "y");
        if let [.., a, b] = stem.as_bytes()
            && a == b
            && a.is_ascii()
        {
            stems.push(stem[..stem.len() - 1].to_string());
        }
    }
    stems.into_iter().filter(|stem| stem.len() > 1)
}
