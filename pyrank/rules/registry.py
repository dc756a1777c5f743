"""The registered rules, one import each, for the library, the command and studies.

`pyrank.compare` lists them in this order.
"""

# isort: skip_file
from pyrank.rules.optimization import kemeny as kemeny
from pyrank.rules.positional import borda as borda
from pyrank.rules.optimization import maximum_likelihood as maximum_likelihood
from pyrank.rules.skating import isu94 as isu94
from pyrank.rules.skating import isu98 as isu98
from pyrank.rules.condorcet import copeland as copeland
from pyrank.rules.condorcet import schulze as schulze
from pyrank.rules.condorcet import ranked_pairs as ranked_pairs
from pyrank.rules.positional import median_rank as median_rank
from pyrank.rules.positional import reciprocal_rank_fusion as reciprocal_rank_fusion
from pyrank.rules.scores import mean_score as mean_score
from pyrank.rules.scores import z_score as z_score
from pyrank.rules.single_winner import plurality as plurality
from pyrank.rules.single_winner import plurality_with_runoff as plurality_with_runoff
from pyrank.rules.single_winner import instant_runoff as instant_runoff
from pyrank.rules.single_winner import minimax as minimax
from pyrank.rules.single_winner import black as black
from pyrank.rules.single_winner import baldwin as baldwin
from pyrank.rules.single_winner import nanson as nanson
