//! Tells whether the first lines of an input have one token each, and if so which columns and tag set they use.

use foldhash::HashMap;

use super::columns::{Columns, Sentences};
use super::fields::{WIDEST, is_placeholder, markup, split, trimmed, without_pos};
use super::{Format, Options, Order, Tagset, TokenId};

/// How many lines of tokens are looked at.
const SAMPLE: usize = 1000;

struct Sample<'a> {
    /// The lines that have the usual number of columns, and how many lines there are in all.
    rows: Vec<Vec<&'a str>>,
    lines: usize,
    width: usize,
    separator: u8,
    /// Blank lines between tokens.
    blanks: usize,
    /// Sentences are marked with `<s>`.
    marked: bool,
}

fn is_number(field: &str) -> bool {
    field.starts_with(|c: char| c.is_ascii_digit()) && field.bytes().all(|byte| b"0123456789.-".contains(&byte))
}

/// The number of a CoNLL-U range or empty node.
fn is_range(field: &str) -> bool {
    is_number(field) && field.contains(['-', '.'])
}

impl<'a> Sample<'a> {
    fn new(head: &'a str) -> Self {
        let (mut lines, mut blanks, mut marked, mut after_blank) = (Vec::new(), 0, false, false);
        for line in head.lines() {
            let plain = trimmed(line);
            match markup(plain).filter(|_| !(plain.starts_with("<s") && plain.ends_with("</s>"))) {
                Some(edge) => marked |= edge == TokenId::SENTENCE,
                None if plain.is_empty() => after_blank = !lines.is_empty(),
                None if plain.starts_with('#') && !plain.starts_with("#\t") => {}
                None if plain.split_once('\t').is_some_and(|(id, rest)| is_range(id) && rest.contains("_\t_")) => {}
                None if lines.len() == SAMPLE => break,
                None => {
                    blanks += usize::from(std::mem::take(&mut after_blank));
                    lines.push(line);
                }
            }
        }
        let tabbed = lines.iter().filter(|line| trimmed(line).contains('\t')).count();
        let separator = if 2 * tabbed > lines.len() { b'\t' } else { b' ' };
        let mut widths = [0; WIDEST + 1];
        lines.iter().for_each(|line| widths[split(line.trim_end(), separator, WIDEST).1] += 1);
        let width = (1..=WIDEST).rev().max_by_key(|&width| widths[width]).unwrap_or(1);
        let rows = lines.iter().map(|line| split(line, separator, width)).filter(|row| row.1 >= width);
        let rows = rows.map(|(fields, _)| fields[..width].to_vec()).collect();
        // Running text has lines of every length, and a table of the same.
        let regular = separator == b'\t' || 5 * widths[width] >= 3 * lines.len() && width <= 12;
        Self { rows: if regular { rows } else { Vec::new() }, lines: lines.len(), width, separator, blanks, marked }
    }

