//! Which dots belong to a word. One that ends a sentence is always a token of its own, even after an abbreviation.

/// Whether the dot after `word` marks an abbreviation and does not end a sentence, given the text that follows.
pub fn keeps_dot(word: &str, next: &str) -> bool {
    let mut buffer = [0; 8];
    let Some(small) = lower_case(word, &mut buffer).filter(|_| !next.is_empty()) else { return false };
    let is_title = word.starts_with(char::is_uppercase);
    let last_part = word.rsplit(['.', '-']).next().unwrap_or(word);
    match small {
        // These always have more to come.
        "mr" | "mrs" | "messrs" | "mme" | "mlle" | "prof" | "e.g" | "i.e" | "cf" | "viz" | "vs" | "v"
            if word != "V" =>
        {
            true
        }
        // These are abbreviations only before a number.
        "no" | "nos" | "fig" | "figs" | "art" | "chap" | "sec" | "op" | "pl" | "mar" | "tel" | "ext" | "est"
        | "pop" => next.starts_with(|c: char| c.is_ascii_digit() || c == '$'),
        // Inches, a numeral or an initial, or else ordinary words.
        "in" | "i" => next.starts_with(char::is_lowercase) && !starts_sentence(next) || word == "I" && is_initial(next),
        // These are abbreviations only with a capital.
        "gen" | "col" | "rep" | "sen" | "rev" | "hon" | "gov" | "pres" | "fr" | "wed" | "sat" | "mass" | "ill"
        | "wm" => is_title && !starts_sentence(next) && (word.ends_with(char::is_lowercase) || small.len() < 3),
        // These may stand before a name.
        "dr" | "ms" | "st" | "mt" | "ft" | "capt" | "lt" | "lieut" | "sgt" | "maj" | "adm" | "jr" | "sr" | "esq"
        | "inc" | "ltd" | "co" | "corp" | "bros" | "dept" | "univ" | "ave" | "blvd" | "rd" | "jan" | "feb" | "apr"
        | "jun" | "jul" | "aug" | "sep" | "sept" | "oct" | "nov" | "dec" | "mon" | "tue" | "tues" | "thu" | "thur"
        | "thurs" | "fri" | "calif" | "fla" | "vol" | "vols" | "pp" | "ch" | "ed" | "eds" | "ca" | "approx" | "esp"
        | "incl" | "sp" | "spp" | "subsp" | "var" | "lat" | "fl" => !starts_sentence(next),
        // These may not.
        "etc" | "al" | "lb" | "lbs" | "oz" | "sq" | "pt" | "qt" | "yd" | "yds" | "hr" | "hrs" | "min" | "mm" | "cm"
        | "km" | "deg" | "doz" | "tsp" | "tbsp" | "cwt" | "ibid" | "a.m" | "p.m" => {
            !next.starts_with(char::is_uppercase) && !starts_sentence(next)
        }
        _ => {
            let is_letter = last_part.chars().count() == 1 && last_part.starts_with(char::is_alphabetic);
            is_letter && !starts_sentence(next)
        }
    }
}

fn is_initial(text: &str) -> bool {
    matches!(text.as_bytes(), [b'A'..=b'Z', b'.', ..])
}

/// Whether the text starts with a word that often opens a sentence and is no name.
fn starts_sentence(text: &str) -> bool {
    let text = text.strip_prefix(['"', '“', '(']).unwrap_or(text);
    let mut buffer = [0; 8];
    let len = text.bytes().take(9).take_while(u8::is_ascii_alphabetic).count();
    let Some(word) = lower_case(&text[..len], &mut buffer).filter(|_| !is_initial(text)) else { return false };
    match word {
        "he" | "she" | "it" | "we" | "they" | "i" | "you" | "there" => true,
        "the" | "a" | "an" | "this" | "that" | "these" | "those" | "his" | "her" | "its" | "their" | "our" | "my"
        | "in" | "on" | "at" | "by" | "for" | "from" | "with" | "as" | "after" | "before" | "during" | "since"
        | "to" | "but" | "and" | "if" | "when" | "while" | "although" | "because" | "however" | "thus" | "then"
        | "so" | "some" | "many" | "most" | "all" | "each" | "both" | "other" | "another" | "such" | "one" | "what"
        | "how" | "why" | "please" | "also" | "today" => text.starts_with(char::is_uppercase),
        _ => false,
    }
}

fn lower_case<'a>(word: &str, buffer: &'a mut [u8; 8]) -> Option<&'a str> {
    let small = buffer.get_mut(..word.len())?;
    small.copy_from_slice(word.as_bytes());
    small.make_ascii_lowercase();
    str::from_utf8(small).ok()
}
