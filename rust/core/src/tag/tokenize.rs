//! Where tokens end. Conventions are the Penn Treebank's, except that hyphenated words stay whole.

use super::abbreviations::keeps_dot;

/// If a comma, or a run of ASCII letters that is surely a whole token, starts at `at`: its end, and where to go on.
/// Most tokens are such, and this finds them with no branch on each letter.
#[inline(always)]
pub fn plain_token(text: &[u8], at: usize) -> Option<(usize, usize)> {
    const ONES: u128 = u128::MAX / 255;
    const ENDS: u64 = 1 << b' ' | 1 << b'\n' | 1 << b',' | 1 << b';' | 1 << b':' | 1 << b')' | 1 << b'"';
    let bytes = text.get(at..)?.first_chunk::<19>()?;
    let chunk = u128::from_le_bytes(*bytes.first_chunk()?);
    let small = (chunk | (ONES * 0x20)) & (ONES * 0x7f);
    let letters = (small + ONES * (0x80 - b'a' as u128)) & !(small + ONES * (0x7f - b'z' as u128)) & !chunk;
    let len = (!letters & (ONES * 0x80)).trailing_zeros() as usize / 8 + usize::from(bytes[0] == b',');
    let next = bytes[len];
    let is_whole = (len > 0) & (next < 64) & (ENDS >> (next % 64) & 1 == 1) & (bytes[len + 1] != b'/');
    let is_cannot = small as u64 & 0xffff_ffff_ffff == u64::from_le_bytes(*b"cannot\0\0");
    (is_whole & !is_cannot).then_some((at + len, at + len + usize::from(next <= b' ')))
}

/// The first offset from `at` on that is not white space or an invisible character.
#[inline(always)]
pub fn skip_space(text: &str, at: usize) -> usize {
    let at = at + usize::from(text.as_bytes().get(at) == Some(&b' '));
    if text.as_bytes().get(at).is_some_and(u8::is_ascii_graphic) { at } else { at + run(&text[at..], is_space) }
}

/// The end of the token that starts at `start`.
pub fn token_end(text: &str, start: usize) -> usize {
    let rest = &text[start..];
    let first = rest.chars().next().expect("a token has a character");
    start
        + match first {
            ',' | '(' | ')' | '"' => 1,
            _ if first.is_alphanumeric() => address(rest).unwrap_or_else(|| word(rest)),
            _ => sign(text[..start].chars().next_back(), first, rest),
        }
}

fn is_space(c: char) -> bool {
    c <= ' ' || !c.is_ascii_graphic() && (c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}'))
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’')
}

/// Letters and digits, with combining accents and soft hyphens.
#[inline(always)]
fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}' | '\u{ad}')
}

/// The length of the wanted characters at the start of the text.
fn run(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    let ascii = text.bytes().position(|byte| !byte.is_ascii() || !wanted(char::from(byte))).unwrap_or(text.len());
    match text.as_bytes().get(ascii) {
        Some(0x80..) => text.len() - text[ascii..].trim_start_matches(wanted).len(),
        _ => ascii,
    }
}

fn starts_with_ignoring_case(text: &str, prefix: &str) -> bool {
    text.as_bytes().get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// The length of a web address at the start of `rest`.
fn address(rest: &str) -> Option<usize> {
    ["http://", "https://", "ftp://", "www."].iter().any(|scheme| starts_with_ignoring_case(rest, scheme)).then(|| {
        let len = run(rest, |c| c.is_ascii_graphic() && !matches!(c, '"' | '<' | '>'));
        rest[..len].trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']).len()
    })
}

/// The length of *'s*, *'re*, *n't* or the like at the start of `rest`.
fn clitic(rest: &str) -> Option<usize> {
    let negative = rest.strip_prefix(['n', 'N']);
    let tail = negative.unwrap_or(rest).strip_prefix(is_apostrophe)?;
    let endings: &[&str] = if negative.is_some() { &["t"] } else { &["s", "re", "ve", "ll", "d", "m"] };
    let ending = endings.iter().find(|ending| starts_with_ignoring_case(tail, ending))?;
    let after = &tail[ending.len()..];
    // The bird's-eye view is one word.
    (!after.strip_prefix('-').unwrap_or(after).starts_with(is_word)).then_some(rest.len() - after.len())
}

/// The length of the word or number at the start of `rest`.
fn word(rest: &str) -> usize {
    let (mut part, mut end) = (0, run(rest, is_word));
    if end == 1
        && let Some(len) = clitic(rest)
    {
        return len;
    }
    if rest[..end].eq_ignore_ascii_case("cannot") {
        return "can".len();
    }
    loop {
        let mut after = rest[end..].chars();
        let Some(joiner) = after.next().filter(|&c| c != ' ') else { return end };
        let next_part = &after.as_str()[..run(after.as_str(), is_word)];
        let (Some(left), Some(right)) = (rest[..end].chars().next_back(), next_part.chars().next()) else { break };
        let digits = left.is_ascii_digit() && right.is_ascii_digit();
        let joins = match joiner {
            '-' | '\u{2010}' | '\u{2011}' | '@' | '_' => true,
            ',' => digits && next_part.len() == 3,
            ':' | '/' => digits,
            '&' => left.is_uppercase() && right.is_uppercase(),
            // As in U.S, Ph.D, 3.5 and example.com, but not where a space is missing after a sentence.
            '.' => !right.is_uppercase() || end - part <= 2 && next_part.len() == 1,
            _ if is_apostrophe(joiner) => {
                if matches!(left, 'n' | 'N') && clitic(&rest[end - 1..]).is_some() {
                    return end - 1;
                }
                clitic(&rest[end..]).is_none()
            }
            _ => false,
        };
        if !joins {
            break;
        }
        part = end + joiner.len_utf8();
        end = part + next_part.len();
    }
    let dotted = rest[end..].strip_prefix('.').filter(|after| !after.starts_with('.'));
    end + usize::from(dotted.is_some_and(|after| keeps_dot(&rest[..end], &after[skip_space(after, 0)..])))
}

/// The length of the punctuation mark or symbol at the start of `rest`.
fn sign(before: Option<char>, first: char, rest: &str) -> usize {
    let spaced = before.is_none_or(is_space);
    let after = &rest[first.len_utf8()..];
    match first {
        '.' if spaced && after.starts_with(|c: char| c.is_ascii_digit()) => 1 + run(after, |c| c.is_ascii_digit()),
        '.' | '!' | '?' => run(rest, |c| matches!(c, '.' | '!' | '?')),
        '\'' | '’' if !after.starts_with(first) => clitic(rest).unwrap_or(first.len_utf8()),
        '\'' | '`' if after.starts_with(first) => 2,
        '-' | '—' | '*' | '=' | '_' | '~' | '+' | '#' | '<' | '>' | '$' | '/' => run(rest, |c| c == first),
        ':' | ';' if spaced => {
            let mouth = after.strip_prefix('-').unwrap_or(after).strip_prefix([')', '(', 'D', 'P']);
            mouth.filter(|after| !after.starts_with(is_word)).map_or(1, |after| rest.len() - after.len())
        }
        _ => first.len_utf8(),
    }
}
