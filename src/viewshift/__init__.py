"""Find out how a manipulation policy fails when its camera moves, and what fixes that.

`make("libero_goal/3")` returns any of LIBERO's 130 tasks as a Gymnasium environment.
"""

import lazy_loader

# The names in __init__.pyi load on first use, so that no job pays for those that it doesn't use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
