"""Whatever a release offered its users is still there. Additions are free."""

import pytest

from tests.upgrades.releases import ROOT, install, probe
from tests.upgrades.surface import PARTS, broken_promises


@pytest.fixture(scope="module")
def today(new_office, tmp_path_factory):
    with new_office():
        return probe(install(ROOT, tmp_path_factory.mktemp("today")))[1]


@pytest.mark.parametrize("part", PARTS)
def test_the_public_surface_only_grows(release, today, part):
    assert release.surface[part]["offers"]
    assert broken_promises(release.surface[part], today[part]) == []
