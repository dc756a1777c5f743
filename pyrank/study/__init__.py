"""Simulation studies: which rule should a panel commit to, and how many judges does it need?"""

from pyrank.study.generators import Model as Model
from pyrank.study.interruption import WorkerError as WorkerError
from pyrank.study.registry import *  # noqa: F403
from pyrank.study.results import Results as Results
from pyrank.study.study import Study as Study
from pyrank.study.toml_reader import MODELS as MODELS
from pyrank.study.toml_reader import read_study as read_study
