"""Projects on disk: their files, their answers, their limits and their file."""

import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from samples import plate

import dalab
from dalab.projects import snapshots, uploads
from dalab.projects.answers import OTHER_LABEL, OTHER_ROWS, Answers, entries_for, from_link
from dalab.projects.archive import to_file
from dalab.projects.contents import Contents
from dalab.projects.limits import Limits
from dalab.projects.store import DAY, Store, root, sweep
from dalab.runs.saved import to_json
from dalab.runtime import cache

posix = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX's modes and signals.")


def csv(table):
    return table.to_csv(index=False).encode()


def files(target=None, ids=True):
    target = plate(ids=ids) if target is None else target
    return [("old.csv", csv(plate(9, ids))), ("plate.csv", csv(target.drop(columns="label")))]


def run_of(project):
    return project.run(Contents(sorted(project.files.glob("*.csv")), []).data(project.reading))


def answer(store, project, answers):
    entries = entries_for(run_of(project), dict(answers.items()))
    return store.change(project.id, lambda now: now.with_entries(entries))


def add(store, project, *given):
    return uploads.receive(store, project and project.id, given)[0]


def stored():
    return [path for path in root().rglob("*") if path.name != ".lock"]


@pytest.fixture
def store():
    return Store.of("a browser's secret", Limits())


@pytest.fixture
def project(store):
    return answer(store, add(store, None, *files()), plate().label[:8])


def test_next_month_s_file_gets_no_old_answer_and_this_month_s_gets_them_back(store, project):
    store.change(project.id, lambda now: now.without_files())
    project = add(store, project, *files(plate(1)))
    run = run_of(project)
    assert (dalab.solve(run).predictions == plate(1).label).all() and not run.answers
    answers = Answers.of(project.answers, run)
    assert len(answers.set_aside[OTHER_ROWS]) == len(answers.by_id(run)) == 8

    project = add(store, answer(store, project, plate(1).label[20:22]), *files())
    assert run_of(project).answers == plate().label[:8].to_dict()


def test_answers_count_only_for_their_label_column(store, project):
    def labelled_by(column, *ignored):
        reading = replace(project.reading, label_column=column, ignore_columns=ignored)
        return store.change(project.id, lambda now: replace(now, reading=reading))

    other = labelled_by("size", "label")
    assert {*dalab.solve(run_of(other)).predictions} <= {"small", "large"}
    assert len(Answers.of(other.answers, run_of(other)).set_aside[OTHER_LABEL]) == 8
    assert len(run_of(labelled_by("label")).answers) == 8


def test_answers_outlast_other_roles_a_corrected_cell_and_a_new_file_name(store):
    target = plate(ids=False)
    project = answer(store, add(store, None, *files(ids=False)), target.label[:8])
    expected = run_of(project).answers
    reading = replace(project.reading, ignore_columns=["f0", "f1"], id_column="f2")
    assert run_of(replace(project, reading=reading)).answers == expected

    target.loc[3, "f0"] = 55
    project = add(store, project, *files(target, ids=False))
    answers = Answers.of(project.answers, run_of(project))
    assert (answers.given, answers.corrected) == (expected, 1)

    store.change(project.id, edit=partial(snapshots.remove, "plate.csv"))
    assert run_of(add(store, project, ("new.csv", files(target, False)[1][1]))).answers == expected


def test_undo_takes_back_a_whole_step_and_restores_what_it_corrected(store, project):
    before = run_of(project).answers
    project = answer(store, project, {0: "yew", 1: None, 40: "oak"})
    assert run_of(project).answers == {**{p: before[p] for p in range(2, 8)}, 0: "yew", 40: "oak"}
    step = Answers.of(project.answers, run_of(project)).last_step
    assert run_of(project.without_step(step)).answers == before


def test_settings_open_as_they_were_saved_and_leave_later_answers_alone(store, project):
    saved = run_of(project).using("coral")
    project = answer(store, project, plate().label[30:40])
    opened = add(store, project, ("settings.json", to_json(saved)))
    assert run_of(opened) == saved and len(run_of(store.get(project.id)).answers) == 18


