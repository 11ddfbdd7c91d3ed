"""Tables, exports, plots and pages."""

import lazy_loader

# For `strudel.plots`.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["plots"])
