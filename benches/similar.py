"""How long `similar` takes, loaded and from a cold start: python benches/similar.py MODEL"""

import subprocess
import sys
import time
import warnings

import numpy as np

import strudel


def milliseconds(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


warnings.simplefilter("ignore", strudel.StrudelWarning)
model = strudel.load(sys.argv[1])
described = model.concepts.filter(model.concepts["properties"] >= 3).sort("frequency", "concept", descending=True)
print(f"{model}; the first query takes {milliseconds(model.similar, described['concept'][0]):.0f} ms")
for name, words in ("the 10,000 commonest concepts", described[:10_000]), ("all described concepts", described):
    times = [milliseconds(model.similar, word) for word in words["concept"].sample(min(100, len(words)), seed=0)]
    print(f"100 of {name}: median {np.median(times):.1f} ms, 95th percentile {np.percentile(times, 95):.1f} ms")
command = [sys.executable, "-m", "strudel", "similar", described["concept"][0], "-m", sys.argv[1]]
print(f"the command: {min(milliseconds(subprocess.check_output, command) for _ in range(3)):.0f} ms")
