"""What a model that learns tables must provide."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from greyfast.panel import Codes, Floats, Ints
from greyfast.pipeline.description import Described
from greyfast.record import Record, Tree


class Examples(NamedTuple):
    """Tables laid end to end."""

    inputs: Floats
    targets: Floats
    offsets: Ints  # each table's first row, and the end
    rounding: Floats  # for each table and column, the most that a constant column can vary

    @property
    def tables(self) -> int:
        return self.offsets.size - 1


class Trained(ABC):
    """A regressor fitted to each of many tables."""

    @property
    @abstractmethod
    def status(self) -> Codes: ...

    @property
    @abstractmethod
    def sizes(self) -> tuple[int, int, int]:
        """The number of tables, of inputs and of outputs."""

    @abstractmethod
    def learnt(self) -> Tree:
        """What a saved fit holds, for `Regressor._restore`."""

    @abstractmethod
    def apply(self, inputs: Floats, offsets: Ints) -> Floats:
        """The outputs for each row of `inputs`, whose rows `offsets` deal out to the tables."""


class Regressor(Described, ABC):
    """A model that learns a table's targets from its inputs."""

    _fewest_rows = 2

    @abstractmethod
    def _train(self, examples: Examples) -> Trained: ...

    @abstractmethod
    def _restore(self, learnt: Record) -> Trained:
        """What stated `learnt`, without training. It must check what it reads."""
