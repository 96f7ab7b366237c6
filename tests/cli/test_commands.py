import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields
from functools import partial

import pytest

from nearword.options import Options
from nearword_app.cli.output import Exit, inert
from tests.support.catalogue import TITLES, write_records
from tests.support.planted import CLUSTERS, TEXTS
from tests.support.server import ENDLESS, QUICK, free_port, wait_for

A, B, C = *CLUSTERS[0][:2], CLUSTERS[1][0]
PROGRAM = [sys.executable, "-m", "nearword_app"]


def flags(options):
    return [f"--{name}={value}" for name, value in (options | {"device": "cpu", "threads": 1}).items()]


def rows(text):
    return [line.split("\t") for line in text.splitlines()]


def test_a_list_shapes_queries_completions_and_rules(nearword, server):
    server.train("commanded", TITLES, threads=1)

    def run(*arguments):
        return nearword(*arguments, "--model", "commanded")

    assert run("expand", "cordles dril").out.startswith("cordless drill\n")
    assert rows(run("complete", "refri").out)[0][0] == "refrigerator"
    assert rows(run("list", "accept", "settee", "sofa").out) == [["settee", "sofa"]]
    assert run("synonyms").out.startswith("settee => settee, sofa\n")
    assert (run("list", "protect", "cordles").out, run("list", "accept", "odd").status) == (
        "cordles\n",
        Exit.BAD_INPUT,
    )
    assert run("expand", "cordles dril").out.startswith("cordles drill\n")
    assert run("list", "protect", "cordles", "--remove").out == ""


def test_lookups_print_what_the_service_answers(nearword, server):
    for command, query in [
        (["similar", A, "-k", 3], {"word": A, "k": 3}),
        (["analogy", A, B, C, "--method", "mul"], {"a": A, "b": B, "c": C, "method": "mul"}),
    ]:
        reply = server.json(f"/{command[0]}", **query)
        assert json.loads(nearword(*command, "--json").out) == reply
        assert rows(nearword(*command).out) == [
            [each["word"], f"{each['score']:.4f}"] for each in reply["results"]
        ]
    status, out, err = nearword("vector", A + "s", "--no-normalize", "--resolve", "subword")
    expected = server.json("/vector", word=A + "s", normalize=False, resolve="subword")["vector"]
    assert (status, list(map(float, out.split()))) == (0, expected)
    assert "n-grams" in err


def test_train_gate_promote_and_roll_back(nearword, server, corpus, tmp_path):
    (cut := tmp_path / "cut.txt").write_text("\n".join(TEXTS[:100]))
    train = ["train", "-m", "cli-gate", *flags(QUICK)]
    status, out, _ = nearword(*train, corpus, cut, "--no-shrink-window", "--min-count", 3, "--json")
    job = json.loads(out)
    assert (status, job["corpus"]["documents"]) == (0, len(TEXTS) + 100)
    assert job["options"].items() >= (QUICK | {"shrink_window": False, "min_count": 3}).items()

    status, _, err = nearword(*train, cut)
    assert status == Exit.HELD_BACK
    assert "The corpus shrank" in err and "nearword promote cli-gate@2" in err
    status, out, _ = nearword(*train, cut, "--promote", "never")
    assert status == 0 and out.startswith("cli-gate@3 is stored, but not live")

    for version in ("cli-gate@2", "cli-gate@1"):
        assert nearword("promote", version)[:2] == (0, f"{version} is live.\n")
        assert [row[0] for row in rows(nearword("models", "cli-gate").out) if row[1] == "live"] == [version]

    (pairs := tmp_path / "pairs.tsv").write_text(f"{A}\t{B}\t9\n{A}\t{C}\t1\n{B}\t{C}\t2\n")
    scored = nearword("evaluate", pairs, "-m", "cli-gate").out
    score = server.json("/models/cli-gate@1")["versions"][0]["scores"]["pairs.tsv"]["score"]
    assert rows(scored)[1] == ["pairs.tsv", "similarity", str(score), "3", "3"]
    assert nearword("evaluate", "-m", "cli-gate").out == scored
    assert f"pairs.tsv={score}" in nearword("models").out


