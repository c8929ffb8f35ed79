from unittest.mock import patch

import pytest

from swaylab_analysis import resampling


@pytest.fixture(autouse=True, scope="module")
def fewer_resamples():
    with patch.object(resampling, "RESAMPLES", 300):
        yield
