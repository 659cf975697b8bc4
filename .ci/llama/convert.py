# /// script
# requires-python = ">=3.11"
# dependencies = ["gguf", "huggingface-hub", "numpy", "safetensors"]
# ///
"""Download a SmolLM2 model and write it as GGUF, which llama.cpp's package cannot do.

Usage: convert.py OUTPUT.gguf [REPOSITORY]
"""

import json
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def describe_network(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def describe_tokenizer(writer, tokenizer, chat_template):
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_chat_template(chat_template)


def add_weights(writer, content, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    width = config["hidden_size"]
    half_head = width // config["num_attention_heads"] // 2
    for name, tensor in deserialize(content):
        # A bfloat16 is the high half of a float32.
        high_halves = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32)
        weights = (high_halves << 16).view(np.float32).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows; transformers pairs a head's two halves.
            halves = weights.reshape(-1, 2, half_head, width)
            weights = halves.transpose(0, 2, 1, 3).reshape(weights.shape)
        stored = weights.astype(np.float16) if weights.ndim == 2 else weights
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored)


def main(output, repository=REPOSITORY):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(snapshot_download(repository, allow_patterns=FILES, local_dir=scratch))
        config, tokenizer, chat = (json.loads((folder / name).read_bytes()) for name in FILES[:3])
        writer = gguf.GGUFWriter(output, "llama")
        describe_network(writer, config)
        describe_tokenizer(writer, tokenizer, chat["chat_template"])
        add_weights(writer, (folder / FILES[3]).read_bytes(), config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:3])
