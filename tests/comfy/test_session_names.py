"""Which session a node is on: when it is added, pasted, opened from a template, or its session is renamed."""

import json
import re

from playwright.sync_api import expect

from support import eventually
from support.artist import EDITOR, READER, START, TEMPLATES, TRACKER, Artist
from support.browser import load_workflow

NAMES = """app.graph.nodes.flatMap(node => node.widgets ?? [])
    .filter(widget => ["session_id", "file_path"].includes(widget.name)).map(widget => widget.value)"""


def names(page):
    return set(page.evaluate(NAMES))


def new_tab(page):
    page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
    eventually(lambda: names(page) == set())


def test_a_new_node_takes_the_workflows_session_or_an_unused_one(artist):
    page = artist.open(START).page
    artist.set_widget(READER, "session_id", "harbour")
    assert artist.paste_copy_of(EDITOR, "session_id") == "harbour"
    for kind in ("SessionMemory_Favorites", "SessionMemory_Pick"):
        artist.add_node(kind)
        assert artist.widget(kind, "session_id") == "harbour"

    given = set()
    for _ in range(2):
        new_tab(page)
        for kind in (READER, "SessionMemory_Writer", EDITOR):
            artist.add_node(kind)
        (name,) = names(page)
        assert re.fullmatch(r"project-\w{6}", name)
        given.add(name)
    assert len(given) == 2


def test_each_opening_of_a_template_has_names_of_its_own_and_keeps_them(page, comfy):
    artist = Artist(page, comfy, False).open(START)
    given = []
    for path in 2 * sorted(TEMPLATES.glob("*.json")):
        load_workflow(page, json.loads(path.read_bytes()))
        assert len(names(page)) == (2 if path.stem == "Story loop" else 1)
        given += names(page)
    assert len(set(given)) == len(given)

    load_workflow(page, json.loads(START.read_bytes()))
    first = names(page)
    artist.undo_an_edit()
    load_workflow(page, page.evaluate("JSON.parse(JSON.stringify(app.graph.serialize()))"))
    assert names(page) == first


def test_a_rename_reaches_every_tab_and_undo_step_and_frees_the_old_name(artist):
    page, old, new = artist.open(START).page, artist.session, f"{artist.session} b"
    other_tab = artist.tab
    load_workflow(page, artist.workflow)
    this_tab = artist.tab
    artist.run()
    expect(artist.title).to_have_text("Run 1 / 1")
    artist.add_node("SessionMemory_Pick")
    artist.on_node(READER, f"(node.title = 'edited', {TRACKER}.checkState())")

    artist.comfy.post("session_memory/rename", session=old, to=new)
    expect(artist.root.get_by_role("button", name=new, exact=True)).to_be_visible()
    eventually(lambda: names(page) == {new})
    artist.undo()
    assert artist.on_node(READER, "node.title") != "edited"
    eventually(lambda: names(page) == {new})
    artist.show_tab(other_tab)
    eventually(lambda: names(page) == {new})

    artist.set_widget(READER, "session_id", old)
    page.evaluate(f"{TRACKER}.checkState()")
    expect(artist.root.get_by_role("button", name=old, exact=True)).to_be_visible()
    artist.undo_an_edit()
    artist.show_tab(this_tab)
    expect(artist.root.get_by_role("button", name=new, exact=True)).to_be_visible()
    artist.show_tab(other_tab)
    expect(artist.root.get_by_role("button", name=old, exact=True)).to_be_visible()
    assert artist.widget(READER, "session_id") == old


def test_a_rename_is_followed_among_the_readers_parents(page, comfy):
    artist = Artist(page, comfy, False).open(START)
    old = f"{artist.session}, spring"
    artist.set_widget(READER, "session_id", old)
    artist.run()
    expect(artist.title).to_have_text("Run 1 / 1")
    artist.set_widget(READER, "session_id", "child")
    artist.set_widget(READER, "inherit_from", f"{old} too,  {old.upper()} ,last")
    page.evaluate(f"{TRACKER}.checkState()")
    comfy.post("session_memory/rename", session=old, to=f"$& {old}")
    eventually(lambda: artist.widget(READER, "inherit_from") == f"{old} too,  $& {old} ,last")
    assert artist.widget(READER, "session_id") == "child"