def test_no_file_of_the_same_name_is_dropped(store, project):
    first, second = ("x.csv", b"a,b\n1,2\n"), ("x.csv", b"a,b\n3,4\n")
    project, notes = uploads.receive(store, project.id, [first, second])
    assert "x.csv as x (2).csv" in notes[0]
    project = add(store, project, ("x.csv", b"a,b\n5,6\n"))
    project = store.change(project.id, edit=partial(snapshots.restore, project.files))
    kept = {path.name: path.read_bytes()[-2:-1] for path in project.files.glob("x*")}
    assert kept == {"x.csv": b"6", "x (2).csv": b"4", "x (3).csv": b"2"}


def test_tabs_that_answer_at_once_lose_nothing(store, project):
    entries = entries_for(run_of(project), plate().label[8:].to_dict())

    def give(entry):
        Store(store.folder, Limits()).change(project.id, lambda now: now.with_entries([entry]))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(give, entries))
    assert run_of(store.get(project.id)).answers == plate().label.to_dict()


WRITER = """
import itertools, sys
from dalab.projects import uploads
from dalab.projects.limits import Limits
from dalab.projects.store import Store

store = Store.of("a browser's secret", Limits())
for number in itertools.count():
    uploads.receive(store, sys.argv[1], [(f"{name}.txt", b"%9d" % number * 9999) for name in "abc"])
    print(flush=True)
"""


@posix
@pytest.mark.slow
def test_a_project_is_whole_at_every_moment_and_so_after_a_kill(store, project):
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, project.id], stdout=subprocess.PIPE
    ) as writer:
        writer.stdout.readline()
        try:
            for moment in range(60):
                writer.send_signal(signal.SIGCONT)
                time.sleep(moment / 3000)
                writer.send_signal(signal.SIGSTOP)
                os.waitpid(writer.pid, os.WUNTRACED)
                now = store.get(project.id)
                assert len({(now.files / f"{name}.txt").read_bytes() for name in "abc"}) == 1
        finally:
            writer.kill()
    sweep(Limits())
    assert {path.name for path in project.folder.iterdir()} == {"project.json", now.snapshot}
    assert list(store.folder.iterdir()) == [project.folder]
    assert len(run_of(store.get(project.id)).answers) == 8


UNPACKER = """
import os, sys, dalab
from dalab.data import readers
readers.read_file = lambda *_: os.kill(os.getpid(), 9)
dalab.load(sys.argv[1])
"""


@posix
@pytest.mark.slow
def test_what_a_killed_process_had_unpacked_goes_at_the_next_start(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "sites.zip", "w") as archive:
        for name, content in files():
            archive.writestr(name, content)
    command = [sys.executable, "-c", UNPACKER, tmp_path / "sites.zip"]
    subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert len(list(tmp_path.rglob("*.csv"))) == 2
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    sweep(Limits())
    assert not list(tmp_path.rglob("*.csv"))


def test_another_browser_finds_nothing(project):
    other = Store.of("another secret", Limits())
    for id_ in project.id, f"../{project.folder.parent.name}/{project.id}":
        with pytest.raises(dalab.InputError, match="another browser"):
            other.get(id_)
    assert other.ids() == []


@posix
def test_no_other_account_can_read_a_project_or_a_stored_fit(store, project, shell, cache):
    add(store, project, ("more/a.csv", b"a,b\n1,2\n"))
    shell("run digits --method jda")
    everything = [*root().rglob("*"), *cache.rglob("*")]
    assert any(path.suffix == ".val" for path in everything)
    assert not [p for p in everything if p.stat().st_mode & 0o077 and p.is_file()]
    assert not any(p.stat().st_mode & 0o077 for p in (store.folder, *cache.iterdir()))


def test_deleting_leaves_nothing_and_late_work_keeps_nothing(store, project):
    run, token = run_of(project), cache.project.set(project.folder)
    dalab.clear_cache()
    try:
        dalab.sweep(run.using("jda"), {"lam": [1, 2]})
        dalab.solve(run).estimate  # noqa: B018
        assert cache._memory and (project.folder / "cache").exists()
        store.delete(project.id)
        dalab.sweep(run.using("jda"), {"lam": [3, 4]})
    finally:
        cache.project.reset(token)
    assert not stored() and not cache._memory
    assert not list(Path(os.environ["DALAB_CACHE"]).iterdir())


