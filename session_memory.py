"""The session nodes. Saved workflows keep widgets and outputs by position: only ever append to them."""

from collections.abc import Sequence
from typing import Any

from . import comfy_host
from .session_core.learning import briefing
from .session_core.model import limits
from .session_core.nodes import editor, favorites, reader
from .session_core.nodes.console import printable_errors
from .session_core.nodes.sockets import CATEGORY, Socket, Sockets, always, choice, integer, paragraph, switch, texts


def _session_id() -> Socket:
    return "STRING", {"default": "my_project", "tooltip": "The session's name. Nodes with the same name share it."}


class Reader:
    CATEGORY = CATEGORY
    DESCRIPTION = "Turns a session's runs, ratings and notes into text for the LLM that writes your prompts."
    SEARCH_ALIASES = ("llm memory", "system prompt", "taste", "recall", "feedback loop")
    FUNCTION = "read"
    RETURN_TYPES = ("STRING", "STRING", "INT", "STRING", "STRING", "STRING", "STRING")
    RETURN_NAMES = (
        "session_memory",
        "session_feedback",
        "run_count",
        "session_id",
        "system_prompt",
        "liked_tags",
        "avoid_tags",
    )
    OUTPUT_TOOLTIPS = (
        "The summary of every run, whole. It holds no ratings.",
        "REPLICATE and AVOID directives and notes, each quoting its prompt.",
        "How many runs have been stored since the last reset, without imported ones.",
        "The session's name. Wire it to the Writer, so that both are on one session.",
        "base_prompt, rules, learned traits, notes, best prompts and what has been tried. Wire this into the LLM.",
        "The traits you like, as tags. With no LLM, join them to the positive prompt.",
        "The traits you dislike, as tags, for the negative prompt.",
    )

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        budget = briefing.Options().token_budget
        return {
            "required": {
                "session_id": _session_id(),
                "reset_session": switch("Move the session to the trash and start again. Switches itself off."),
                "max_runs": integer(
                    0, 0, 100_000, "Show only the last N runs in session_memory and session_feedback. 0 shows all."
                ),
            },
            "optional": {
                "token_budget": integer(
                    budget, 0, limits.TOKEN_BUDGET, "The most tokens that system_prompt adds to base_prompt."
                ),
                "direction": choice(
                    briefing.DIRECTIONS,
                    "explore moves to new subjects; refine stays near the best prompts; continue keeps the characters.",
                ),
                "freeze": switch("Hold the outputs as they are, so that tuning the sampler calls no LLM."),
                "base_prompt": paragraph("Your own instructions to the LLM. They open system_prompt."),
                "prompts_per_run": integer(
                    0,
                    0,
                    limits.PROMPTS_PER_RUN,
                    "Ask the LLM for this many prompts. A short reply with none stops the job. 0 says nothing.",
                ),
                "inherit_from": (
                    "STRING",
                    {"default": "", "tooltip": "Sessions whose look this one starts from, separated by commas."},
                ),
            },
        }

    @classmethod
    def IS_CHANGED(
        cls, session_id: str | None = None, reset_session: bool | None = False, freeze: bool | None = False, **_: Any
    ) -> str:
        return comfy_host.studio.reader.fingerprint(session_id, reset_session, freeze)

    @printable_errors()
    def read(
        self, session_id: str, reset_session: bool, max_runs: int, freeze: bool = False, **options: Any
    ) -> reader.Outputs:
        comfy_host.studio.wiring.reader_got(session_id=session_id, prompts_per_run=options.get("prompts_per_run"))
        return comfy_host.studio.reader.read(session_id, reset_session, max_runs, freeze, briefing.Options(**options))


