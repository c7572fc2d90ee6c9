"""Write tiny random networks, and what `transformers` gives for them. It needs `make extras`."""

import json
import pathlib

import numpy as np
import tokenizers
import torch
import transformers as hf

SIZES = [(16, 16), (40, 24), (13, 9)]
WORDS = """[PAD] [UNK] [CLS] [SEP] what where colour start end red green blue yellow
top bottom left right"""
TINY = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
PICTURES = TINY | {"image_size": 16, "patch_size": 4}
STAGES = {"embedding_size": 4, "hidden_sizes": [8, 16], "depths": [2, 1]}


def outputs(model, inputs):
    """As [batch, token, dim], or for a ResNet [batch, row, column, dim]."""
    model, inputs = model.base_model.eval(), torch.as_tensor(inputs)
    with torch.no_grad():
        if model.config.model_type == "bert":
            words, segments, valid = inputs.long()
            return model(words, valid, segments).last_hidden_state.numpy()
        more = {"interpolate_pos_encoding": True} if model.config.model_type == "vit" else {}
        found = model(inputs.permute(0, 3, 1, 2), **more).last_hidden_state.numpy()
    return found.transpose(0, 2, 3, 1) if found.ndim == 4 else found


def detected(model, pixels, name):
    """[query, 4 + class]: boxes, and probabilities."""
    settings = json.loads(
        pathlib.Path(hf.utils.cached_file(name, "preprocessor_config.json")).read_text()
    )
    inputs = torch.as_tensor((pixels / 255 - settings["image_mean"]) / settings["image_std"])
    with torch.no_grad():
        found = model.eval()(inputs.float().permute(2, 0, 1)[None])
    return torch.cat([found.pred_boxes, found.logits.softmax(-1)[..., :-1]], -1)[0].numpy()


def pictures(size):
    return np.random.default_rng(0).normal(size=(2, *size, 3)).astype(np.float32)


def write(name, model):
    folder = pathlib.Path(__file__).parent / "samples" / name
    for key, value in model.state_dict().items():
        if value.is_floating_point():
            value.uniform_(0.5, 1.5) if "running_var" in key else value.add_(
                0.15 * torch.randn_like(value)
            )
    model.save_pretrained(folder)
    if name == "bert":
        vocabulary = {word: number for number, word in enumerate(WORDS.split())}
        made = tokenizers.BertWordPieceTokenizer(vocabulary)
        made.save(str(folder / "tokenizer.json"), pretty=False)
        inputs = [np.array([[[2, 5, 9, 3, 11, 3, 0]], [[0, 0, 0, 0, 1, 1, 0]], [[1] * 6 + [0]]])]
    else:
        pixels = {"image_mean": [0.5] * 3, "image_std": [0.25] * 3}
        (folder / "preprocessor_config.json").write_text(json.dumps(pixels))
        inputs = [pictures(size) for size in SIZES]
    if name == "detr":
        sizes = (64, 96, 3), (75, 50, 3)
        inputs = [np.random.default_rng(0).integers(4, size=k, dtype=np.uint8) * 80 for k in sizes]
    found = [detected(model, x, folder) if name == "detr" else outputs(model, x) for x in inputs]
    np.savez_compressed(
        folder / "truth.npz", *[a for pair in zip(inputs, found, strict=True) for a in pair]
    )


def detr():
    backbone = hf.ResNetConfig(
        embedding_size=4, hidden_sizes=[8] * 4, depths=[1] * 4, out_indices=[4]
    )
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 12}
    both = {
        f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()
    }
    config = hf.DetrConfig(
        backbone_config=backbone, d_model=16, num_queries=5, num_labels=3, init_std=0.3, **both
    )
    return hf.DetrForObjectDetection(config)


if __name__ == "__main__":
    torch.manual_seed(0)
    write("vit", hf.ViTForImageClassification(hf.ViTConfig(**PICTURES, intermediate_size=12)))
    write("dinov2", hf.Dinov2Model(hf.Dinov2Config(**PICTURES, mlp_ratio=2)))
    write("resnet", hf.ResNetForImageClassification(hf.ResNetConfig(**STAGES)))
    write("resnet-basic", hf.ResNetModel(hf.ResNetConfig(**STAGES, layer_type="basic")))
    text = hf.BertConfig(**TINY, intermediate_size=12, vocab_size=17, max_position_embeddings=32)
    write("bert", hf.BertForMaskedLM(text))
    write("detr", detr())
