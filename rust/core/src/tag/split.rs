//! Where sentences end.

use super::tokenize::{plain_token, skip_space, token_end};

/// Puts in `spans` the tokens of the sentence that starts at or after `at`, `limit` at most, and returns its end.
pub fn sentence(text: &str, mut at: usize, limit: usize, spans: &mut Vec<(usize, usize)>) -> usize {
    spans.clear();
    while spans.len() < limit {
        if let Some((end, next)) = plain_token(text.as_bytes(), at) {
            spans.push((at, end));
            at = next;
            continue;
        }
        let start = skip_space(text, at);
        if start == text.len() {
            break;
        }
        let end = token_end(text, start);
        let token = &text[start..end];
        let may_end = is_stop(token) && !is_item(text, spans);
        spans.push((start, end));
        at = skip_space(text, end);
        if may_end {
            // Closing quotes and brackets after the stop still belong to the sentence.
            let mut last = end;
            while spans.len() < limit && closes(&text[at..], at > last) {
                last = token_end(text, at);
                spans.push((at, last));
                at = skip_space(text, last);
            }
            if ends_sentence(token, last > end, at > last, &text[at..]) {
                break;
            }
        }
    }
    at
}

fn is_stop(token: &str) -> bool {
    token.starts_with(['.', '!', '?', '…']) && !token.ends_with(|c: char| c.is_ascii_digit())
}

/// Whether a stop after these tokens only marks an item of a list, as in "1. Boil the water".
fn is_item(text: &str, before: &[(usize, usize)]) -> bool {
    match *before {
        [] => true,
        [(start, end)] => text[start..end].bytes().all(|byte| byte.is_ascii_digit()),
        _ => false,
    }
}

fn closes(next: &str, spaced: bool) -> bool {
    next.starts_with([')', ']', '”', '»']) || !spaced && next.starts_with(['"', '\'', '’', '_'])
}

/// Whether `next` starts a sentence after this stop, which a quote or bracket may have `closed`.
fn ends_sentence(stop: &str, closed: bool, spaced: bool, next: &str) -> bool {
    let Some(first) = next.chars().next() else { return true };
    let is_ellipsis = stop.starts_with("..") || stop.starts_with('…');
    match first {
        ',' | ';' | ':' | '.' | '!' | '?' => false,
        // With no space, it may be a name such as REPORT.DOC.
        _ if first.is_uppercase() => {
            spaced || !is_ellipsis && !next[first.len_utf8()..].starts_with(char::is_uppercase)
        }
        // Abbreviations have kept their dots, so text with no capitals is split too; "Stop!" she said is not.
        _ if first.is_lowercase() => spaced && !closed && !is_ellipsis,
        _ => spaced && !is_ellipsis,
    }
}
