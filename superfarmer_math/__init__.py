"""The board game Superfarmer, solved exactly.

Start with `solve(Rules())` for the best play, or `evaluate(strategy, Rules())` for your own.
"""

import lazy_loader as _lazy_loader

__version__ = "0.2.0"

# The public names are those of __init__.pyi. Each loads on first use, so that importing the
# package costs no numpy, scipy or numba.
__getattr__, _, __all__ = _lazy_loader.attach_stub(__name__, __file__)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
