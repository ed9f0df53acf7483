"""Earlier formats of result records and manifest entries, brought to today's as they are read.

Files are never rewritten for this. Format 1 did not say what an estimator's diagnostics are, so this is the
one place that knows the names of those that existed then.
"""

from experiments.store.recipes import Tree, with_given

FORMAT = 3
"""Format 2 is read as it is, since 3 adds only arrays that a result may lack."""

_NEW_IN_2: Tree = {"note": None, "tags": {}, "declared": {}, "arguments": []}
_CAPTIONS_OF_1 = {
    "beta": "The β that sLDA chose",
    "reconstruction": "Mean squared reconstruction error ↓",
    "examples": "Test images, and what is decoded from their numerical labels",
}


def _recipe_from_1(recipe: Tree) -> Tree:
    protocol = recipe["protocol"]
    if protocol.get("class") == "Classification":
        protocol = {key: value for key, value in protocol.items() if key != "record"}
    return {**recipe, "protocol": protocol}


def record_from_1(record: Tree) -> Tree:
    details = record["details"]
    chose = "betas" in details and len(record["recipe"]["algorithm"].get("betas", ())) != 1
    declared = {
        "errors": [name for name in record["values"] if name.startswith("reconstruction_")],
        "curves": [name for name in record["curves"] if name == "objective"],
        "choices": {"beta": details["betas"]} if chose else {},
        "captions": _CAPTIONS_OF_1,
        "image_shape": [8, 8] if "examples" in details and record["dataset"] == "digits" else None,
    }
    return {**record, "recipe": _recipe_from_1(record["recipe"]), "declared": declared, "unrecorded": []}


def setting_from_1(setting: Tree) -> Tree:
    recipe, config = _recipe_from_1(setting["recipe"]), setting["config"]
    protocol = {
        key: value for key, value in config["protocol"].items() if key in {"_target_", *recipe["protocol"]}
    }
    recipe = with_given(recipe, {"algorithm": config["algorithm"], "protocol": protocol})
    return {**setting, "recipe": recipe, "defaults": {}, "config": _NEW_IN_2 | config}
