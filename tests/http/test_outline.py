import pytest

from support.imported import add_imported
from support.nodes import greys, judge, rate, review, write


def own_run(first="a red fox"):
    write([first, "a grey owl"])
    review([greys(10, 20)])


def test_an_import_is_not_in_the_way_of_the_artists_own_runs(api):
    add_imported(30, stars=5)
    alone = api.get("run", session="s")
    assert [alone[key] for key in ("run", "imported", "previous", "latest", "imported_runs")] == [2, True, 1, 0, 2]
    own_run()
    add_imported(48)
    own_run("a kite")
    add_imported(1)
    ways = [[api.get("run", session="s", run=run)[way] for way in ("previous", "next", "latest")] for run in (3, 5, 6)]
    assert ways == [[None, 6, 6], [4, 6, 6], [3, None, 6]]

    def unrated(run, prompt):
        return tuple(api.get("unrated", session="s", run=run, prompt=prompt)["next"].values())[:2]

    assert [unrated(3, 2), unrated(6, 2), unrated(5, 24)] == [(6, 1), (3, 1), (7, 1)]
    for run in (3, 6):
        rate(run, 1, 2)
        rate(run, 2, 4)
    assert unrated(3, 2) == (4, 1)
    assert [(point["last_run"], point["mean"]) for point in api.get("history", session="s")["trend"]] == [
        (3, 3),
        (6, 3),
    ]


def test_the_outline_lists_what_history_pages_through(api):
    own_run()
    add_imported(30, lambda number: "a fox" if number % 3 else "")
    write(["a fox with no picture"])
    judge(1, 2, 0, 5)
    judge(2, 4, 0, 1)
    whole = api.get("outline", session="s")
    assert [(run, imported) for run, _, imported in whole["runs"]] == [(4, False), (3, True), (2, True), (1, False)]
    assert whole["mixed"]
    assert [run[0] for run in api.get("outline", session="s", imported=0)["runs"]] == [4, 1]
    queries = ({"search": "fox"}, {"stars": "0", "imported": 1}, {"order": "promising"}, {"order": "informative"})
    for query, count in zip(queries, (22, 29, 33, 31), strict=True):
        paged = [
            [run["run"], run["run_id"], prompt["number"], picture["number"], picture["predicted"]]
            for offset in range(0, count, 7)
            for run in api.get("history", session="s", offset=offset, limit=7, **query)["runs"]
            for prompt in run["prompts"]
            for picture in prompt["pictures"] or [{"number": None, "predicted": None}]
        ]
        assert api.get("outline", session="s", **query)["pictures"] == paged
        assert len({tuple(place[:4]) for place in paged}) == count


def test_the_informative_come_from_all_over_a_library_and_are_unrated(api):
    add_imported(240)
    first = api.get("outline", session="s", order="informative")["pictures"][:12]
    assert len({run for run, *_ in first}) >= 5
    judge(first[0][0], first[0][2], 0, 4)
    judge(first[1][0], first[1][2], 0, flawed=True)
    left = api.get("outline", session="s", order="informative")["pictures"]
    assert (len(left), first[0] in left, first[1] in left) == (238, False, False)


def test_prompts_are_given_by_place(api):
    own_run()
    whole, one, *missing = api.get("prompts", session="s", places="1,1-2,1-3,2")["runs"]
    assert whole["prompts"] == api.get("run", session="s")["prompts"]
    assert (one, missing) == (whole | {"prompts": whole["prompts"][1:]}, [None, None])


@pytest.mark.parametrize(
    ("route", "name", "bad"),
    [
        *(("prompts", "places", bad) for bad in ("", "1,", "1-2-3", "x", ",".join("1" * 201))),
        ("outline", "imported", "yes"),
        ("outline", "order", "oldest"),
        ("outline", "similar", "1-1"),
        ("export_selection", "title", "x" * 201),
        ("export_selection", "prompts", "2"),
    ],
    ids=lambda value: value[:16],
)
def test_a_bad_argument_is_named(api, route, name, bad):
    own_run()
    status, answer = api.ask(route, session="s", **{name: bad})
    assert (status, answer["error"].split()[0]) == (400, name)


def test_a_run_tells_of_the_focus_while_there_is_one(api):
    own_run()
    own_run("a kite")
    api.post("focus", session="s", run=1, prompt=2, image=0)
    focus, picture = api.get("run", session="s")["focus"], api.get("run", session="s", run=1)["prompts"][1]["images"][0]
    assert [focus[key] for key in ("run", "number", "picture", "text", "url")] == [1, 2, 0, "a grey owl", picture]
    api.post("delete_image", session="s", run=1, prompt=2, image=0)
    assert api.get("run", session="s")["focus"] == focus | {"url": None}
    api.post("delete_run", session="s", run=1)
    assert api.get("run", session="s")["focus"] is None
