import shutil

import pytest

from tests.upgrades.releases import RELEASES, Release, check_out, install, probe

pytest.register_assert_rewrite("tests.upgrades.stored", "tests.upgrades.offered")


@pytest.fixture(scope="session", params=RELEASES)
def release(request, new_office, tmp_path_factory):
    """A home that a released version has filled. Today's code must open only clones of it."""
    commit, folder = RELEASES[request.param], tmp_path_factory.mktemp("release")
    site = install(check_out(commit, folder / "source"), folder / "site")
    with new_office("template0", name := f"released_{commit}") as office:
        version, surface = probe(site, "--fill")
    assert version == request.param
    return Release(office.home, name, surface)


@pytest.fixture
def old_office(release, new_office):
    """A clone of that home. The first command upgrades it; until then SQL sees it as it was."""
    with new_office(release.database) as office:
        shutil.copytree(release.home, office.home, dirs_exist_ok=True)
        yield office
