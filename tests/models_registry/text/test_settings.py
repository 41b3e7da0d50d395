import pytest

from models_registry.text.settings import Settings


@pytest.mark.parametrize("wrong", [{"architecture": "other"}, {"max_epochs": 0}, {"seed": -1}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(ValueError, match=r"must|needs"):
        Settings(**wrong)