def test_only_a_project_that_was_made_on_a_host_expires_and_use_renews_it(store, project):
    host = Store(store.folder, Limits.of(hosted=True))
    old, used, recent = (add(host, None, *files()) for _ in range(3))
    for each, days in (project, 400), (old, 31), (used, 31), (recent, 29):
        os.utime(each.folder / "project.json", (0, time.time() - days * DAY))
    host.use(used.id)
    sweep(Limits.of(hosted=False))
    assert len(store.ids()) == 4
    sweep(host.limits)
    assert {*store.ids()} == {project.id, used.id, recent.id}


def test_a_full_disk_refuses_files_but_not_an_answer(project, monkeypatch):
    for name, words in ("DALAB_BROWSER_GB", "may take 0.001 GB"), ("DALAB_DISK_GB", "is full"):
        with monkeypatch.context() as patch:
            patch.setenv(name, "0.001")
            host, before = Store(project.folder.parent, Limits.of(hosted=True)), stored()
        with pytest.raises(dalab.InputError, match=words):
            add(host, project, ("large.csv", bytes(2**20)))
        assert stored() == before and len(answer(host, project, {9: "oak"}).answers) > 8
    monkeypatch.setenv("DALAB_KEEP_DAYS", "soon")
    with pytest.raises(dalab.InputError, match="DALAB_KEEP_DAYS"):
        Limits.of(hosted=True)


def test_its_file_opens_in_another_browser_in_python_and_in_the_command(
    store, project, shell, tmp_path
):
    run = run_of(project).using("jda").set(lam=3)
    store.change(project.id, lambda now: now.with_run(run))
    file = tmp_path / "plate.dalab"
    assert project.name in shell("projects list")
    shell(f"projects export {project.id}", file)
    shell(f"projects delete {project.id}")
    assert not stored()

    assert dalab.open_run(file) == run
    assert run_of(add(Store.of("elsewhere", Limits()), None, (file.name, file.read_bytes()))) == run
    shell(f"run {file} --out {tmp_path / 'out.csv'} --save {tmp_path / 'run.json'}")
    assert (tmp_path / "out.csv").read_text() == dalab.predictions(dalab.solve(run)).to_csv(
        index=False
    )
    assert dalab.open_run(tmp_path / "run.json") == run


def zipped(index, **others):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in {"project.json": json.dumps(index), **others}.items():
            archive.writestr(name, part)
    return content.getvalue()


def test_a_version_1_project_opens(tmp_path):
    index = json.loads(Path(__file__).with_name("project-v1.json").read_text())
    (tmp_path / "p.dalab").write_bytes(zipped(index, **{f"files/{n}": c for n, c in files()}))
    with pytest.warns(UserWarning, match="1 answer not used"):
        run = dalab.open_run(tmp_path / "p.dalab")
    assert (run.task, run.method, run.params) == ("old → plate", "jda", {"lam": 3})
    assert run.answers == {0: "yew", 2: "oak"} and "f3" not in run.data.feature_names


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 99}, "newer dalab"),
        ({"sources": [1]}, "damaged"),
        ({"answers": [{}]}, "damaged"),
        ({"reading": {"backbone": "any/model"}}, "these networks only"),
        ({"reading": {"text_model": "any/model"}}, "these text models only"),
        (None, "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(store, project, change, words):
    index, before = json.loads(project.to_json()), stored()
    content = zipped(index | change) if change else to_file(project)[:-40]
    with pytest.raises(dalab.InputError, match=words):
        add(store, project, ("bad.dalab", content))
    assert stored() == before


def test_the_answers_in_a_link_of_version_0_2_are_read(run):
    assert from_link(run, ["36d21.7.3", "36d21.9.", "00000.1.1", "36d21.449.1"]) == {7: "3"}


def test_keep_both_brings_back_the_answers_of_a_file_that_was_sorted(store, project):
    add(store, project, files(plate()[::-1])[1])
    project = add(store, project, files(plate(1))[1])
    run = run_of(store.change(project.id, edit=partial(snapshots.restore, project.files)))
    start = run.target_span("plate (2)").start
    assert run.answers == {start + 79 - row: plate().label[row] for row in range(8)}
