"""The wording of each kind of reasoning."""

from fuzzyweb.engine.model.reasoning.additive import Sum, Vote
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.reasoning.base import Reasoning
from fuzzyweb.engine.model.reasoning.mamdani import Mamdani
from fuzzyweb.engine.model.reasoning.product import Product
from fuzzyweb.engine.model.reasoning.winner import Poll, SingleWinner
from fuzzyweb.engine.model.wording import competing, sums, votes
from fuzzyweb.engine.model.wording.base import Wording

WORDINGS: dict[type[Reasoning], type[Wording]] = {
    Sum: sums.SumWording,
    Product: sums.ProductWording,
    Vote: votes.VoteWording,
    Average: competing.AverageWording,
    SingleWinner: competing.WinnerWording,
    Poll: competing.PollWording,
    Mamdani: competing.MamdaniWording,
}
