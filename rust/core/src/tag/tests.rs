use super::*;

#[test]
fn a_paragraph_is_split_and_tagged() {
    let (text, mut tokens) = ("The tiger has stripes. Penguins don’t\nfly.", Vec::new());
    Tagger::new().paragraph(text, &mut tokens);
    let shown = tokens.iter().map(|token| {
        let form = &text[token.start as usize..token.end as usize];
        format!("{}/{:?}{}", lemma(form, token.tag), token.tag, if token.ends_sentence { "\n" } else { " " })
    });
    assert_eq!(
        shown.collect::<String>(),
        "the/DT tiger/NN have/VBZ stripe/NNS ./.\npenguin/NNS do/VBP not/RB fly/VB ./.\n"
    );
}
