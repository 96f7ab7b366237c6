"""Training options as they are asked for: their meaning and their checks."""

from bisect import bisect
from dataclasses import Field, asdict, dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, get_args

from nearword.choices import check_choice
from nearword.errors import InvalidInput
from nearword.limits import Limits

Algorithm = Literal["fasttext", "fasttext-cbow", "skipgram", "cbow"]
LossName = Literal["negative", "softmax"]
Boundaries = Literal["isolate", "concatenate", "pad"]
Combine = Literal["mean", "sum"]
Vectors = Literal["input", "output", "both"]
TokenizerKind = Literal["words", "whitespace"]
Device = Literal["auto", "cpu", "cuda"]


def _option(default: Any, description: str, **bounds: float) -> Any:
    """A default of None stands for "not set": `for_corpus` chooses the value."""
    return field(default=default, metadata={"description": description, **bounds})


def _refuse(detail: str) -> InvalidInput:
    return InvalidInput("invalid_option", detail)


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to train. Whatever is left unset is chosen to suit the algorithm and the corpus."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}

    algorithm: Algorithm | None = _option(
        None, "The model; `fasttext` by default. Its two kinds also give vectors for unseen words."
    )
    loss: LossName = _option(
        "negative", "Logistic loss against sampled words, or the exact softmax over the vocabulary."
    )
    dim: int | None = _option(None, "Numbers in a vector; 100 by default.", ge=1)
    items: bool | None = _option(
        None,
        "The corpus is baskets or sessions of ids, not text. Ids are kept as they are, and never guessed.",
    )
    window: int | None = _option(
        None, "Words of context on each side; 5 by default, and 20 for `items`.", ge=1
    )
    shrink_window: bool = _option(True, "Draw the reach at random, from 1 to `window`.")
    boundaries: Boundaries = _option(
        "isolate", "At a document's end windows stop, run on, or meet START and STOP tokens."
    )
    combine: Combine | None = _option(None, "How CBOW's context and a word's n-gram rows are combined.")
    vectors: Vectors | None = _option(None, "Which table is published.")
    whiten: bool | None = _option(
        None, "Damp the vectors' strongest directions, which otherwise rule every cosine."
    )
    blend_forms: bool | None = _option(
        None, "Turn each vector towards the word's other forms, as `car` to `cars`."
    )
    negative: int | None = _option(None, "Sampled words for each true one.", ge=1)
    sample: float | None = _option(
        None, "Thin out words commoner than this share of the text; 0 keeps all.", ge=0, le=1
    )
    lr: float | None = _option(None, "The learning rate at the start; it falls to zero.", gt=0, le=1000)
    epochs: int | None = _option(None, "Passes over the corpus.", ge=1, le=10_000)
    min_count: int | None = _option(None, "Leave out words seen fewer times.", ge=1, le=2**62)
    min_n: int | None = _option(None, "The shortest character n-gram.", ge=1)
    max_n: int | None = _option(None, "The longest character n-gram.", ge=1)
    buckets: int | None = _option(None, "Hash buckets for n-grams.", ge=1, le=2**31 - 1)
    jamo: bool | None = _option(None, "Take Korean n-grams over letters (jamo), not syllables.")
    tokenizer: TokenizerKind | None = _option(
        None, "`words` by default; `whitespace` only splits, for text that is already analysed."
    )
    lowercase: bool | None = _option(None, "Fold letter case (`words` tokenizer only).")
    phrases: bool | None = _option(None, "Learn collocations such as `new york` as single words.")
    text_dim: int | None = _option(
        None, "Numbers in a text's vector; 256 by default, 384 with a teacher.", ge=8
    )
    teacher: str | None = _option(
        None, "A sentence encoder to learn the language from: a hub name or a folder."
    )
    seed: int = _option(1, "On one CPU thread, the same seed gives the same vectors.", ge=0, le=2**63 - 1)
    threads: int | None = _option(
        None, "Processor threads; by default up to one a core. The softmax's BLAS has its own.", ge=1, le=1024
    )
    device: Device = _option("auto", "Where to train.")

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is not None or option.default is not None:
                _check_value(option.name, value, value_type(option), option.metadata)
        for name, reason in self.without_effect().items():
            if getattr(self, name) is not None:
                raise _refuse(f"`{name}` has no effect {reason}; leave it out.")
        if self.items and (self.subwords or self.tokenizer == "words"):
            raise _refuse("With `items`, `algorithm` must be skipgram or cbow, and `tokenizer` whitespace.")
        if self.subwords and self.vectors == "output":
            raise _refuse("N-grams have no output rows; with fastText use vectors=input or both.")
        if self.min_n and self.max_n and self.min_n > self.max_n:
            raise _refuse(f"`min_n` ({self.min_n}) is greater than `max_n` ({self.max_n}).")

    @property
    def subwords(self) -> bool:
        return self.algorithm.startswith("fasttext") if self.algorithm else not self.items

    @property
    def cbow(self) -> bool:
        return self.algorithm in ("cbow", "fasttext-cbow")

    def as_dict(self) -> dict[str, Any]:
        """The options that have a value; `Options(**options.as_dict())` gives them back."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def check_limits(self, limits: Limits) -> None:
        bounded = {name: name for name in ("dim", "window", "negative", "max_n", "buckets")}
        for name, limit in (bounded | {"min_n": "max_n", "text_dim": "dim"}).items():
            value, most = getattr(self, name), getattr(limits, limit)
            if value is not None and value > most:
                raise _refuse(f"`{name}` is {value:,}; the limit is {most:,}.")

    def min_count_for(self, tokens: int) -> int:
        return self.min_count or (1, 2, 3, 5)[bisect((50_000, 2_000_000, 10_000_000), tokens)]

    def continuing(self, base: dict[str, Any], model: dict[str, Any]) -> "Options":
        """These options for going on from a model: `base` are its options, `model` what cannot change."""
        for name, value in model.items():
            if getattr(self, name) not in (None, value):
                raise _refuse(f"`{name}` is {value} in the base model and cannot change; leave it out.")
        options = self._filled({"algorithm": base.get("algorithm"), "items": model.get("items")})
        if options.subwords != ("buckets" in model):
            raise _refuse(f"algorithm={options.algorithm} does not fit the base model's n-grams.")
        kept = ("combine", "vectors", "whiten", "blend_forms", "text_dim", "teacher")
        return options._filled(model | {name: base.get(name) for name in kept})

    def _filled(self, values: dict[str, Any]) -> "Options":
        decided = self.as_dict().keys() | self.without_effect().keys()
        return replace(self, **{name: value for name, value in values.items() if name not in decided})

    def without_effect(self) -> dict[str, str]:
        """The options that these others make pointless, each with the reason."""
        reasons = {}
        if not self.subwords:
            for name in ("min_n", "max_n", "buckets", "jamo"):
                reasons[name] = f"with algorithm={self.algorithm}, which has no n-grams"
        if self.algorithm == "skipgram" or (self.items and not self.algorithm):
            reasons["combine"] = "with algorithm=skipgram, whose input is one row"
        if self.loss == "softmax":
            reasons["negative"] = "with loss=softmax, which samples no words"
        if self.tokenizer == "whitespace":
            reasons["lowercase"] = "with tokenizer=whitespace, which changes no text"
        if self.items:
            for name in ("min_n", "max_n", "buckets", "jamo", "lowercase", "text_dim", "teacher"):
                reasons[name] = "with `items`, whose ids are not taken as words"
        return reasons


def value_type(option: Field[Any]) -> Any:
    """The option's type, without None."""
    return get_args(option.type)[0] if option.default is None else option.type


def _check_value(name: str, value: Any, kind: Any, bounds: Any) -> None:
    if get_args(kind):
        check_choice(name, value, kind, "invalid_option")
    elif type(value) is not kind and (kind, type(value)) != (float, int):
        raise _refuse(f"`{name}` is {value!r}; it must be of type {kind.__name__}.")
    elif "gt" in bounds and not value > bounds["gt"]:
        raise _refuse(f"`{name}` is {value}; it must be above {bounds['gt']}.")
    elif "ge" in bounds and not value >= bounds["ge"]:
        raise _refuse(f"`{name}` is {value}; it must be at least {bounds['ge']}.")
    elif "le" in bounds and value > bounds["le"]:
        raise _refuse(f"`{name}` is {value}; it must be at most {bounds['le']}.")
