//! Rewrites the XML edition of the British National Corpus as vertical text.

use std::io;

use quick_xml::events::{BytesStart, Event};

use super::columns::{Columns, Sentences};
use super::rewrite::{Limited, NOT_UTF8, Output, Refusal, Rewrite, within_limit};
use super::{Options, Order, Tagset};

#[derive(Default)]
pub(super) struct Bnc {
    buffer: Vec<u8>,
    /// Open elements, and how many there were outside the header, if it is open.
    depth: usize,
    header: Option<usize>,
    /// The token in hand. Its entities stay as they are, for the reader of columns.
    form: String,
    columns: Option<String>,
    /// The input's line ends that are not yet written.
    lines: usize,
}

/// How the result is laid out.
pub(super) fn columns(options: &Options) -> Columns {
    let tagged = |column| (!options.retag).then_some(column);
    Columns {
        conllu: false,
        order: Order { form: 0, tag: tagged(1), lemma: tagged(2), features: None },
        width: 3,
        separator: b'\t',
        lempos: false,
        tagset: options.tagset.or(Tagset::named("claws5")).expect("claws5 is a tag set"),
        sentences: Sentences::Markup,
        title: Some("BNC XML".into()),
    }
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.attributes().with_checks(false).map_while(Result::ok).find(|each| each.key.0 == name);
    found.map_or("_".into(), |found| one_line(&found.value))
}

fn one_line(text: &str) -> String {
    text.trim().replace(char::is_control, " ")
}

impl Bnc {
    fn take(&mut self, event: &Event, out: &mut Output) {
        match event {
            Event::Start(element) => {
                self.header = self.header.or((element.name().0 == "teiHeader").then_some(self.depth));
                self.depth += 1;
                if matches!(element.name().0, "w" | "c") && self.header.is_none() {
                    self.columns = Some(format!("\t{}\t{}\n", attribute(element, "c5"), attribute(element, "hw")));
                    self.form.clear();
                }
            }
            Event::End(element) => {
                self.depth = self.depth.saturating_sub(1);
                self.header.take_if(|outside| *outside == self.depth);
                match (element.name().0, self.columns.take_if(|_| matches!(element.name().0, "w" | "c"))) {
                    (_, Some(columns)) if !self.form.trim().is_empty() => out.push(&(one_line(&self.form) + &columns)),
                    ("s", _) => out.push("</s>\n"),
                    ("p" | "head" | "div" | "item" | "u" | "bncDoc", _) => out.push("</p>\n"),
                    _ => {}
                }
            }
            Event::Text(text) if self.columns.is_some() => self.form.push_str(text),
            Event::CData(text) if self.columns.is_some() => self.form.push_str(text),
            Event::GeneralRef(name) if self.columns.is_some() => self.form.extend(["&", name, ";"]),
            _ => {}
        }
    }

    fn write_lines(&mut self, out: &mut Output) {
        if self.lines > 0 {
            out.push("<");
            out.end_lines(std::mem::take(&mut self.lines));
            out.push(">\n");
        }
    }
}

impl Rewrite for Bnc {
    /// Reads up to the end of an element that is not within a token.
    fn step(&mut self, input: &mut Limited, out: &mut Output) -> io::Result<bool> {
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(input), std::mem::take(&mut self.buffer));
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
        loop {
            buffer.clear();
            let event = reader.read_event_into(&mut buffer);
            within_limit(reader.get_ref())?;
            let problem = match event {
                Ok(Event::Eof) if self.depth == 0 => return Ok(false),
                Ok(Event::Eof) => "the XML ends before its elements are closed; copy or download it again".into(),
                Ok(event) => {
                    self.take(&event, out);
                    let done = matches!(event, Event::End(_)) && self.columns.is_none();
                    self.lines += memchr::memchr_iter(b'\n', &buffer).count();
                    if self.columns.is_none() {
                        self.write_lines(out);
                    }
                    if done {
                        self.buffer = buffer;
                        return Ok(true);
                    }
                    continue;
                }
                Err(quick_xml::Error::Io(error)) => return Err(io::Error::new(error.kind(), error)),
                Err(quick_xml::Error::Encoding(_)) => NOT_UTF8.into(),
                Err(error) => format!("the XML is damaged ({error}); copy or download it again"),
            };
            return Err(Refusal(problem).into());
        }
    }

    fn flush(&mut self, out: &mut Output) {
        self.write_lines(out);
    }
}
