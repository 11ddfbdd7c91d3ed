"""Which words `senses` splits: python benches/senses.py MODEL

The thresholds were set on the first two lists and chicken. The other two were fixed before that.
"""

import sys

import polars as pl

import strudel

LISTS = {
    "ambiguous, for tuning": """bass seal club bank plant palm mole organ bow nail turkey lamb spring cell bark trunk
        pitcher port ring boot salmon file pen key horn""",
    "unambiguous, for tuning": """tiger lion eagle potato cheese guitar chair truck airplane shirt knife rifle castle
        lake teacher pencil oak wolf tomato bottle anger hospital snow camera carpet zebra frog owl lemon cabbage soup
        trumpet bed canoe wagon scarf shovel pistol cottage desert ocean nurse candle blanket ladder kettle wasp
        pillow rain museum""",
    "ambiguous": "chicken bat crane tank pipe fan mouse orange",
    "unambiguous": """elephant giraffe sparrow butterfly carrot onion bread violin piano sofa bicycle helicopter sweater
        spoon sword cathedral volcano river dentist umbrella""",
}

model = strudel.load(sys.argv[1])
for title, words in LISTS.items():
    senses = model.senses(words.split(), 6).group_by("concept", "sense", "like", maintain_order=True).agg("property")
    split = senses.filter(pl.len().over("concept") > 1)
    print(f"\n{title}: {split['concept'].n_unique()} of {senses['concept'].n_unique()} split")
    for concept, sense, like, properties in split.rows():
        print(f"  {concept} {sense} (like {', '.join(like)}): {', '.join(properties)}")
