//! The built-in English tokenizer, sentence splitter, tagger and lemmatizer.
