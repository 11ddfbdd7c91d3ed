//! Where sentences end.

use super::tokenize::{plain_word, skip_space, token_end};

/// Puts in `spans` the tokens of the sentence that starts at or after `at`, `limit` at most, and returns its end.
pub fn sentence(text: &str, mut at: usize, limit: usize, spans: &mut Vec<(usize, usize)>) -> usize {
    spans.clear();
    // The last stop, while only closing quotes and brackets have followed it.
    let mut stop = None;
    while spans.len() < limit {
        if stop.is_none()
            && let Some((end, next)) = plain_word(text.as_bytes(), at)
        {
            spans.push((at, end));
            at = next;
            continue;
        }
        let start = skip_space(text, at);
        if start == text.len() {
            return start;
        }
        let end = token_end(text, start);
        let token = &text[start..end];
        let closes = token.starts_with([')', ']', '”', '»']) || start == at && token.starts_with(['"', '\'', '’', '_']);
        if token.starts_with(['.', '!', '?', '…']) && !token.ends_with(|c: char| c.is_ascii_digit()) {
            // A stop after a lone number, as in "1. Boil the water", only marks a list item.
            let is_item = matches!(spans[..], [(from, to)] if text[from..to].bytes().all(|b| b.is_ascii_digit()));
            stop = (!spans.is_empty() && !is_item).then_some((token, end));
        } else if !closes
            && let Some((stop, stop_end)) = stop.take()
            && ends_sentence(stop, stop_end < at, start > at, &text[start..])
        {
            return at;
        }
        spans.push((start, end));
        at = end;
    }
    at
}

/// Whether `next` starts a sentence after this stop, which a quote or bracket may have `closed`.
fn ends_sentence(stop: &str, closed: bool, spaced: bool, next: &str) -> bool {
    let Some(first) = next.chars().next() else { return true };
    let is_ellipsis = stop.starts_with("..") || stop.starts_with('…');
    match first {
        ',' | ';' | '%' => false,
        ':' => spaced && next.starts_with(":)"),
        _ if first.is_uppercase() => spaced || !is_ellipsis,
        // Abbreviations have kept their dots, so text with no capitals is split too; "Stop!" she said is not.
        _ if first.is_lowercase() => spaced && !closed && !is_ellipsis,
        _ => spaced && !is_ellipsis,
    }
}