    fn column(&self, at: usize) -> impl Iterator<Item = &'a str> + Clone {
        self.rows.iter().filter_map(move |row| row.get(at).copied())
    }

    /// In what percentage of the rows a test holds.
    fn share(&self, test: impl Fn(&[&str]) -> bool) -> usize {
        100 * self.rows.iter().filter(|row| test(row)).count() / self.rows.len().max(1)
    }

    /// The first of these columns and tag sets that fits nearly every row, or else the best that fits most.
    fn tags(&self, columns: &[usize], options: &Options, conllu: bool) -> Option<(usize, &'static Tagset)> {
        let mut fits = Vec::new();
        for &at in columns {
            let mut counts = HashMap::<&str, usize>::default();
            // A CoNLL-U word with no XPOS falls back on its UPOS.
            self.column(at)
                .filter(|&tag| !(conllu && at == 4 && tag == "_"))
                .for_each(|tag| *counts.entry(tag).or_default() += 1);
            let total: usize = counts.values().sum();
            for (rank, set) in Tagset::all().enumerate() {
                if 2 * total > self.rows.len()
                    && options.tagset.map_or(set.shows_in(counts.keys().copied()), |named| named == set)
                {
                    let known: usize = counts.iter().filter(|(tag, _)| set.knows(tag)).map(|(_, count)| count).sum();
                    // A short input may have one odd tag, or a header.
                    let share = (100 * known / total).max(if known > 2 && known + 1 == total { 80 } else { 0 });
                    fits.push((std::cmp::Reverse(share.min(95)), rank, at, set));
                }
            }
        }
        let best = fits.into_iter().filter(|fit| fit.0.0 >= 75).min_by_key(|fit| (fit.0, fit.1));
        best.map(|(_, _, at, set)| (at, set))
    }

    /// The form and the lemma, among these columns.
    fn words(&self, columns: &[usize]) -> (usize, Option<usize>) {
        let Some((&first, others)) = columns.split_first() else { return (0, None) };
        let initial = |word: &str| word.chars().next().map(|c| c.to_ascii_lowercase());
        let akin = |at: usize| self.share(|row| is_placeholder(row[at]) || initial(row[at]) == initial(row[first]));
        let filled = |at: usize| self.share(|row| !is_placeholder(row[at])) > 0;
        let Some(&second) = others.iter().find(|&&at| akin(at) >= 50 && filled(at)) else { return (first, None) };
        // A form is its lemma with a capital or an ending.
        let inflects = |form: &str, lemma: &str| {
            let ending = form.to_lowercase().strip_prefix(lemma).map(str::len);
            form != lemma && without_pos(form).is_none() && !is_placeholder(form) && (ending.is_some() || lemma == "be")
        };
        let votes = |form: usize, lemma: usize| self.rows.iter().filter(|row| inflects(row[form], row[lemma])).count();
        if votes(second, first) > 2 * votes(first, second) { (second, Some(first)) } else { (first, Some(second)) }
    }

    /// Whether the rows look like tokens with tags, of whatever set.
    fn is_token_table(&self) -> bool {
        let short = self.share(|row| row.iter().all(|field| field.matches(' ').count() < 2)) >= 90;
        let is_tags = |at: usize| {
            let mut distinct: Vec<_> = self.column(at).collect();
            distinct.sort_unstable();
            distinct.dedup();
            let shouts = self.share(|row| row[at].len() < 8 && !row[at].contains(char::is_lowercase)) >= 80;
            self.share(|row| is_number(row[at])) < 50
                && distinct.len() > 2
                && (shouts || 3 * distinct.len() < self.rows.len())
        };
        let enough = self.separator == b'\t'
            || self.width <= 4 && self.rows.len() >= 10 && 10 * self.rows.len() > 9 * self.lines;
        let has_lemmas = || self.width > 2 && self.words(&Vec::from_iter(0..self.width)).1.is_some();
        short && enough && self.rows.len() >= 3 && ((1..self.width).any(is_tags) || has_lemmas())
    }
}

