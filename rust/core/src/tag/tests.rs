use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn form<'a>(text: &'a str, token: &Token) -> &'a str {
    &text[token.start as usize..token.end as usize]
}

fn tag(tagger: &mut Tagger, text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    tagger.paragraph(text, &mut tokens);
    tokens
}

/// The text with a space between tokens and a bar between sentences.
fn split(text: &str) -> String {
    let (mut at, mut spans, mut sentences) = (0, Vec::new(), Vec::new());
    loop {
        at = split::sentence(text, at, Tagger::LONGEST_SENTENCE, &mut spans);
        if spans.is_empty() {
            return sentences.join(" | ");
        }
        sentences.push(spans.iter().map(|&(start, end)| &text[start..end]).collect::<Vec<_>>().join(" "));
    }
}

fn analyse(tagger: &mut Tagger, text: &str) -> Vec<(String, Tag, bool)> {
    tag(tagger, text).iter().map(|token| (form(text, token).to_string(), token.tag, token.ends_sentence)).collect()
}

#[test]
fn tokens_and_sentences() {
    for (text, expected) in [
        (" \t\r\n\u{a0}\u{feff}", ""),
        ("A well-known, red-eyed frog (Agalychnis).", "A well-known , red-eyed frog ( Agalychnis ) ."),
        ("I can't, won’t and cannot; it's the dogs' job", "I ca n't , wo n’t and can not ; it 's the dogs ' job"),
        ("O'Brien's bird's-eye view at six o’clock", "O'Brien 's bird's-eye view at six o’clock"),
        ("It cost $1,200.50, or 3/4 of 5%, at 10:30.", "It cost $ 1,200.50 , or 3/4 of 5 % , at 10:30 ."),
        ("See https://example.org/a?b=c, or a.b@example.org.", "See https://example.org/a?b=c , or a.b@example.org ."),
        ("cats--and dogs—and/or _mice_", "cats -- and dogs — and / or _ mice _"),
        ("nai\u{308}ve café co\u{ad}operate", "nai\u{308}ve café co\u{ad}operate"),
        ("Dogs bark. Do cats? No!", "Dogs bark . | Do cats ? | No !"),
        ("dogs bark. cats purr.", "dogs bark . | cats purr ."),
        ("DOGS BARK. MR. LEE SINGS.", "DOGS BARK . | MR. LEE SINGS ."),
        ("Dr. J. R. Lee of St. Ives, e.g. in Jan. 1990", "Dr. J. R. Lee of St. Ives , e.g. in Jan. 1990"),
        ("The U.S. Army left the U.S. It came back.", "The U.S. Army left the U.S . | It came back ."),
        ("It has vitamin C. The rest is water.", "It has vitamin C . | The rest is water ."),
        (
            "P. tigris is 90 in. long. It came in. Then no. 5 left.",
            "P. tigris is 90 in. long . | It came in . | Then no. 5 left .",
        ),
        ("\"Stop!\" she said. “Why?” He ran.", "\" Stop ! \" she said . | “ Why ? ” | He ran ."),
        ("He left. \"Go.\" (It rained.) Well... maybe", "He left . | \" Go . \" | ( It rained . ) | Well ... maybe"),
        ("1. Boil the water.Then add rice.", "1 . Boil the water . | Then add rice ."),
    ] {
        assert_eq!(split(text), expected);
    }
}

