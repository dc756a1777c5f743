"""The registered loss functions, one import each, for the library, the command and studies."""

# isort: skip_file
from pyrank.decision.losses.overtaking import Overtaking as Overtaking
from pyrank.decision.losses.top_k import Top as Top
from pyrank.decision.losses.all_or_nothing import AllOrNothing as AllOrNothing
