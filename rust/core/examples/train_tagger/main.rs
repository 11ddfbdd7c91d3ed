//! Trains the tagger and writes its data. See docs/tagger.md.
//!
//! A first model learns from the labelled text alone and tags the whole corpus. The counts of its tags make the
//! lexicon of a second model, which so knows three times as many words, and they choose among lemmas.

mod data;
mod dictionary;
mod lexicon;
mod network;
mod statements;

use std::fs;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};

use strudel_core::tag::Tagger;
use strudel_core::tag::model::Model;

use dictionary::Dictionary;
use lexicon::Counts;
use network::{Source, train};

/// Adds the tags that the model gives to a folder of compressed text with one paragraph a line.
fn count_corpus(model: Model<'static>, folder: &Path, counts: &mut Counts) -> Result<()> {
    let (mut tagger, mut tokens) = (Tagger::with_model(model), Vec::new());
    for file in fs::read_dir(folder)? {
        for line in data::unpack(&file?.path())?.lines() {
            tagger.paragraph(line, &mut tokens);
            for sentence in tokens.split_inclusive(|token| token.ends_sentence) {
                counts.add(
                    sentence.iter().map(|token| (&line[token.start as usize..token.end as usize], Some(token.tag))),
                );
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [reference, wordnet, out] = &arguments[..] else {
        return Err(Error::other("give three folders: the reference data, WordNet's database, and the output"));
    };
    let dictionary = Dictionary::read(wordnet)?;
    let treebank = data::treebank(&reference.join("tagged/ewt-train.conllu.zst"))?;
    let sample = data::sample(&reference.join("tagged/sample.vrt.zst"), &dictionary)?;
    let mut sources = vec![
        Source { sentences: &treebank, passes: 16, weight: 10, is_standard: true },
        Source { sentences: &sample, passes: 2, weight: 1, is_standard: false },
    ];

    let in_treebank = Counts::of(&treebank);
    let mut counts = Counts::of(treebank.iter().chain(&sample));
    let first = train(&sources, lexicon::build(&counts, &in_treebank, &dictionary, 3));
    count_corpus(first, &reference.join("corpus"), &mut counts)?;
    let statements = statements::make(&sample, &counts, &dictionary);
    sources.push(Source { sentences: &statements, passes: 1, weight: 0, is_standard: true });
    let second = train(&sources, lexicon::build(&counts, &in_treebank, &dictionary, 5));
    fs::write(out.join("english.bin"), second.to_bytes())?;
    fs::write(out.join("lemmas-computed.txt"), dictionary.exceptions(&counts))
}