def test_flags_replace_the_files_of_a_beir_folder(nearword, server, tmp_path):
    server.train("cli-beir")
    (folder := tmp_path / "beir").joinpath("qrels").mkdir(parents=True)
    write_records(folder / "corpus.jsonl", [{"_id": "a", "text": TEXTS[0]}, {"_id": "b", "text": TEXTS[1]}])
    write_records(folder / "queries.jsonl", [{"_id": "1", "text": A}, {"_id": "2", "text": C}])
    (folder / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n1\ta\t1\n2\tb\t1\n")
    (mine := tmp_path / "mine.tsv").write_text("query-id\tcorpus-id\tscore\n2\ta\t1\n")
    for more, name, total in [([], "beir", 2), (["--judgments", mine], "mine.tsv", 1)]:
        scores = json.loads(nearword("evaluate", folder, "-m", "cli-beir", "--json", *more).out)["scores"]
        assert {name: score["total"] for name, score in scores.items()} == {name: total}


def test_train_names_the_fields_that_it_read(nearword, tmp_path):
    rows = (f"A{number},{text[:15]},{text[16:]}\n" for number, text in enumerate(TEXTS))
    (file := tmp_path / "products.csv").write_text("sku,title,description\n" + "".join(rows))
    train = ["train", file, "-m", "cli-fields", *flags(QUICK)]
    assert "1,500 documents. Fields: title, description." in nearword(*train, "--id-field", "sku").out
    assert "has a value in 'code'" in nearword(*train, "--id-field", "code").err


def test_export_then_import(nearword, server, tmp_path):
    (file := tmp_path / "out" / "model.bin").parent.mkdir()
    file.write_text("earlier")
    assert nearword("export", file, "-m", "absent").status == Exit.NOT_FOUND
    assert file.read_text() == "earlier"
    status, _, err = nearword("export", tmp_path / "absent" / "model.bin")
    assert status == Exit.FAILED and "No such file or directory" in err

    assert nearword("export", file).status == 0
    assert list(file.parent.iterdir()) == [file]
    assert nearword("import", file, "-m", "cli-imported")[:2] == (0, "cli-imported@1 is live.\n")
    ours, theirs = (
        server.json("/vector", word=A, model=model)["vector"] for model in ("default", "cli-imported")
    )
    assert theirs == pytest.approx(ours, abs=1e-4)


def test_a_failed_job_gives_its_cause(nearword, tmp_path):
    (empty := tmp_path / "empty.txt").write_text("...\n")
    status, out, err = nearword("train", empty, "-m", "cli-empty", *flags(QUICK), "--json")
    assert status == Exit.FAILED
    assert f"Error: {json.loads(out)['error']['detail']}" in err


def test_following_a_job_that_was_not_to_go_live_succeeds(nearword, corpus):
    job = nearword("train", corpus, "-m", "cli-never", "--promote", "never", "--detach").out.strip()
    status, out, _ = nearword("follow", job)
    assert status == 0 and "not live" in out


def test_a_detached_job_is_listed_cancelled_and_followed(nearword, corpus):
    job = nearword("train", corpus, "-m", "cli-detached", *flags(ENDLESS), "--detach").out.strip()
    assert nearword("cancel", job).status == 0
    status, _, err = nearword("follow", job)
    assert status == Exit.FAILED and "cancelled" in err
    assert [job, "train", "cli-detached", "-", "cancelled"] in [row[:5] for row in rows(nearword("jobs").out)]


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_cancels(server, corpus):
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    drawn = bytearray()

    def shows(text):
        with suppress(BlockingIOError):
            drawn.extend(os.read(screen, 1 << 16))
        return text.encode() in drawn

    command = [
        *PROGRAM,
        "train",
        "/dev/stdin",
        "-m",
        "cli-piped",
        *flags(ENDLESS),
        f"--url={server.base_url}",
    ]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120", "PYTHONUTF8": "1"}
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=terminal, env=environment, preexec_fn=heed_ctrl_c
    ) as process:
        try:
            with process.stdin:
                process.stdin.write(corpus.read_bytes())
            wait_for(lambda: shows("words/s") and shows("━"))
        finally:
            process.send_signal(signal.SIGINT)
        wait_for(lambda: shows("The job is cancelled."))
    os.close(screen)
    os.close(terminal)
    [job] = server.json("/jobs", model="cli-piped")["jobs"]
    assert (process.returncode, job["state"], job["corpus"]["documents"]) == (130, "cancelled", len(TEXTS))


