"""Strudel reads a corpus and tells what things are like.

`__init__.pyi` lists what it offers. Each name is imported when it is first used, so that a command loads only its own.
"""

import lazy_loader

from strudel import forking  # noqa: F401  It must see which process imported Strudel.

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
