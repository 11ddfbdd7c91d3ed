#!/usr/bin/env bash
# Makes the model that ships with Strudel:  training/bundle.sh CORPUS_FOLDER FULL_MODEL
# FULL_MODEL is built from the corpus if it does not exist yet.
set -euo pipefail
bundled=$(dirname "$0")/../python/strudel/data/english.strudel
[ -e "$2" ] || strudel build "$1" -o "$2" --examples 0
strudel slim -m "$2" -o "$bundled" --most 30000 --top 22 --level 19 --about \
  "Counts from English Wikipedia (CC BY-SA), Project Gutenberg books and the Open American National Corpus."
strudel adjectives "$1" --save "$bundled" > /dev/null