@pytest.mark.parametrize(
    ("command", "expected", "cause"),
    [
        (["similar", "ыыыы"], Exit.NOT_FOUND, "ыыыы"),
        (["similar", A, "-m", "absent"], Exit.NOT_FOUND, "no model 'absent'"),
        (["similar", A, "-k", 0], Exit.BAD_INPUT, "`k`"),
        (["similar", "\udcff"], Exit.BAD_INPUT, "Cannot send"),
        (["models", "a?b"], Exit.BAD_INPUT, "names no model"),
        (["promote", "default"], Exit.BAD_INPUT, "Name a version"),
        (["cancel", "absent"], Exit.NOT_FOUND, "absent"),
        (["train"], Exit.BAD_INPUT, "Name the corpus"),
        (["train", "absent.txt"], Exit.BAD_INPUT, "does not exist"),
        (["train", __file__, "--algorithm", "cbow", "--min-n", 2], Exit.BAD_INPUT, "`min_n` has no effect"),
        (["train", __file__, "--dim", 10**6], Exit.BAD_INPUT, "the limit is"),
        (["models", "--url", "http://127.0.0.1:port"], Exit.BAD_INPUT, "Invalid port"),
        (["models", "--api-key", "a\nb"], Exit.BAD_INPUT, "line break"),
    ],
)
def test_errors_have_a_cause_and_a_status(nearword, command, expected, cause):
    status, out, err = nearword(*command)
    assert (status, out) == (expected, "")
    assert cause in err


def test_keys(nearword, start_server, monkeypatch, tmp_path):
    monkeypatch.setenv("NEARWORD_URL", str(start_server(read_keys="read" * 4).base_url))
    status, _, err = nearword("models")
    assert status == Exit.NOT_ALLOWED and "NEARWORD_API_KEY" in err
    monkeypatch.setenv("NEARWORD_API_KEY", "read" * 4)
    assert nearword("models").status == 0
    (corpus := tmp_path / "large.txt").write_bytes(b" " * 20_000_000)  # refused while it is still being sent
    status, _, err = nearword("train", corpus)
    assert status == Exit.NOT_ALLOWED and "write key" in err


def test_a_service_that_is_not_there(nearword):
    status, _, err = nearword("models", "--url", f"127.0.0.1:{free_port()}")
    assert status == Exit.UNAVAILABLE and "nearword serve" in err


def test_json_gives_the_problem_document(nearword):
    assert json.loads(nearword("similar", "ыыыы", "--json").out)["code"] == "unknown_word"


def test_words_cannot_drive_the_terminal():
    assert inert("\x1b[2Jёж\t서울 시") == r"\x1b[2Jёж\t서울 시"


def test_every_training_option_is_a_flag(nearword):
    shown = nearword("train", "--help").out
    assert all(f"--{option.name.replace('_', '-')} " in shown for option in fields(Options))


def test_help_imports_no_heavy_library():
    ran = subprocess.run(
        [sys.executable, "-Ximporttime", *PROGRAM[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported and "analogy" in ran.stdout
    assert not imported & {"numpy", "numba", "faiss", "pydantic", "fastapi", "sqlalchemy", "httpx", "rich"}
