"""ModernBERT: rotary positions, gated layers, and attention that is mostly local."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seealso.text.encoder.graphs.graph import FUSED, Config, Graph
from seealso.text.encoder.limits import MOST_TOKENS
from seealso.text.encoder.weights import WORD_VECTORS


class ModernBert(Graph):
    @staticmethod
    def fits(config: Config) -> bool:
        return config.get("hidden_activation") in ("gelu", "silu") and not any(
            config.get(f"{part}_bias") for part in ("attention", "mlp", "norm")
        )

    def states(self) -> str:
        config, places = self.config, np.arange(MOST_TOKENS)
        too_far = abs(places - places[:, None]) > config["local_attention"] // 2
        window = self.between_tokens(np.where(too_far, -1e9, 0).astype(np.float32)[None])
        near, far = (self.turns(config[f"{kind}_rope_theta"]) for kind in ("local", "global"))
        states = self.norm("embeddings.norm", self.word_vectors())
        for layer in range(config["num_hidden_layers"]):
            name, is_local = f"layers.{layer}", layer % config["global_attn_every_n_layers"]
            normed = self.norm(f"{name}.attn_norm", states) if layer else states
            heard = self.heard(f"{name}.attn", normed, *((near, window) if is_local else (far, "")))
            states = self.node("Add", states, heard)
            gated = self.gated(f"{name}.mlp", self.norm(f"{name}.mlp_norm", states))
            states = self.node("Add", states, gated)
        return self.norm("final_norm", states)

    def turns(self, theta: float) -> list[str]:
        """The cosines and sines by which each position turns a head's pairs of dimensions."""
        pairs = self.weights[WORD_VECTORS].shape[1] // self.heads // 2
        angles = np.outer(np.arange(MOST_TOKENS), theta ** (-np.arange(pairs) / pairs))
        return [self.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def heard(self, name: str, states: str, turns: list[str], window: str) -> str:
        *asking, value = (self.product(states, part) for part in self.parts(f"{name}.Wqkv", 3))
        query, key = (
            self.node("RotaryEmbedding", part, np.array([0]), *turns, domain=FUSED)
            for part in asking
        )
        heard = self.attention(query, key, value, window)
        return self.product(heard, self.weights[f"{name}.Wo.weight"])

    def gated(self, name: str, states: str) -> str:
        gate, value = (self.product(states, part) for part in self.parts(f"{name}.Wi", 2))
        if self.config["hidden_activation"] == "gelu":
            gate = self.node("Gelu", gate, domain=FUSED)
        else:
            gate = self.node("QuickGelu", gate, alpha=1.0, domain=FUSED)  # This is SiLU.
        return self.product_by_token(
            self.node("Mul", gate, value), self.weights[f"{name}.Wo.weight"]
        )

    def parts(self, name: str, count: int) -> list[NDArray[Any]]:
        return np.split(self.weights[f"{name}.weight"], count)

    def norm(self, name: str, states: str) -> str:
        scale, epsilon = self.weights[f"{name}.weight"], self.config["norm_eps"]
        return self.node("LayerNormalization", states, scale, epsilon=epsilon)