class Writer:
    CATEGORY = CATEGORY
    DESCRIPTION = "Stores the LLM's prompts, and a summary if you have one, as a run of the session."
    SEARCH_ALIASES = ("save prompts", "prompt history", "prompt log", "remember")
    FUNCTION = "write"
    INPUT_IS_LIST = True
    OUTPUT_NODE = True
    RETURN_TYPES = ("STRING", "STRING")
    RETURN_NAMES = ("run_summary", "session_id")
    OUTPUT_TOOLTIPS = ("The summary, passed through.", "The session's name, for the Feedback Editor.")

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        return {
            "required": {
                "session_id": _session_id(),
                "prompt": paragraph("The LLM's reply, or a list of prompts. This is what you rate."),
                "summary": paragraph("What session_memory says of this run. Leave it empty to use the prompts."),
                "max_runs": integer(
                    0,
                    0,
                    100_000,
                    "Delete all but the last N runs. Rated text, stars, notes and liked originals stay. 0 keeps all.",
                ),
            }
        }

    @classmethod
    def IS_CHANGED(cls, **_: Any) -> float:
        # Writing the same reply again changes nothing, and it tells the Editor which run this execution's images join.
        return always()

    @printable_errors()
    def write(
        self, session_id: list[str], prompt: list[str], summary: list[str], max_runs: list[int]
    ) -> tuple[str, str]:
        name = limits.single(session_id, "session_id")
        comfy_host.studio.writer.write(name, prompt, texts(summary), limits.single(max_runs, "max_runs"))
        return "\n".join(dict.fromkeys(texts(summary))), name


class FeedbackEditor:
    CATEGORY = CATEGORY
    DESCRIPTION = "Shows each run's prompts and images for you to rate. It can pause the workflow until you have."
    SEARCH_ALIASES = ("rate", "review", "stars", "gallery", "pause", "image picker", "image filter")
    FUNCTION = "review"
    INPUT_IS_LIST = True
    OUTPUT_NODE = True
    RETURN_TYPES = ("IMAGE",)
    RETURN_NAMES = ("liked_images",)
    OUTPUT_IS_LIST = (True,)
    OUTPUT_TOOLTIPS = ("After a pause, the pictures rated 4-5, at full size. With none, the branch is skipped.",)

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        return {
            "required": {
                "session_id": _session_id(),
                "mode": choice(editor.MODES, "blocking pauses the workflow until you press Save Feedback."),
                "num_prompts": integer(0, 0, limits.PROMPTS_PER_RUN, "How many prompts made the images. 0: as found."),
                "batch_count": integer(1, 1, 1000, "How many jobs make one run. Run queues a multiple of it."),
            },
            "optional": {
                "run_summary": ("STRING", {"forceInput": True, "tooltip": "From the Writer whose run this reviews."}),
                "thumbnail_images": ("IMAGE", {"tooltip": "The run's images: one batch, or a batch for each prompt."}),
                "image_order": choice(
                    editor.IMAGE_ORDERS, "Which prompt each image of a batch is from: 1 2 1 2, or grouped 1 1 2 2."
                ),
                "timeout_seconds": integer(0, 0, 604_800, "End a pause after this long. 0 waits for ever."),
                "keep_originals": choice(
                    editor.KEEP_ORIGINALS,
                    "Full-size copies. liked keeps those rated 4-5 or marked best, and the newest 2 GB of the rest.",
                ),
                "prompt": (
                    "STRING",
                    {"forceInput": True, "tooltip": "With no Writer: the sampler's prompt, if a node computes it."},
                ),
                "video": ("VIDEO", {"tooltip": "The run's clips. Each is stored and rated as one picture."}),
            },
        }

    @classmethod
    def IS_CHANGED(cls, **_: Any) -> float:
        # Every pass must be counted, and every queue in blocking mode must pause.
        return always()

    async def review(
        self,
        session_id: list[str],
        thumbnail_images: Sequence[Any] = (),
        run_summary: Any = None,
        prompt: Sequence[str] = (),
        video: Sequence[Any] = (),
        **settings: list[Any],
    ) -> tuple[list[Any]]:
        studio = comfy_host.studio
        with printable_errors():
            chosen = editor.Settings(**{name: limits.single(values, name) for name, values in settings.items()})
            given = (
                [one for one in values or () if one is not None] for values in (thumbnail_images, video, texts(prompt))
            )
            studio.wiring.check_without_writer()
            return (await studio.editor.review(session_id, chosen, editor.Inputs(*given)) or studio.host.nothing(),)


