from tests.support import crowd
from tests.support.site import Site


def test_no_page_makes_more_queries_for_more_people_rooms_or_studies(tmp_path):
    with Site(tmp_path) as site:
        assert crowd.fill(site, 20) == crowd.fill(site, 1400)