/// The columns of an input that has one token a line. An error means that it has, but cannot be read as it stands.
pub(super) fn columns(head: &str, options: &Options) -> Result<Option<Columns>, String> {
    let sample = Sample::new(head);
    let (width, told) = (sample.width, options.format.is_some() || options.columns.is_some());
    let conllu = match options.format {
        Some(format) => format == Format::Conllu,
        None => width == 10 && sample.share(|row| is_number(row[0]) && (row[6] == "_" || is_number(row[6]))) >= 80,
    };
    let worded = |at: &usize| sample.share(|row| is_number(row[*at])) < 90 || sample.rows.len() < 2;
    let all: Vec<_> = (0..width).filter(worded).collect();
    let candidates = match options.columns {
        Some(order) => Vec::from_iter(order.tag),
        None if conllu => vec![4, 3],
        // Punctuation is its own tag, so the first column is tried last.
        None if all.len() > 1 => [&all[1..], &all[..1]].concat(),
        None => Vec::new(),
    };
    let tags = sample.tags(&candidates, options, conllu);
    let untagged = conllu && width >= 5 && sample.share(|row| row[3] == "_" && row[4] == "_") == 100
        || options.columns.map_or(width == 1, |order| order.tag.is_none());
    let is_columns = match tags {
        _ if told || conllu => true,
        // "GO TO BED" has a tag in its second column too.
        Some((at, _)) => {
            sample.separator == b'\t' || sample.marked || sample.column(at).any(|tag| tag.starts_with(['N', 'V']))
        }
        None if width == 1 => {
            let stops = sample.share(|row| [".", ",", "!", "?"].contains(&row[0]));
            10 * sample.rows.len() > 9 * sample.lines && (sample.marked || stops > 1 && sample.rows.len() > 3)
        }
        None => sample.is_token_table(),
    };
    if !is_columns {
        return Ok(None);
    }
    let usual =
        Order { form: usize::from(conllu), tag: Some(if conllu { 4 } else { 1 }), lemma: Some(2), features: None };
    let (mut order, tagset) = match tags {
        _ if sample.lines == 0 => (usual, options.tagset.unwrap_or(Tagset::penn())),
        None if !untagged && !options.retag => return Err(unknown_tags(&sample, &candidates, options)),
        _ => {
            let tag = tags.map(|(at, _)| at);
            let others = all.iter().copied().filter(|&at| Some(at) != tag && (!conllu || at == 1 || at == 2));
            let (form, lemma) = if conllu && width < 3 { (1, None) } else { sample.words(&others.collect::<Vec<_>>()) };
            let (form, lemma) = if conllu && (form, lemma) != (2, Some(1)) { (1, Some(2)) } else { (form, lemma) };
            let tagset = tags.map_or(Tagset::penn(), |(_, set)| set);
            let has_features = |&at: &usize| conllu && at == 5 || sample.share(|row| row[at].contains("Number=")) > 0;
            let features = (0..width).filter(|_| tagset == Tagset::universal()).find(has_features);
            (Order { form, tag, lemma, features }, tagset)
        }
    };
    order = options.columns.unwrap_or(order);
    if options.retag || order.tag.is_none() {
        order = Order { form: order.form, ..Order::default() };
    }
    let stops = sample.column(order.form).filter(|form| [".", "!", "?"].contains(form)).count();
    let sentences = match () {
        _ if conllu => Sentences::BlankLines,
        _ if sample.marked => Sentences::Markup,
        _ if sample.blanks > 0 && 2 * sample.blanks >= stops => Sentences::BlankLines,
        _ => Sentences::Punctuation,
    };
    let with_pos = |at: usize| sample.share(|row| row.get(at).is_some_and(|lemma| without_pos(lemma).is_some()));
    let lempos = order.lemma.is_some_and(|at| with_pos(at) >= 80);
    let (width, separator) =
        if sample.rows.is_empty() { (if conllu { 10 } else { 3 }, b'\t') } else { (width, sample.separator) };
    Ok(Some(Columns {
        conllu,
        order,
        width,
        separator,
        lempos,
        tagset,
        sentences,
        title: options.written_from.clone(),
    }))
}

fn unknown_tags(sample: &Sample, candidates: &[usize], options: &Options) -> String {
    let sets: Vec<_> = Tagset::all().filter(|&set| options.tagset.is_none_or(|named| named == set)).collect();
    let names = sets.iter().map(|set| set.name.as_str()).collect::<Vec<_>>().join(", ");
    let Some(&at) = candidates.first().filter(|&&at| at < sample.width && !sample.rows.is_empty()) else {
        return "the lines do not have the columns of tagged text; check --input-format and --columns".into();
    };
    let mut found = Vec::new();
    for value in sample.column(at).filter(|value| value.len() < 30 && !sets[0].knows(value)) {
        found.extend((found.len() < 4 && !found.contains(&value)).then_some(value));
    }
    format!(
        "has a token a line, but column {} holds {}, which are not tags of a known set ({names}); check --columns \
         and --tagset, or pass --tagger builtin to tag the tokens anew",
        at + 1,
        found.join(" ")
    )
}

/// Whether a line of supposed raw text is a token with its tag, or starts with words such as `tiger/NN`.
pub(super) fn looks_tagged(line: &str) -> bool {
    let is_tag = |tag: &str| (2..8).contains(&tag.len()) && Tagset::all().skip(2).any(|set| set.knows(tag));
    let words = line.split_ascii_whitespace();
    let attached = |word: &str| word.split(['/', '_', '|']).skip(1).any(|tag| is_tag(&tag.to_ascii_uppercase()));
    let first = || words.clone().take(6);
    let inline = first().all(|word| word.contains(['/', '_', '|'])) && first().count() > 2 && first().any(attached);
    inline || line.len() < 200 && (line.contains('\t') || words.clone().count() < 4) && first().skip(1).any(is_tag)
}
