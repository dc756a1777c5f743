from __future__ import annotations
from . import ballots
from . import diagnostics
from . import loss
from . import mallows
from . import ordering
from . import rules
from . import study
from . import tournament
from . import utility
__all__: list[str] = ['ballots', 'diagnostics', 'loss', 'mallows', 'ordering', 'rules', 'study', 'tournament', 'utility']
