//! Seeded property tests of every reader: a random corpus is written in each format and must come back as it was.

mod checks;

use checks::{Seen, any_grammar, any_input, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use strudel_core::read::Options;
use strudel_core::stream::Sizes;

/// Form, inner tag, lemma, and the tags of Penn, CLAWS5 and Universal with its features.
type Word = [&'static str; 6];

const WORDS: [Word; 14] = [
    ["tigers", "NNS", "tiger", "NNS", "NN2", "NOUN\t_\tNumber=Plur"],
    ["hunt", "VVP", "hunt", "VBP", "VVB-NN1", "VERB\t_\tTense=Pres|VerbForm=Fin"],
    ["is", "VBZ", "be", "VBZ", "VBZ", "AUX\t_\tPerson=3|Tense=Pres"],
    ["had", "VHD", "have", "VBD", "VHD", "VERB\t_\tTense=Past|VerbForm=Fin"],
    ["to", "TO", "to", "IN", "PRP", "ADP\t_\t_"],
    ["it", "PP", "it", "PRP", "PNP", "PRON\t_\t_"],
    ["café", "NN", "café", "NN", "NN1", "NOUN\t_\tNumber=Sing"],
    ["New York", "NP", "New York", "NNP", "NP0", "PROPN\t_\t_"],
    ["R&D", "NN", "R&D", "NN", "NN1", "NOUN\t_\t_"],
    ["<", "SYM", "<", "SYM", "ZZ0", "SYM\t_\t_"],
    ["#", "SYM", "#", "SYM", "ZZ0", "SYM\t_\t_"],
    ["a/b_c", "NN", "a/b_c", "NN", "NN1", "NOUN\t_\t_"],
    [")", ")", ")", "-RRB-", "PUR", "PUNCT\t_\t_"],
    [
        "pneumonoultramicroscopicsilicovolcanoconioses",
        "NNS",
        "pneumonoultramicroscopicsilicovolcanoconiosis",
        "NNS",
        "NN2",
        "NOUN\t_\t_",
    ],
];
const STOP: Word = [".", "SENT", ".", ".", "PUN", "PUNCT\t_\t_"];

type Paragraphs = Vec<Vec<Vec<Word>>>;

fn corpora() -> impl Strategy<Value = Paragraphs> {
    let sentence = prop::collection::vec(prop::sample::select(&WORDS[..]), 0..5);
    let sentence = sentence.prop_map(|words| [&WORDS[..2], &words, &[STOP]].concat());
    prop::collection::vec(prop::collection::vec(sentence, 1..4), 1..4)
}

/// A format: what opens a file, a paragraph and a sentence, what closes each, and a numbered token.
struct Format {
    opens: [&'static str; 3],
    closes: [&'static str; 3],
    token: fn(usize, Word) -> String,
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

const MARKED: Format = Format {
    opens: ["<text id=\"a\">\n", "<p>\n", "<s n=\"1\">\n"],
    closes: ["</text>", "</p>\n", "</s>\n"],
    token: |_, [form, tag, lemma, ..]| format!("{form}\t{tag}\t{lemma}\n"),
};
const CONLLU: Format = Format {
    opens: ["", "# newpar\n", "# text = whatever\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"],
    closes: ["", "", "\n"],
    token: |n, [form, _, lemma, penn, ..]| format!("{}\t{form}\t{lemma}\tX\t{penn}\t_\t0\tdep\t_\t_\n", n + 97),
};
const FORMATS: [Format; 9] = [
    MARKED,
    Format {
        token: |_, [form, _, lemma, penn, ..]| format!("{}\t{penn}\t{}\r\n<g/>\r\n", escaped(form), escaped(lemma)),
        ..MARKED
    },
    Format { token: |n, [form, tag, lemma, ..]| format!("{form}\t{lemma}\t{tag}\t{n}\t0\tNMOD\n"), ..MARKED },
    Format { token: |_, [form, _, lemma, _, claws, _]| format!("{form}\t{claws}\t{lemma}-x\n"), ..MARKED },
    Format { opens: ["", "<p>\n", ""], closes: ["", "", ""], ..MARKED },
    Format { opens: ["", "<p>\n", ""], closes: ["", "", "\n"], ..MARKED },
    CONLLU,
    Format {
        token: |n, [form, _, lemma, _, _, upos]| {
            format!("{n}\t{form}\t{lemma}\t{upos}\t_\t_\t_\t_\n{n}.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n")
        },
        ..CONLLU
    },
    Format {
        opens: ["<bncDoc><teiHeader><p>A\ntitle</p></teiHeader>\n<wtext>", "<p>", "\n<s n=\"1\"><mw c5=\"AV0\">"],
        closes: ["</wtext></bncDoc>", "</p>", "</mw></s>"],
        token: |_, [form, _, lemma, _, claws, _]| {
            format!("<w c5=\"{claws}\" hw=\"{}\">{} </w>", escaped(lemma), escaped(form))
        },
    },
];

/// The file, and what a reader must see in it.
fn write(corpus: &Paragraphs, format: &Format) -> (String, Vec<Seen>) {
    let (mut text, mut seen) = (format.opens[0].to_owned(), Vec::new());
    for paragraph in corpus {
        text += format.opens[1];
        let mut previous = String::new();
        for sentence in paragraph {
            text += format.opens[2];
            let tokens = sentence.iter().map(|word| word[..3].join("/")).collect::<Vec<_>>().join(" ");
            let line = 1 + text.matches('\n').count() as u64;
            seen.push(Seen { line, previous: std::mem::replace(&mut previous, tokens.clone()), tokens });
            text.extend((1..).zip(sentence).map(|(number, &word)| (format.token)(number, word)));
            text += format.closes[2];
        }
        text += format.closes[1];
    }
    (text + format.closes[0], seen)
}

fn sentences(text: &str, block: usize, threads: usize) -> Vec<Seen> {
    read(text.as_bytes(), &Options::default(), Sizes { block, lexicon: 2000 }, threads).unwrap().0
}

fn prose() -> impl Strategy<Value = Vec<String>> {
    let words = ["the tiger", "has", "long-haired", "\"fur\"", "and,", "in a café;", "it eats. It", "isn't", "a\\b"];
    let words = prop::collection::vec(prop::sample::select(words.to_vec()), 1..40);
    prop::collection::vec(words.prop_map(|words| format!("A cat {} now.", words.join(" "))), 1..5)
}

fn wrapped(paragraph: &str, width: usize) -> String {
    paragraph.split(' ').fold(String::new(), |text, word| {
        let last = text.rsplit('\n').next().unwrap_or_default().chars().count();
        let gap = if last + 1 + word.len() > width { "\n" } else { &" "[..last.min(1)] };
        text + gap + word
    })
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn tagged_text_comes_back_from_every_format(corpus in corpora(), block in 1..300usize, threads in 1..4usize) {
        for format in &FORMATS {
            let (text, seen) = write(&corpus, format);
            prop_assert_eq!(sentences(&text, block, threads), seen, "{}", text);
        }
    }

    #[test]
    fn raw_text_is_the_same_in_every_format(texts in prose(), block in 1..300usize, width in 50..100usize) {
        let plain = sentences(&texts.join("\n"), 1 << 20, 1);
        let each = |write: &dyn Fn(&String) -> String| texts.iter().map(write).collect::<String>();
        let json = |text: &str| format!("{{\"id\": 1, \"text\": {}}}\n", serde_json::to_string(text).unwrap());
        let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
        let below = |lines| plain.iter().map(|seen| Seen { line: seen.line + lines, ..seen.clone() }).collect::<Vec<_>>();
        prop_assert_eq!(sentences(&each(&|text| format!("{text}\r\n")), block, 2), below(0));
        prop_assert_eq!(sentences(&each(&|text| json(text)), block, 2), below(0));
        prop_assert_eq!(sentences(&format!("id,text\r\n{}", each(&|text| format!("1,{}\r\n", quoted(text)))), block, 2), below(1));
        prop_assert_eq!(sentences(&format!("text\tid\n{}", each(&|text| format!("{text}\t1\n"))), block, 1), below(1));
        let unplaced = |seen: Vec<Seen>| seen.into_iter().map(|seen| Seen { line: 0, ..seen }).collect::<Vec<_>>();
        let filled = each(&|text| wrapped(text, width) + "\n\n");
        for text in [json(&filled), format!("text;id\n{};1", quoted(&filled)), filled] {
            prop_assert_eq!(unplaced(sentences(&text, block, 2)), unplaced(plain.clone()), "{}", text);
        }
    }
}

#[test]
fn a_block_may_end_at_any_offset() {
    let sentence = |words: &[Word]| [&WORDS[..2], words, &[STOP]].concat();
    let corpus = vec![vec![sentence(&[]), sentence(&WORDS[5..13]), sentence(&[])], vec![sentence(&WORDS[2..5]); 2]];
    for format in &FORMATS {
        let (text, seen) = write(&corpus, format);
        for block in 1..=text.len() {
            assert_eq!(sentences(&text, block, 1), seen, "blocks of {block} in {text}");
        }
    }
}

/// A small grammar with many kinds of entry.
const GRAMMAR: &str = include_str!("../../../fuzz/seeds/grammar/small.toml");

#[test]
fn the_fuzzers_seeds_pass() {
    strudel_core::matching::Grammar::new(GRAMMAR, Default::default()).unwrap();
    for seed in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fuzz/seeds/reader")).unwrap() {
        any_input(&std::fs::read(seed.unwrap().path()).unwrap());
    }
}

/// The text with some of its bytes replaced, doubled or dropped.
fn damaged(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop::sample::select(b"\t\n\r\0 \"<>&|_#.-{}[]()*C\xff".to_vec());
    (text, prop::collection::vec((any::<prop::sample::Index>(), byte, 0..3), 1..6)).prop_map(|(text, changes)| {
        let mut bytes = text.into_bytes();
        for (at, byte, how) in changes {
            match (at.index(bytes.len()), how) {
                (at, 0) => bytes[at] = byte,
                (at, 1) => bytes.insert(at, byte),
                (at, _) => _ = bytes.remove(at),
            }
        }
        bytes
    })
}

fn files() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => (corpora(), 0..FORMATS.len()).prop_map(|(corpus, format)| write(&corpus, &FORMATS[format]).0),
        1 => prose().prop_map(|texts| wrapped(&texts.join("\n\n"), 60)),
        1 => prose().prop_map(|texts| format!("id,text\n1,{:?}\n2,{:?}\n", texts[0], texts.concat())),
        1 => prose().prop_map(|texts| format!("{{\"text\": {:?}}}\n{{\"text\": {texts:?}}}", texts[0])),
    ]
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_damaged_input_is_refused_or_read_alike_in_any_blocks(bytes in damaged(files()), choice: u8, block: u8) {
        any_input(&[&[choice, block][..], &bytes].concat());
    }

    #[test]
    fn a_damaged_grammar_is_refused_or_runs(bytes in damaged(Just(GRAMMAR.to_owned()))) {
        any_grammar(&String::from_utf8_lossy(&bytes));
    }
}
