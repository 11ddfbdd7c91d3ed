//! Hands an input's paragraphs or sentences to a tagger other than the built-in one.

use std::sync::Arc;

use serde::Serialize;

use super::batch::Decoder;
use super::{Sizes, writing};
use crate::Result;
use crate::read::{Blocks, Input, Layout, Notes, checked, paragraphs};

/// A paragraph of raw text, or a sentence that has its tokens already.
#[derive(Serialize)]
pub struct Piece {
    pub line: u64,
    pub opens_paragraph: bool,
    pub text: Option<String>,
    pub forms: Option<Vec<String>>,
}

pub struct Untagged {
    blocks: Blocks,
    pub notes: Notes,
}

impl Untagged {
    pub fn open(input: Input) -> Result<Self> {
        let blocks = Blocks::open(0, input, Sizes::default().block, Arc::default())?;
        Ok(Self { notes: Notes { format: blocks.origin.layout.to_string(), ..Notes::default() }, blocks })
    }

    /// The pieces of the next block.
    pub fn pieces(&mut self) -> Result<Option<Vec<Piece>>> {
        let Some(block) = self.blocks.next(Vec::new())? else { return Ok(None) };
        let (mut pieces, mut decoder) = (Vec::new(), Decoder::default());
        if matches!(block.origin.layout, Layout::Columns(_)) {
            let batch = decoder.decode(&block, &mut self.notes)?;
            pieces.extend(batch.sentences().map(|sentence| Piece {
                line: sentence.line,
                opens_paragraph: writing::opens_paragraph(&batch, sentence.tokens.start),
                text: None,
                forms: Some(sentence.tokens.map(|at| batch.token(at).form.to_owned()).collect()),
            }));
            return Ok(Some(pieces));
        }
        let mut line = block.first_line;
        for paragraph in paragraphs(&block.text) {
            let bytes = &block.text[paragraph.clone()];
            match checked(bytes) {
                Ok(text) => {
                    let words =
                        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
                    let text = Some(words.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty());
                    let line = line + bytes.iter().take_while(|&&byte| byte == block.origin.line_end).count() as u64;
                    pieces.extend(text.is_some().then_some(Piece { line, opens_paragraph: true, text, forms: None }));
                }
                Err(problem) => self.notes.bad_line(&block, paragraph.start, &problem)?,
            }
            line += block.origin.lines_in(bytes);
        }
        Ok(Some(pieces))
    }
}
