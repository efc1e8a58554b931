"""What saved workflows and programs depend on, and that the docs say the same."""

import re

import pytest

from comfyui_session_memory import NODE_CLASS_MAPPINGS, NODE_DISPLAY_NAME_MAPPINGS
from comfyui_session_memory.session_core.http import routes
from support import ROOT

SOCKETS = {
    "Reader": (
        "session_id:STRING reset_session:BOOLEAN max_runs:INT",
        "token_budget:INT direction:balanced,explore,refine,continue freeze:BOOLEAN base_prompt:STRING"
        " prompts_per_run:INT inherit_from:STRING",
        "session_memory:STRING session_feedback:STRING run_count:INT session_id:STRING system_prompt:STRING"
        " liked_tags:STRING avoid_tags:STRING",
    ),
    "Writer": (
        "session_id:STRING prompt:STRING summary:STRING max_runs:INT",
        "",
        "run_summary:STRING session_id:STRING",
    ),
    "FeedbackEditor": (
        "session_id:STRING mode:non_blocking,blocking num_prompts:INT batch_count:INT",
        "run_summary:STRING thumbnail_images:IMAGE image_order:interleaved,grouped timeout_seconds:INT"
        " keep_originals:liked,all,none prompt:STRING video:VIDEO",
        "liked_images:IMAGE[]",
    ),
    "ContextManager": (
        "file_path:STRING history_count:INT mode:Read_Context,Append_and_Prune force_reset:BOOLEAN",
        "new_generation:STRING",
        "context:STRING",
    ),
    "PromptList": ("text:STRING count:INT", "", "prompts:STRING[] count:INT negatives:STRING[]"),
    "Favorites": ("session_id:STRING min_rating:INT limit:INT", "", "prompts:STRING[] images:IMAGE[] seeds:INT[]"),
    "Pick": (
        "session_id:STRING keep:INT",
        "prompts:STRING images:IMAGE",
        "prompts:STRING[] images:IMAGE[] stars:FLOAT[]",
    ),
}


def sockets(node):
    def spelled(group):
        found = node.INPUT_TYPES().get(group, {})
        return " ".join(
            f"{name}:{kind if isinstance(kind, str) else ','.join(kind)}" for name, (kind, _) in found.items()
        )

    lists = getattr(node, "OUTPUT_IS_LIST", [False] * len(node.RETURN_TYPES))
    outputs = zip(node.RETURN_NAMES, node.RETURN_TYPES, lists, strict=True)
    return spelled("required"), spelled("optional"), " ".join(f"{n}:{kind}{'[]' * many}" for n, kind, many in outputs)


def test_ids_and_sockets_in_order():
    assert {name: sockets(node) for name, node in NODE_CLASS_MAPPINGS.items()} == {
        f"SessionMemory_{name}": pinned for name, pinned in SOCKETS.items()
    }
    assert NODE_DISPLAY_NAME_MAPPINGS.keys() == NODE_CLASS_MAPPINGS.keys()


@pytest.mark.parametrize("name", NODE_CLASS_MAPPINGS)
def test_every_socket_has_a_tooltip_a_help_row_and_a_place_in_the_reference(name):
    node = NODE_CLASS_MAPPINGS[name]
    assert all(options["tooltip"] for group in node.INPUT_TYPES().values() for _, options in group.values())
    assert len(node.OUTPUT_TOOLTIPS) == len(node.RETURN_NAMES)
    assert node.DESCRIPTION and node.SEARCH_ALIASES

    groups = [re.findall(r"(\w+):", group) for group in sockets(node)]
    help_page = (ROOT / "web" / "docs" / f"{name}.md").read_text("utf-8")
    assert re.findall(r"^\| `(\w+)` \|", help_page, re.MULTILINE) == [socket for group in groups for socket in group]
    (row,) = re.findall(rf"^\| \[`{name}`\].*", (ROOT / "docs" / "nodes.md").read_text("utf-8"), re.MULTILINE)
    assert [re.findall(r"`(\w+)`", cell) for cell in row.split("|")[2:5]] == groups


def test_the_route_reference_lists_every_route(studio):
    documented = re.findall(
        r"^\| `(GET|POST) (\S+)` \|", (ROOT / "docs" / "http-api.md").read_text("utf-8"), re.MULTILINE
    )
    served = [
        (route.method, route.path.removeprefix(routes.PREFIX).replace(":.+", "")) for route in routes.build(studio)
    ]
    assert sorted(documented) == sorted(served)


def test_links_in_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_template_is_listed_and_has_a_picture():
    templates = list(ROOT.glob("example_workflows/*.json"))
    listed = (ROOT / "docs" / "nodes.md").read_text("utf-8")
    assert templates and all(f"| {template.stem} |" in listed for template in templates)
    assert all(template.with_suffix(".jpg").exists() for template in templates)
