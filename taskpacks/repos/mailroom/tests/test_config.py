import pytest
from mailroom.config import load


@pytest.mark.parametrize("name", ["development", "production"])
def test_the_configuration_loads(name):
    assert load(f"config/{name}.json").alert_recipients
