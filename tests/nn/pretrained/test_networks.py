import shutil

import jax
import numpy as np
import pytest
import safetensors.numpy
from flax import nnx

from tests.support import NETWORKS, save
from vrdjax import InputError
from vrdjax.nn.pretrained import bert, hub, resnet, vit
from vrdjax.tasks.shared.backbone import SHAPES, PretrainedConfig, read_shape
from vrdjax.training.state import weights_of

KINDS = {bert.BertShape: (bert, bert.Bert), resnet.ResNetShape: (resnet, resnet.ResNet)}


def loaded(name):
    shape = read_shape(PretrainedConfig(str(name)), SHAPES | {"bert": bert.BertShape})
    module, network = KINDS.get(type(shape), (vit, vit.ViT))
    model = jax.eval_shape(lambda: network(shape, dtype="float32", rngs=nnx.Rngs(0)))
    weights = hub.read_weights(str(name), module.RENAMES, weights_of(model))
    for path, variable in nnx.to_flat_state(nnx.state(model)):
        variable.set_value(weights["/".join(map(str, path))])
    return model


@jax.jit
def outputs(model, inputs):
    if isinstance(model, bert.Bert):
        words, segments, valid = inputs
        return jax.vmap(model)(jax.vmap(model.embedded)(words, segments), valid > 0)
    return model.norm(model.tokens(inputs)) if isinstance(model, vit.ViT) else model(inputs)


@pytest.mark.parametrize("name", ["vit", "dinov2", "resnet", "resnet-basic", "bert"])
def test_tiny_networks_equal_transformers_at_any_size(name):
    model, arrays = loaded(NETWORKS / name), list(np.load(NETWORKS / name / "truth.npz").values())
    for inputs, expected in zip(arrays[::2], arrays[1::2], strict=True):
        assert expected.std() > 0.1
        np.testing.assert_allclose(outputs(model, inputs), expected, atol=1e-4)


def test_the_summary_alone_is_the_first_token():
    x, valid = np.random.default_rng(0).normal(size=(5, 8)), np.arange(5) < 4
    text, layer = loaded(NETWORKS / "bert"), loaded(NETWORKS / "dinov2").layers[1]
    errors = jax.jit(
        lambda: [text.summary(x, valid) - text(x, valid)[0], layer.summary(x) - layer(x)[0]]
    )
    np.testing.assert_allclose(errors(), 0, atol=1e-5)


def test_weights_of_another_network_are_refused(tmp_path):
    shutil.copy(NETWORKS / "dinov2" / "config.json", tmp_path)
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        loaded(tmp_path)
    shutil.copy(NETWORKS / "vit" / "model.safetensors", tmp_path)
    with pytest.raises(InputError, match="has no weight of shape"):
        loaded(tmp_path)


@pytest.mark.long
@pytest.mark.parametrize(
    "name",
    [
        "google/vit-base-patch16-224",
        "facebook/dinov2-small",
        "microsoft/resnet-50",
        "sentence-transformers/all-MiniLM-L6-v2",
        "google-bert/bert-base-uncased",
    ],
)
def test_published_networks_equal_transformers(name):
    transformers = pytest.importorskip("transformers")
    from tests.nn.pretrained import make_samples

    model, peer = loaded(name), transformers.AutoModel.from_pretrained(name)
    if isinstance(model, bert.Bert):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        text = tokenizer(["Why did the car stop?", "Who?"], ["A red light", "A boy"], padding=True)
        batches = [
            np.array([text[key] for key in ("input_ids", "token_type_ids", "attention_mask")])
        ]
    else:
        batches = [make_samples.pictures(size) for size in [(224, 224), (384, 128), (70, 100)]]
    for inputs in batches:
        expected, found = make_samples.outputs(peer, inputs), outputs(model, inputs)
        print(name, inputs.shape, f"differs by {np.abs(found - expected).max():.1e}")
        np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-4)


def test_weights_in_shards(tmp_path):
    arrays = {"a.bias": np.ones(2, np.float32), "b.bias": np.full(3, 2, np.float32)}
    for name, array in arrays.items():
        safetensors.numpy.save_file({name: array}, tmp_path / f"{name}.safetensors")
    save(
        tmp_path / "model.safetensors.index.json",
        {"weight_map": {k: f"{k}.safetensors" for k in arrays}},
    )
    found = hub.read_weights(str(tmp_path), {}, {k.replace(".", "/"): v for k, v in arrays.items()})
    assert {name: each.sum() for name, each in found.items()} == {"a/bias": 2, "b/bias": 6}
