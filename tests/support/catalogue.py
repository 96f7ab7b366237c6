"""A made-up hardware shop: titles, what shoppers asked and clicked, and which titles answer which queries."""

import json
import random
from functools import cache

import nearword

# Each department's brands, qualities and products.
DEPARTMENTS = [
    ("dewalt makita ryobi", "cordless brushless compact lithium", "drill drills grinder sander"),
    ("moen kohler pfister", "shower kitchen chrome bathroom", "faucet faucets valve spout"),
    ("werner gorilla", "aluminum folding telescoping", "ladder ladders stool scaffold"),
    ("samsung whirlpool", "stainless french-door energy", "refrigerator freezer dishwasher"),
    ("hampton safavieh", "outdoor lounge leather wicker", "sofa loveseat ottoman chair"),
    ("toro ariens", "snow electric gasoline", "thrower blower shovel"),
    ("oatey nibco", "floor brass copper threaded", "flange coupling elbow pipe"),
    ("behr glidden", "interior latex satin", "paint primer stain"),
    ("usg certainteed", "gypsum moisture ultralight", "drywall panel compound"),
    ("hunter casablanca", "ceiling indoor remote", "fan fans chandelier"),
]
SIZES = [
    "12 in.",
    "24 in.",
    "3/4 in.",
    "1-1/2 in.",
    "6 ft.",
    "8 ft.",
    "60-Watt",
    "60-Watt",
    "60W",
    "40W",
    "2 in. x 4 in.",
]
ODDITIES = [
    *["pump bladder for a water tank"] * 8,
    *["facet cut crystal glass knob", "guard tower wooden playset", "coach style wall lantern"] * 6,
    *["oak stair tread", "sewing threads", "digital postal scale", "Rust-Oleum enamel spray"] * 6,
    "DeWalt DCD-771 drill",
    "potted hibiscus",
]
SHOPPERS_WORDS = {"refrigerator": "fridge", "drywall": "sheetrock"}


def _titles():
    chance = random.Random(0)
    for at in range(3000):
        brands, qualities, products = map(str.split, DEPARTMENTS[at % len(DEPARTMENTS)])
        described = chance.sample(qualities, 2)
        yield " ".join(
            [chance.choice(brands).title(), chance.choice(SIZES), *described, chance.choice(products)]
        )


TITLES = [*_titles(), *ODDITIES]
RECORDS = [{"id": f"p{at}", "text": text} for at, text in enumerate(TITLES)]


def clicks():
    """Shoppers ask for a quality and a product, by their own word for it."""
    for record in RECORDS[:1500]:
        *_, quality, product = record["text"].split()
        yield {"query": f"{quality} {SHOPPERS_WORDS.get(product, product)}", "id": record["id"]}


def judgments():
    """A query's answers are the titles that hold its words. Every third query is misspelt."""
    for number, (brands, qualities, products) in enumerate(DEPARTMENTS):
        for at, product in enumerate(products.split()):
            words = brands.split()[0], qualities.split()[0], product
            typed = (
                product[:2] + product[3] + product[2] + product[4:]
                if (number + at) % 3 == 0 and len(product) > 4
                else product
            )
            for record in RECORDS:
                if set(words) <= set(record["text"].lower().split()):
                    yield {"query": f"{words[0]} {words[1]} {typed}", "id": record["id"], "grade": 1}


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@cache
def shop():
    return nearword.train(TITLES, dim=32, epochs=8, min_count=2, threads=1, device="cpu")
