"""A shop's query log in three languages, in which a few misspellings recur."""

import numpy as np

TOPICS = [
    words.split()
    for words in (
        "laptop laptops keyboard keyboards monitor monitors charger wireless rtx4060 rtx4080 battery",
        "garden gardens flower flowers shovel watering environment compost plant plants planting seeds",
        "black white shirt shirts jacket jackets trousers cotton leather sleeve dress woollen",
        "café espresso crème coffee kettle grinder roasted beans restaurant chocolate breakfast milk",
        "the and receive delivery address parcel order orders because payment return returns",
        "привет любовь хорошо собака собаки кошка кошки молоко спасибо книга книги жизнь",
        "학교 학교는 학교를 자동차 자동차는 자동차를 사랑 대한민국 꽃밭 컴퓨터 안녕 도서관",
    )
]
RECURRING = {"keybaord": "keyboard", "choclate": "chocolate", "jackte": "jacket", "rjirf": "кошка"}


def query_log(documents=2800, seed=0):
    random, slips = np.random.default_rng(seed), {meant: typo for typo, meant in RECURRING.items()}
    return [
        " ".join(
            slips.get(word, word) if random.random() < 0.05 else word
            for word in random.choice(TOPICS[at % len(TOPICS)], 10)
        )
        for at in range(documents)
    ]


LOG = query_log()
