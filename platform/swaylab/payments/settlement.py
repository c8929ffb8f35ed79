"""How what someone has earned reaches them: through the service's own reward, or our files.

The lines always add up to the ledger, so nothing is paid twice and nothing is left out.
"""

from typing import NamedTuple

from swaylab.engine.pay import Ending
from swaylab.payments.models import Purpose
from swaylab.studies.recruitment import Recruitment


class Account(NamedTuple):
    """Where one participant, who has reached an ending, stands. Amounts are in cents."""

    recruitment: Recruitment
    ending: Ending
    reward: int
    """What the service pays by itself for a completion."""
    earned: int
    filed: int
    purposes: frozenset[str]
    """Of the files that they are in already."""

    @property
    def reward_due(self) -> bool:
        completes = self.recruitment.completes(self.ending)
        return self.recruitment.pays_reward and completes and not self.purposes

    @property
    def committed(self) -> int:
        """What they get whatever the ledger says."""
        return self.filed + (self.reward if self.reward_due else 0)

    @property
    def must_return(self) -> bool:
        """Prolific pays its whole reward for a submission that is left alone for 21 days."""
        if self.recruitment.service != "prolific" or Purpose.APPROVE in self.purposes:
            return False
        return not self.recruitment.completes(self.ending)


def lines_due(account: Account) -> dict[Purpose, int]:
    """The cents that go into a new file of each purpose."""
    lines = {}
    if account.reward_due:
        lines[Purpose.APPROVE] = account.reward
    elif account.must_return and not account.purposes:
        lines[Purpose.RETURN] = 0
    elif account.recruitment.service == "sona" and Purpose.CREDIT not in account.purposes:
        lines[Purpose.CREDIT] = 0
    if account.earned > account.committed:
        purpose = Purpose.PAY_RETURNED if account.must_return else Purpose.PAY
        lines[purpose] = account.earned - account.committed
    return lines