class PromptList:
    CATEGORY = CATEGORY
    DESCRIPTION = "Splits an LLM's reply into a list of prompts for the sampler, without its reasoning and chat."
    SEARCH_ALIASES = ("split prompts", "parse llm reply", "text to list", "strip thinking")
    FUNCTION = "split"
    RETURN_TYPES = ("STRING", "INT", "STRING")
    RETURN_NAMES = ("prompts", "count", "negatives")
    OUTPUT_IS_LIST = (True, False, True)
    OUTPUT_TOOLTIPS = (
        "The prompts. Nodes downstream run once for each.",
        "How many there are.",
        "Each prompt's negative, or empty text. After Pick, take them from a second Prompt List.",
    )

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        return {
            "required": {
                "text": paragraph("The LLM's reply, or Pick's prompts to get their negatives."),
                "count": integer(
                    0,
                    0,
                    limits.PROMPTS_PER_RUN,
                    "How many prompts to expect; any other number is an error. 0: as found.",
                ),
            }
        }

    @classmethod
    def IS_CHANGED(cls, **_: Any) -> bool:
        return comfy_host.studio.prompt_lists.fingerprint()

    @printable_errors()
    def split(self, text: str | list[str], count: int) -> tuple[list[str], int, list[str]]:
        pairs = comfy_host.studio.prompt_lists.split(texts(text), count)
        return [pair.positive for pair in pairs], len(pairs), [pair.negative for pair in pairs]


class Favorites:
    CATEGORY = CATEGORY
    DESCRIPTION = "The best-rated prompts of a session and their images, for reference-image nodes or a vision LLM."
    SEARCH_ALIASES = ("favourites", "best prompts", "top rated", "reference images")
    FUNCTION = "pick"
    RETURN_TYPES = ("STRING", "IMAGE", "INT")
    RETURN_NAMES = ("prompts", "images", "seeds")
    OUTPUT_IS_LIST = (True, True, True)
    OUTPUT_TOOLTIPS = (
        "The best prompts. With none, nodes that need them are skipped.",
        "Each prompt's best picture, in the same order, and at full size if its original is kept.",
        "The seed of each of those pictures.",
    )

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        return {
            "required": {
                "session_id": _session_id(),
                "min_rating": integer(4, 1, 5, "The fewest stars that a favorite has."),
                "limit": integer(4, 1, favorites.MOST, "The most favorites to give."),
            }
        }

    @classmethod
    def IS_CHANGED(cls, session_id: str | None = None, min_rating: int | None = None, limit: int | None = None) -> str:
        return comfy_host.studio.favorites.fingerprint(session_id, min_rating, limit)

    @printable_errors()
    def pick(self, session_id: str, min_rating: int, limit: int) -> tuple[list[Any], list[Any], list[Any]]:
        return comfy_host.studio.favorites.outputs(session_id, min_rating, limit)


class Pick:
    CATEGORY = CATEGORY
    DESCRIPTION = "Of many prompts or pictures, keeps the few that your ratings say you will like best."
    SEARCH_ALIASES = ("best of", "rank", "filter by taste", "aesthetic score", "choose prompts")
    FUNCTION = "pick"
    INPUT_IS_LIST = True
    RETURN_TYPES = ("STRING", "IMAGE", "FLOAT")
    RETURN_NAMES = ("prompts", "images", "stars")
    OUTPUT_IS_LIST = (True, True, True)
    OUTPUT_TOOLTIPS = (
        "The kept prompts, best first. Wire them to the text encoder and the Writer.",
        "The kept pictures, best first, each in the same place as its prompt.",
        "The stars predicted for each. 0 until something has been rated.",
    )

    @classmethod
    def INPUT_TYPES(cls) -> Sockets:
        return {
            "required": {
                "session_id": _session_id(),
                "keep": integer(4, 1, limits.IMAGES_PER_PASS, "How many to keep. With no ratings, the first ones."),
            },
            "optional": {
                "prompts": ("STRING", {"forceInput": True, "tooltip": "A list of prompts, such as Prompt List gives."}),
                "images": ("IMAGE", {"tooltip": "One batch, or a batch for each prompt."}),
            },
        }

    @classmethod
    def IS_CHANGED(cls, session_id: Sequence[str | None] = (None,), **_: Any) -> str:
        return comfy_host.studio.pick.fingerprint(session_id[0])

    @printable_errors()
    def pick(
        self, session_id: list[str], keep: list[int], prompts: Sequence[str] = (), images: Sequence[Any] = ()
    ) -> tuple[list[Any], ...]:
        studio = comfy_host.studio
        batches = [batch for batch in images if batch is not None]
        kept = studio.pick.pick(
            limits.single(session_id, "session_id"), limits.single(keep, "keep"), texts(prompts), batches
        )
        return tuple(found or studio.host.nothing() for found in kept)
