"""fastText and gensim at their defaults: dim 100, window 5, 5 negatives, 5 epochs.

As a program, `python -m benchmarks.peers NAME TOKENS OUT THREADS` trains one and prints its seconds.
"""

import sys
import time

PEERS = {"fasttext": "fastText", "skipgram": "gensim skip-gram", "cbow": "gensim CBOW"}


def train(name: str, tokens: str, out: str, threads: int) -> float:
    """Times training alone: neither importing the library nor saving the model."""
    if name == "fasttext":
        import fasttext

        began = time.perf_counter()
        model = fasttext.train_unsupervised(tokens, thread=threads, verbose=0)
        seconds = time.perf_counter() - began
        model.save_model(out)
    else:
        from gensim.models import Word2Vec

        began = time.perf_counter()
        model = Word2Vec(corpus_file=tokens, sg=int(name == "skipgram"), workers=threads)
        seconds = time.perf_counter() - began
        model.wv.save_word2vec_format(out, binary=True)
    return seconds


if __name__ == "__main__":
    print(train(*sys.argv[1:4], int(sys.argv[4])))