#[test]
fn plain_statements_get_their_tags() {
    let mut tagger = Tagger::new();
    for (text, expected) in [
        ("Tigers hunt deer.", "NNS VBP NN ."),
        ("The tiger has stripes.", "DT NN VBZ NNS ."),
        ("Bananas are yellow.", "NNS VBP JJ ."),
        ("Penguins don’t fly.", "NNS VBP RB VB ."),
        ("Copper conducts heat.", "NN VBZ NN ."),
        ("Dogs bark.", "NNS VBP ."),
        ("The owl's wings are long-lasting.", "DT NN POS NNS VBP JJ ."),
        ("Smith went to Paris to paint.", "NNP VBD IN NNP TO VB ."),
        ("wolves live in canada.", "NNS VBP IN NNP ."),
        ("WOLVES LIVE IN THE FOREST.", "NNS VBP IN DT NN ."),
        ("The blorfs were snarfing quibbishly.", "DT NNS VBD VBG RB ."),
    ] {
        let tokens = tag(&mut tagger, text);
        // Deer is a singular and a plural alike.
        let names = tokens.iter().map(|token| match (form(text, token), token.tag) {
            ("deer", Tag::NNS) => "NN",
            (_, tag) => tag.name(),
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{text}");
    }
}

#[test]
fn lemmas() {
    for (tag, entries) in [
        (Tag::NNS, "species glasses scissors pliers pants people data series lens gas octopus 1990s"),
        (Tag::NNS, "leaves>leaf teeth>tooth mice>mouse buses>bus axes>axe knives>knife Wolves>wolf stripes>stripe"),
        (Tag::NNS, "berries>berry cookies>cookie tomatoes>tomato shoes>shoe horses>horse corpses>corpse foxes>fox"),
        (Tag::NNS, "larvae>larva firemen>fireman she-wolves>she-wolf headaches>headache octopuses>octopus"),
        (Tag::NN, "glass species specimen building larvae>larva teeth>tooth"),
        (Tag::VBZ, "leaves>leave has>have is>be 's>be ’s>be flies>fly goes>go lives>live"),
        (Tag::VBD, "was>be ate>eat hopped>hop hoped>hope carried>carry agreed>agree shed seed saw>see"),
        (Tag::VBG, "hunting>hunt making>make swimming>swim lying>lie singing>sing dyeing>dye"),
        (Tag::JJR, "bigger>big larger>large heavier>heavy better>good more"),
        (Tag::RB, "n't>not n’t>not N'T>not"),
        (Tag::NNP, "Paris O’Brien>O'Brien"),
        (Tag::NNPS, "Americans>American Wolves>Wolf"),
    ] {
        for entry in entries.split(' ') {
            let (form, expected) = entry.split_once('>').unwrap_or((entry, entry));
            assert_eq!(lemma(form, tag), expected, "{form} as {tag:?}");
        }
    }
}

#[test]
fn a_sentence_with_no_end_is_cut() {
    let tokens = tag(&mut Tagger::new(), &"word ".repeat(2 * Tagger::LONGEST_SENTENCE + 7));
    let lengths: Vec<_> = tokens.split_inclusive(|token| token.ends_sentence).map(<[_]>::len).collect();
    assert_eq!(lengths, [Tagger::LONGEST_SENTENCE, Tagger::LONGEST_SENTENCE, 7]);
}

#[test]
fn emptying_the_cache_changes_only_the_numbers() {
    let (mut tagger, text) = (Tagger::new(), "The leaves of the plant turn red, and the birds leave.");
    let before = analyse(&mut tagger, text);
    let flood: String = (0..Tagger::WORDS + 1000).map(|n| format!("w{n} ")).chain([text.to_string()]).collect();
    let tokens = tag(&mut tagger, &flood);
    assert_eq!(tagger.generation(), 1);
    assert_eq!(tokens[0].word, Token::NO_WORD);
    let mut forms = hashbrown::HashMap::new();
    for token in tokens.iter().filter(|token| token.word != Token::NO_WORD) {
        assert!((token.word as usize) < Tagger::WORDS);
        assert_eq!(*forms.entry(token.word).or_insert(form(&flood, token)), form(&flood, token));
    }
    assert!(forms.len() > 1000);
    assert_eq!(analyse(&mut tagger, text), before);
}

/// At this length, work that grew with the square of it would never finish.
#[test]
fn long_runs_of_any_pattern_are_read_to_their_end() {
    let mut tagger = Tagger::new();
    for unit in
        ["a", "a-", "a.", "1,", "a'", "n't", ". ", ".)", "\"", "'", "www.", "www.)", "a@", "é", "A. ", " ", ":-"]
    {
        let text = unit.repeat(1_000_000 / unit.len()) + "x";
        assert_eq!(tag(&mut tagger, &text).last().map(|token| token.end as usize), Some(text.len()), "{unit}");
    }
}

/// Text that is dense in what the tokenizer has rules for, with some of anything.
fn texts() -> impl Strategy<Value = Vec<String>> {
    let pieces = "the|Tigers|hunt|leaves|cannot|Mr|etc|U\\.S|n't|’s|www\\.|http://|[a-zA-Z]{1,20}|[0-9]{1,4}";
    let piece = prop_oneof![
        4 => proptest::string::string_regex(pieces).expect("a valid pattern"),
        4 => " ",
        4 => "[-.,;:!?'\"()/@&_`’“”…\u{ad}\u{301}]",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat()), 30)
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tokens_cover_the_text_in_order(texts in texts()) {
        let mut tagger = Tagger::new();
        for text in &texts {
            let (tokens, mut at) = (tag(&mut tagger, text), 0);
            for token in &tokens {
                prop_assert_eq!(tokenize::skip_space(text, at), token.start as usize);
                prop_assert!(token.start < token.end && !form(text, token).contains(char::is_whitespace));
                at = token.end as usize;
            }
            prop_assert_eq!(tokenize::skip_space(text, at), text.len());
            prop_assert!(tokens.last().is_none_or(|token| token.ends_sentence));
        }
    }

    /// A tab after each word also keeps the tokenizer off its fast path, which must agree with the slow one.
    #[test]
    fn neither_white_space_nor_earlier_text_matters(texts in texts()) {
        let (mut forwards, mut backwards) = (Tagger::new(), Tagger::new());
        let expected: Vec<_> = texts.iter().map(|text| analyse(&mut forwards, text)).collect();
        for (text, expected) in texts.iter().zip(&expected).rev() {
            for space in ["\t", "\n", " \r\n  "] {
                let respaced = text.replace(' ', space) + &space.repeat(20);
                prop_assert_eq!(&analyse(&mut backwards, &respaced), expected);
            }
        }
    }

    #[test]
    fn given_tokens_get_the_same_tags_as_raw_text(texts in texts()) {
        let (mut tagger, mut tags) = (Tagger::new(), Vec::new());
        for text in &texts {
            for sentence in tag(&mut tagger, text).split_inclusive(|token| token.ends_sentence) {
                tagger.sentence(&sentence.iter().map(|token| form(text, token)).collect::<Vec<_>>(), &mut tags);
                prop_assert!(sentence.iter().map(|token| &token.tag).eq(&tags));
            }
        }
    }

    #[test]
    fn any_form_has_a_lemma_under_any_tag(stem in "\\PC{1,4}|[a-z\u{ad}-]{1,4}", ending in "|s|ies|men|ed|ing|er|est|'s") {
        let form = stem + &ending;
        for tag in Tag::all() {
            prop_assert!(!lemma(&form, tag).is_empty());
            prop_assert_eq!(lemma(&form, tag).into_owned(), lemma(&form.replace('\'', "’"), tag).into_owned());
        }
    }
}
