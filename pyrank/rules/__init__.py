"""Aggregation rules: each takes a `Profile` and returns a `Ranking`.

Every rule weights a ballot by its count and reports ties as ties. Under `unranked="last"`, the
items that a ballot omits tie for its last rank. Under `unranked="unseen"`, they are excluded from
that ballot's comparisons. An item that is on no ballot is ranked in the middle, with a note.
"""

from pyrank.rules.custom import Rule as Rule
from pyrank.rules.custom import RuleLike as RuleLike
from pyrank.rules.custom import apply as apply
from pyrank.rules.optimization import Optimum as Optimum
from pyrank.rules.registry import *  # noqa: F403
from pyrank.rules.selection import RULES as RULES
from pyrank.rules.selection import SCORE_RULES as SCORE_RULES
from pyrank.rules.selection import SHORT_NAMES as SHORT_NAMES
from pyrank.rules.selection import select as select
from pyrank.rules.single_winner import ScoringRule as ScoringRule
