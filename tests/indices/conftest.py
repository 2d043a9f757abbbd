import pytest


@pytest.fixture
def office(office):
    """These tests are not about the categories, so they skip the model."""
    office.configure('encoder = "offline"')
    return office
