import pytest

from models_registry.text.settings import Settings


def test_settings_survive_json():
    settings = Settings("published", seed=7, max_epochs=3)
    assert Settings.from_json(settings.to_json()) == settings


@pytest.mark.parametrize("wrong", [{"architecture": "other"}, {"max_epochs": 0}, {"seed": -1}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(ValueError, match=r"must|needs"):
        Settings(**wrong)
