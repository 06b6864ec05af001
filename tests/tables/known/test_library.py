"""The built-in packs are opened on demand, through their index."""

import json
import shutil

import pytest
from samples import LIBRARY, ROOT, SBOX, c_table, changed, known, noise

from consistency_lint.syntax.files import Files
from consistency_lint.system.inputs import Inputs
from consistency_lint.tables.known import library, shelf
from consistency_lint.tables.model import Kind


@pytest.fixture
def opened(monkeypatch):
    """The ids of the built-in tables that were parsed."""
    ids, read_table = [], shelf.read_table
    monkeypatch.setattr(shelf, "read_table", lambda entry: ids.append(entry["id"]) or read_table(entry))
    monkeypatch.setattr(library, "read_pack", None)
    return ids


@pytest.fixture
def rules(tmp_path, monkeypatch):
    folder = shutil.copytree(ROOT / "rules", tmp_path / "rules")
    monkeypatch.setattr(library, "builtin_folder", lambda: str(folder))
    return folder


def test_a_run_opens_only_what_its_tables_lead_to(project, opened):
    project.write("a.c", c_table(noise(64), "weights"))
    assert (project.check().findings, opened) == ([], [])
    project.write("b.c", c_table(changed(known("md2.sbox"), 3)))
    assert project.check().indices == [3]
    assert "md2.sbox" in opened
    assert len({*opened}) <= 4  # a few others rise and fall as it does


def test_the_index_leads_to_every_table():
    for canon in LIBRARY.tables:
        if canon.discover == "value" and canon.kind is Kind.NUMBERS:
            assert canon in [guess.canon for guess in LIBRARY.guesses(canon.values, canon.type)], canon.id


def test_a_pack_that_the_index_does_not_know_is_read_all_the_same(project, rules):
    (rules / "more.json").write_text(json.dumps({"version": 1, "tables": [{"id": "more", "values": noise(32)}]}))
    project.write("a.c", c_table(changed(noise(32), 3)) + c_table(changed(SBOX, 5), "u"))
    assert project.check().indices == [3, 5]


@pytest.mark.parametrize("spoil", [lambda text: "", lambda text: text.replace('"hash": [', '"hash": [1, ')])
def test_an_index_that_cannot_be_used_is_done_without(rules, spoil):
    (rules / "index/names.json").write_text(spoil((rules / "index/names.json").read_text()))
    (rules / "index/keys.json").write_text("[]")
    guesses = library.Library(Files(str(rules), Inputs())).guesses(tuple(SBOX), None)
    assert guesses[0].canon.id == "aes.sbox"


def test_a_projects_pack_keeps_an_id_that_a_later_built_in_pack_took(project):
    own = changed(known("md2.sbox"), 3)
    project.write("pack.json", json.dumps({"version": 1, "tables": [{"id": "md2.sbox", "values": own}]}))
    project.write("a.c", c_table(own) + c_table(known("md2.sbox"), "u"))
    project.config("packs = ['pack.json']")
    assert [each["symbol"] for each in project.check().findings] == ["u"]
    assert project.cli("list", "--known").out.count("md2.sbox") == 1
