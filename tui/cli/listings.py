"""What `worlds` and `learners` print."""

from typing import Any

from rl_core import BUILT_IN, LEARNERS, load_world
from rl_core.runs.learner_spec import parse_learner
from rl_core.worlds.files.world_file import GYM
from rl_core.worlds.generated import GENERATORS
from tui.cli.printing import Printer, print_json


def worlds(options: dict[str, Any]) -> None:
    built_in = [load_world(name) for name in BUILT_IN]
    if options["as_json"]:
        keys = ("name", "width", "height", "description", "source")
        print_json([{key: getattr(world, key) for key in keys} for world in built_in])
        return
    rows = [
        [w.name, f"{w.width}x{w.height}" if w.has_map else "no map", w.description]
        for w in built_in
    ]
    rows += [[f"{kind}:WxH", "", description] for kind, description in GENERATORS.items()]
    rows.append([f"{GYM}ID", "", "A Gymnasium environment that has a table P, such as Taxi-v4"])
    Printer(options).table([["world", "size", "description"], *rows], text_columns=3)


def learners(options: dict[str, Any]) -> None:
    specs = [parse_learner(name) for name in LEARNERS]
    if options["as_json"]:
        keys = ("name", "default", "range", "help")
        print_json(
            [
                {
                    "name": spec.name,
                    "description": spec.summary,
                    "settings": [{key: getattr(s, key) for key in keys} for s in spec.settings],
                }
                for spec in specs
            ]
        )
        return
    printer, described = Printer(options), set()
    for spec in specs:
        printer.say(spec.name, bold=True)
        printer.say(f"  {spec.summary}")
        fresh = [setting for setting in spec.settings if setting not in described]
        if repeated := [s for s in spec.settings if s in described]:
            printer.say(
                f"  {', '.join(f'{s.name}={s.default_text()}' for s in repeated)}: as above"
            )
        for setting in fresh:
            printer.say(f"  {f'{setting.name}={setting.default_text()}':<19} {setting.help}")
            printer.say(f"  {'':<19} ({setting.range})")
            if setting.slippery_default:
                printer.say(
                    f"  {'':<19} By default {setting.slippery_default} where noise is over 0.5"
                )
            if setting.mapless_default:
                printer.say(f"  {'':<19} By default {setting.mapless_default} without a map")
        described.update(fresh)
    printer.say()
    printer.say("Give settings as NAME:key=value,key=value, and your own learner as FILE.py.")
