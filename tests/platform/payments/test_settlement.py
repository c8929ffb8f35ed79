from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from swaylab.engine.pay import Ending
from swaylab.payments.settlement import Account, lines_due
from swaylab.studies.recruitment import Recruitment
from tests.support.paying import RECRUITERS

CENTS = st.integers(0, 900)


@given(
    st.sampled_from(list(RECRUITERS.values())),
    st.sampled_from(get_args(Ending)),
    CENTS,
    st.lists(CENTS, min_size=1, max_size=4),
)
def test_files_made_as_the_ledger_grows_add_up_to_it_and_name_a_reward_once(
    recruiter, ending, reward, entries
):
    account, made = Account(Recruitment(**recruiter), ending, reward, 0, 0, frozenset()), []
    for cents in entries:
        account = account._replace(earned=max(account.earned + cents, account.committed))
        due = lines_due(account)
        made += due
        filed = account.filed + sum(due.values())
        account = account._replace(filed=filed, purposes=frozenset(made))
        assert account.filed == account.earned
        assert not lines_due(account)
    is_rewarded = recruiter.get("service") in ("prolific", "connect")
    assert made.count("approve") == (is_rewarded and ending in ("finished", "broke_up"))
