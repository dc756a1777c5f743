"""Every ballot generator, one a line. The library and specification files both read this list."""

# isort: skip_file
from pyrank.vote_model import VoteModel as VoteModel
from pyrank.study.generators import PlackettLuce as PlackettLuce
from pyrank.study.generators import Thurstone as Thurstone
from pyrank.study.generators import Careless as Careless
from pyrank.study.generators import Colluding as Colluding
from pyrank.study.electorates import ImpartialCulture as ImpartialCulture
from pyrank.study.electorates import ImpartialAnonymousCulture as ImpartialAnonymousCulture
from pyrank.study.electorates import Urn as Urn
from pyrank.study.electorates import Euclidean as Euclidean
from pyrank.study.electorates import SinglePeaked as SinglePeaked
from pyrank.study.electorates import Resampled as Resampled
from pyrank.study.score_panel import ScorePanel as ScorePanel
from pyrank.study.combinators import Mixture as Mixture
from pyrank.study.combinators import Truncated as Truncated
from pyrank.study.combinators import SparseAssignment as SparseAssignment
