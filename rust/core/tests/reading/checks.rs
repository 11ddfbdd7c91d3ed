//! What must hold for any input at all. The property tests and the fuzzer share it.

use std::sync::Arc;

use strudel_core::count::{Lister, Selection};
use strudel_core::matching::{Grammar, Settings};
use strudel_core::read::{Format, Input, Lines, Notes, Options, TokenId};
use strudel_core::stream::{Batch, Consumer, Control, Corpus, Sizes};

/// All that later stages can see of a sentence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seen {
    pub line: u64,
    /// Each token as `form/TAG/lemma`.
    pub tokens: String,
    /// The paragraph's previous sentence, which a pronoun may look back to.
    pub previous: String,
}

#[derive(Default)]
struct Collector(Vec<((usize, u64), Seen)>);

impl Consumer for Collector {
    fn take(&mut self, batch: &Batch, _: &Control) -> strudel_core::Result<()> {
        let written = |tokens: std::ops::Range<usize>| {
            let tokens = tokens.map(|at| batch.token(at));
            tokens.map(|token| [token.form, token.tag.name(), token.lemma].join("/")).collect::<Vec<_>>().join(" ")
        };
        for sentence in batch.sentences() {
            let before = &batch.ids[..sentence.tokens.start];
            let end = before.iter().rposition(|&id| id != TokenId::SENTENCE).map_or(0, |at| at + 1);
            let previous = written(batch.sentence_start(end)..end);
            let seen = Seen { line: sentence.line, tokens: written(sentence.tokens), previous };
            self.0.push(((batch.block.origin.index, batch.block.index), seen));
        }
        Ok(())
    }
}

pub fn read(bytes: &[u8], options: &Options, sizes: Sizes, threads: usize) -> Result<(Vec<Seen>, Notes), String> {
    let input = Input { options: options.clone(), ..Input::from_bytes("input", bytes) };
    let (mut corpus, mut collectors) = (Corpus::new(vec![input], sizes), Vec::new());
    collectors.resize_with(threads, Collector::default);
    corpus.run(&mut collectors, &Control::default()).map_err(|error| error.to_string())?;
    let mut seen: Vec<_> = collectors.into_iter().flat_map(|collector| collector.0).collect();
    seen.sort_by_key(|(place, _)| *place);
    Ok((seen.into_iter().map(|(_, seen)| seen).collect(), corpus.notes().remove(0)))
}

/// Two bytes choose options and a block size. The rest is refused in one line, or read alike in any blocks.
pub fn any_input(bytes: &[u8]) {
    let [choice, block, bytes @ ..] = bytes else { return };
    let formats = [Format::Text, Format::Jsonl, Format::Csv, Format::Vertical, Format::Conllu, Format::Bnc];
    let options = Options {
        format: formats.get(usize::from(choice & 15)).copied(),
        skip_bad_lines: choice & 16 != 0,
        retag: choice & 96 == 96,
        lines: (choice & 128 != 0).then_some(Lines::Wrapped),
        ..Options::default()
    };
    let whole = read(bytes, &options, Sizes::default(), 1);
    let cut = read(bytes, &options, Sizes { block: 1 + usize::from(*block), ..Sizes::default() }, 1);
    match (whole, cut) {
        (Err(error), Err(_)) => assert!(error.starts_with("input") && !error.contains('\n'), "{error}"),
        (whole, cut) => assert_eq!(whole, cut),
    }
}

/// A grammar is refused with a reason, or can be run.
pub fn any_grammar(text: &str) {
    const SENTENCE: &str =
        "<s>\nBig\tJJ\tbig\ntigers\tNNS\ttiger\nhave\tVHP\thave\nfur\tNN\tfur\n</s>\nIt\tPP\tit\nruns\tVVZ\trun\n";
    let run = Grammar::new(text, Settings::default()).and_then(|grammar| {
        let mut corpus = Corpus::new(vec![Input::from_bytes("input", SENTENCE)], Sizes::default());
        corpus.run(&mut [Lister::new(Arc::new(grammar), Selection::Candidates)], &Control::default())
    });
    if let Err(error) = run {
        assert!(!error.to_string().is_empty());
    }
}
