import pytest

from freshsolve.paths import same_model


@pytest.mark.parametrize("name", ["Qwen3-4B", "vllm/Qwen/Qwen3-4B", "/models/Qwen3-4B/", r"C:\models\Qwen3-4B"])
def test_a_model_is_known_by_the_last_part_of_its_name(name):
    assert same_model(name, "Qwen/Qwen3-4B")
    assert not same_model(name, "/models/Qwen3-8B/")
