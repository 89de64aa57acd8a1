"""BERT and its close relatives."""

import numpy as np

from seealso.text.encoder.graphs.graph import FUSED, Config, Graph
from seealso.text.encoder.limits import MOST_TOKENS

# The place of the first token's position vector.
FIRST_POSITION = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}


class Bert(Graph):
    @staticmethod
    def fits(config: Config) -> bool:
        return (
            config.get("hidden_act", config.get("activation")) == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
        )

    def states(self) -> str:
        family = self.config["model_type"]
        places = self.weights["embeddings.position_embeddings.weight"][FIRST_POSITION[family] :]
        places = places + self.weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        states = self.norm("embeddings.LayerNorm", self.word_vectors(), self.first(places, 0))
        bias = self.distance_bias() if family == "mpnet" else ""
        for layer in range(self.config.get("num_hidden_layers") or self.config["n_layers"]):
            states = self.layer(f"layer.{layer}", states, bias)
        return states

    def distance_bias(self) -> str:
        """MPNet's addition to attention, by 16 buckets of distance in each direction."""
        ahead = np.arange(MOST_TOKENS) - np.arange(MOST_TOKENS)[:, None]
        far = 8 + (2 * np.log2(np.maximum(abs(ahead), 8) / 8)).astype(int)
        buckets = np.where(abs(ahead) < 8, abs(ahead), np.minimum(far, 15)) + 16 * (ahead > 0)
        table = self.weights["encoder.relative_attention_bias.weight"][buckets]
        return self.between_tokens(table.transpose(2, 0, 1))

    def layer(self, name: str, states: str, bias: str) -> str:
        query, key, value = (self.dense(f"{name}.{to}", states) for to in ("query", "key", "value"))
        heard = self.attention(query, key, value, bias)
        states = self.norm(f"{name}.mix_norm", self.dense(f"{name}.mix", heard), states)
        wide = self.node("Gelu", self.dense(f"{name}.up", states), domain=FUSED)
        down = self.product_by_token(wide, self.weights[f"{name}.down.weight"])
        down = self.node("Add", down, self.weights[f"{name}.down.bias"])
        return self.norm(f"{name}.down_norm", down, states)

    def dense(self, name: str, states: str) -> str:
        return self.product(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def norm(self, name: str, states: str, skipped: str) -> str:
        scale, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        both, epsilon = self.node("Add", states, skipped), self.config.get("layer_norm_eps", 1e-12)
        return self.node("LayerNormalization", both, scale, bias, epsilon=epsilon)
