//! Takes one line of a vertical or CoNLL-U file apart.

use std::borrow::Cow;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::columns::{Columns, Sentences};
use super::{Tag, Tagset, TokenId, Word, checked};

pub(super) enum Line<'a> {
    /// Markup, a comment or a blank line.
    Mark(TokenId),
    Word(Fields<'a>),
    Bad(String),
}

pub(super) struct Fields<'a> {
    pub form: Cow<'a, str>,
    /// Empty if the line has none.
    pub lemma: Cow<'a, str>,
    pub given: &'a str,
    pub features: &'a str,
    /// `None` if the tag set lacks the given tag. A verb's may yet change with its lemma.
    pub tag: Option<Tag>,
    tagset: &'static Tagset,
    /// Nothing after the usual columns had a say in it.
    pub is_keyed: bool,
}

/// How many columns are looked at.
pub(super) const WIDEST: usize = 32;
/// Penn's names for brackets.
const BRACKETS: [(&str, &str); 6] =
    [("-LRB-", "("), ("-RRB-", ")"), ("-LSB-", "["), ("-RSB-", "]"), ("-LCB-", "{"), ("-RCB-", "}")];

/// Whether a token with this tag belongs to the sentence of a stop before it.
pub(super) fn is_closer(tag: Tag) -> bool {
    static CLOSERS: LazyLock<[Option<Tag>; 3]> = LazyLock::new(|| ["SENT", "''", ")"].map(Tag::named));
    CLOSERS.contains(&Some(tag))
}

/// Without the white space and byte order marks that files gather when they are edited and joined.
pub(super) fn trimmed(text: &str) -> &str {
    if let [b'!'..=b'~', .., b'!'..=b'~'] = text.as_bytes() {
        return text;
    }
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}'))
}

/// With each accent joined to its letter. Some programs write them apart, in characters that start with these bytes.
pub(super) fn composed(text: Cow<str>) -> Cow<str> {
    if memchr::memchr2(0xcc, 0xcd, text.as_bytes()).is_some() { text.nfc().collect() } else { text }
}

/// The edge that a line of markup stands for, if the line has the shape of markup.
pub(super) fn markup(line: &str) -> Option<TokenId> {
    let inside = line.strip_prefix('<')?.strip_suffix('>')?;
    inside.starts_with(|c: char| c.is_alphabetic() || "/?!\0".contains(c)).then(|| {
        let names = inside.split('<').filter_map(|tag| tag.trim_start_matches('/').split([' ', '\t', '/', '>']).next());
        let edge = |name: &str| {
            let among = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
            match name {
                _ if among(&["s", "sentence"]) => TokenId::SENTENCE,
                _ if among(&["p", "text", "doc", "head", "paragraph", "div", "item", "u"]) => TokenId::PARAGRAPH,
                _ => TokenId::NOTHING,
            }
        };
        names.map(edge).max_by_key(|id| id.index()).unwrap_or(TokenId::NOTHING)
    })
}

/// The columns of a line, and how many there are. Empty ones are dropped if the line has more than `width`.
pub(super) fn split(line: &str, separator: u8, width: usize) -> ([&str; WIDEST], usize) {
    let (mut fields, mut count) = ([""; WIDEST], 0);
    let tabs = line.bytes().filter(|&byte| byte == b'\t').count();
    let (separator, keep_empty) = if tabs > 0 { (b'\t', tabs < width) } else { (separator, separator == b'\t') };
    let mut start = 0;
    for end in memchr::memchr_iter(separator, line.as_bytes()).chain([line.len()]) {
        let field = trimmed(&line[std::mem::replace(&mut start, end + 1)..end]);
        if count < WIDEST && (keep_empty || !field.is_empty()) {
            (fields[count], count) = (field, count + 1);
        }
    }
    (fields, count)
}

pub(super) fn is_placeholder(lemma: &str) -> bool {
    matches!(lemma, "" | "_" | "<unknown>" | "<UNKNOWN>" | "@card@" | "@ord@" | "-PRON-" | "[number]" | "[url]")
}

/// A lemma without the part of speech that some corpora add to it: `tiger-n`.
pub(super) fn without_pos(lemma: &str) -> Option<&str> {
    lemma.strip_suffix(|c: char| c.is_ascii_lowercase())?.strip_suffix('-')
}

