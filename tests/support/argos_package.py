"""Real Argos packages that are built in a moment, offline: word-for-word dictionaries with hand-set weights.

    env = install_package(tmp_path / "argos", {"hola": "hello"}, version="1.0")
    subprocess.run([...], env=os.environ | env)

Words are parted by spaces and matched exactly, punctuation included. Any other word is copied. They test plumbing.
"""

import io
import json
import shutil
from pathlib import Path

from tests.support.translation import free_port

_HALF, _POSITIONS = 128, 1100
_SPECIAL = ["<unk>", "<s>", "</s>"]


def install_package(home, dictionary, version="1.0", source="es", target="en"):
    """Put the package in `home`, in place of any for that pair. Returns the variables that make Argos use `home`."""
    folder = Path(home) / "packages" / f"{source}_{target}"
    shutil.rmtree(folder, ignore_errors=True)
    build_package(folder, dictionary, version, source, target)
    return argos_environment(home)


def argos_environment(home):
    """Keeps Argos inside `home`, with a package index on a loopback port where nothing listens."""
    nowhere = f"http://127.0.0.1:{free_port()}/"
    return {
        "ARGOS_PACKAGES_DIR": str(Path(home) / "packages"),
        "ARGOS_PACKAGE_INDEX": nowhere,
        "STANZA_RESOURCES_URL": nowhere,
        "XDG_DATA_HOME": str(Path(home) / "data"),
        "XDG_CONFIG_HOME": str(Path(home) / "config"),
        "XDG_CACHE_HOME": str(Path(home) / "cache"),
        "ORT_DISABLE_TELEMETRY": "1",
    }


def build_package(folder, dictionary, version="1.0", source="es", target="en"):
    """Write the package's folder. The same arguments give the same bytes."""
    (folder / "model").mkdir(parents=True)
    (folder / "minisbd").mkdir()
    words = sorted({*dictionary, *dictionary.values()})
    (folder / "sentencepiece.model").write_bytes(sentencepiece_model(words))
    _write_model(folder / "model", dictionary, words)
    (folder / "minisbd" / f"{source}.onnx").write_bytes(splitter_model())
    metadata = {"from_code": source, "to_code": target, "from_name": source, "to_name": target}
    metadata |= {"package_version": version, "argos_version": "1.9.0"}
    (folder / "metadata.json").write_text(json.dumps(metadata), encoding="utf-8")
    return folder


def sentencepiece_model(texts, model_type="word"):
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type=model_type,
        vocab_size=len(texts) + 100,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    return model.getvalue()


def splitter_model():
    """A MiniSBD model that ends a sentence at each full stop, exclamation mark and question mark."""
    import numpy as np
    from onnx import TensorProto, helper, numpy_helper

    units = ["<PAD>", "<UNK>", ".", "!", "?"]
    table = np.eye(5, dtype=np.float32)[[0, 0, 2, 2, 2]]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "units"], ["scores"])],
        "splitter",
        [
            helper.make_tensor_value_info("units", TensorProto.INT64, ["batch", "length"]),
            helper.make_tensor_value_info("features", TensorProto.FLOAT, ["batch", "length", "features"]),
        ],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["batch", "length", 5])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    vocab = {"lang": "xx", "_id2unit": units, "_unit2id": {unit: index for index, unit in enumerate(units)}}
    helper.set_model_props(model, {"config": json.dumps({"feat_funcs": ["space_before"]}), "vocab": json.dumps(vocab)})
    return model.SerializeToString()


def _write_model(folder, dictionary, words):
    """A transformer whose output step n attends to source token n, and projects it to that word's translation."""
    import numpy as np
    from ctranslate2.specs import TransformerSpec

    random = np.random.default_rng(0)
    width = 2 * _HALF
    tokens = _SPECIAL + ["▁" + word for word in words] + [f"<spare{number}>" for number in range(8)]

    def codes(count, half):
        vectors = np.zeros((count, 2, _HALF), np.float32)
        vectors[:, half] = random.permuted(np.tile([1, -1], (count, _HALF // 2)), axis=1)
        return vectors.reshape(count, width)

    def zero(linears, *heights):
        for linear, height in zip(linears, heights, strict=True):
            linear.weight = np.zeros((height * width, width), np.float32)

    token_codes, position_codes = codes(len(tokens), 0), codes(_POSITIONS, 1)
    keep_token, keep_position = (np.diag(np.repeat(halves, _HALF)).astype(np.float32) for halves in ([1, 0], [0, 1]))
    spec = TransformerSpec.from_config(num_layers=1, num_heads=1)
    attention = spec.decoder.layer[0].attention
    norms = [attention.layer_norm]
    for side in (spec.encoder, spec.decoder):
        layer = side.layer[0]
        side.scale_embeddings = False
        side.position_encodings.encodings = position_codes
        zero(layer.self_attention.linear, 3, 1)
        zero([layer.ffn.linear_0, layer.ffn.linear_1], 1, 1)
        norms += [side.layer_norm, layer.self_attention.layer_norm, layer.ffn.layer_norm]
    for norm in norms:
        norm.gamma, norm.beta = np.ones(width, np.float32), np.zeros(width, np.float32)
    spec.encoder.embeddings[0].weight = token_codes
    spec.decoder.embeddings.weight = np.zeros_like(token_codes)
    query, key_and_value, output = attention.linear
    query.weight, output.weight = 10 * keep_position, keep_token
    key_and_value.weight = np.concatenate([keep_position, keep_token])
    projection = np.zeros_like(token_codes)
    projection[: len(_SPECIAL)] = token_codes[: len(_SPECIAL)]
    for word in words:
        projection[tokens.index("▁" + dictionary.get(word, word))] += token_codes[tokens.index("▁" + word)]
    # Argos computes in 8 bits. Without VNNI a processor adds neighbouring products in 16, which two full ones overflow.
    projection[:, 1::2] = 0
    # Beam search stops after four finished candidates, so the end token must come last until it is due.
    end, bias = tokens.index("</s>"), np.zeros(len(tokens), np.float32)
    projection[end] *= 4
    bias[end] = -3 * _HALF / 2
    spec.decoder.projection.weight, spec.decoder.projection.bias = projection, bias
    spec.config.add_source_eos = True
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