impl Columns {
    pub(super) fn parse<'a>(&self, line: &'a [u8]) -> Line<'a> {
        // Comments are a third of a CoNLL-U file, and may be in any encoding.
        if let Some(note) = line.strip_prefix(b"#").filter(|_| self.conllu).map(<[u8]>::trim_ascii_start) {
            let opens = note.starts_with(b"newpar") || note.starts_with(b"newdoc");
            return Line::Mark(if opens { TokenId::PARAGRAPH } else { TokenId::NOTHING });
        }
        // Columns after the last that is read must not matter, since a line that was met before is not looked at.
        let valid = || line.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let line = match checked(line) {
            Ok(line) => line,
            Err(_) if valid().matches(char::from(self.separator)).count() > self.order.last() => valid(),
            Err(problem) => return Line::Bad(problem),
        };
        let plain = trimmed(line);
        if plain.is_empty() {
            return Line::Mark(if self.sentences == Sentences::Markup { TokenId::NOTHING } else { TokenId::SENTENCE });
        }
        if self.conllu && plain.starts_with('#') {
            return self.parse(plain.as_bytes());
        }
        // Some corpora number each sentence, so that its markup is always new.
        if let Some(edge) = markup(plain).filter(|_| self.separator == b'\t' && !plain.contains('\t')) {
            return Line::Mark(edge);
        }
        let (fields, count) = split(line, self.separator, self.width);
        let field = |column: Option<usize>| column.and_then(|at| fields.get(at).copied()).unwrap_or_default();
        let (order, mut tagset) = (self.order, self.tagset);
        let (form, mut given, mut features) = (field(Some(order.form)), field(order.tag), field(order.features));
        if self.conllu {
            if !fields[0].bytes().all(|byte| byte.is_ascii_digit())
                && fields[0].starts_with(|c: char| c.is_ascii_digit())
            {
                return Line::Mark(TokenId::NOTHING);
            }
        } else if let Some(edge) = markup(plain).filter(|_| !tagset.knows(given)) {
            return Line::Mark(edge);
        } else if let Some(edge) = markup(form).filter(|&edge| edge != TokenId::NOTHING && given == "SYM") {
            // TreeTagger tags markup unless it is told not to.
            return Line::Mark(edge);
        } else if plain.starts_with("# ") && !plain.contains('\t') && !tagset.knows(given) {
            return Line::Mark(TokenId::NOTHING);
        }
        if count <= order.last() {
            let needed = order.last() + 1;
            return Line::Bad(format!("the line has {count} of the {needed} columns that a token needs; mend it"));
        }
        if form.is_empty() {
            return Line::Mark(TokenId::NOTHING);
        }
        let is_keyed = !(self.conllu && order.tag == Some(4) && matches!(given, "_" | ""));
        if !is_keyed {
            (tagset, given, features) = (Tagset::universal(), fields[3], fields[5]);
        }
        let lemma = field(order.lemma);
        let lemma = without_pos(lemma).filter(|_| self.lempos).unwrap_or(lemma);
        let (form, lemma) = (self.text(form), self.text(if is_placeholder(lemma) { "" } else { lemma }));
        let tag = match order.tag {
            Some(_) => tagset.map(given, Word { form: &form, lemma: &lemma, features }),
            // Until it is tagged, a token need only show where sentences end.
            None if form.chars().all(|c| ".!?".contains(c)) => Tag::named("SENT"),
            None if ["''", "”", "’", ")", "]"].contains(&&*form) => Tag::named(")"),
            None => Some(Tag::unknown()),
        };
        Line::Word(Fields { form, lemma, given, features, tag, tagset, is_keyed })
    }

    /// What a form or lemma stands for. A `&` that starts no entity of XML stands for itself.
    fn text<'a>(&self, written: &'a str) -> Cow<'a, str> {
        let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'&');
        if written.bytes().fold(!written.starts_with('-'), |plain, byte| plain & is_plain(byte)) {
            return written.into();
        }
        if let Some(&(_, bracket)) = BRACKETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) {
            return bracket.into();
        }
        let unescaped = (!self.conllu).then(|| quick_xml::escape::unescape(written).ok()).flatten();
        let text = composed(unescaped.unwrap_or(written.into()));
        // Later stages keep words apart with tabs and line breaks.
        if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text }
    }

    /// The form, lemma and tag of a token. The lemmatizer fills in a missing lemma, and chooses in `ax|axis`.
    pub(super) fn resolve<'a>(
        &self,
        word: &'a Fields,
        lemmatize: fn(&str, Tag) -> String,
    ) -> (&'a str, Cow<'a, str>, Tag) {
        let (form, tag) = (&*word.form, word.tag.unwrap_or_else(Tag::unknown));
        let is_choice = word.lemma.contains('|') && !form.contains('|');
        if self.order.tag.is_none() || !is_choice && !word.lemma.is_empty() {
            return (form, word.lemma.as_ref().into(), tag);
        }
        // Universal tags with no features do not say whether a word is inflected, so take it that it may be.
        let mapped = |lemma: &str| word.tagset.map(word.given, Word { form, lemma, features: word.features });
        let guessed = lemmatize(form, if is_choice { tag } else { mapped("?").unwrap_or(tag) });
        let mut choices = word.lemma.split('|').filter(|choice| !choice.is_empty());
        let first = choices.clone().next().filter(|_| !choices.any(|choice| choice == guessed));
        let lemma = first.map_or(guessed.into(), Cow::from);
        let tag = mapped(&lemma).unwrap_or(tag);
        (form, lemma, tag)
    }
}
