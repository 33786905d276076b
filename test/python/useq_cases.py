"""Prints seeded useq sequences, each as the library saves it and with the events that it gives."""

import json
import random
import sys
from typing import Any

import useq

MODES = [mode.value for mode in useq.OrderMode]


def grid(rng: random.Random, *, may_be_absolute: bool) -> dict[str, Any]:
    about = {"relative_to": rng.choice(["center", "top_left"])}
    kinds = [
        {"rows": rng.randint(1, 4), "columns": rng.randint(1, 4), **about},
        {"width": rng.uniform(5, 50), "height": rng.uniform(5, 40), **about},
        {"top": rng.uniform(0, 30), "bottom": -9, "left": rng.uniform(-30, 60), "right": 12},
    ]
    view = {"fov_width": 20, "fov_height": 16, "overlap": rng.choice([0, 10, (5, 20)])}
    return {**rng.choice(kinds[: 3 if may_be_absolute else 2]), **view, "mode": rng.choice(MODES)}


def plate(rng: random.Random) -> useq.WellPlatePlan:
    custom = {"rows": 3, "columns": 3, "well_spacing": (5, 7), "well_size": 4}
    return useq.WellPlatePlan(
        plate=rng.choice([6, 12, "24-well", 48, 96, 384, custom]),
        a1_center_xy=(rng.uniform(-99, 99), rng.uniform(-99, 99)),
        rotation=rng.choice([None, rng.uniform(-9, 9)]),
        selected_wells=rng.choice([([0, 1], [2, 0]), (slice(2), slice(1, 3)), (1, 1)]),
        well_points_plan=rng.choice([useq.RelativePosition(), grid(rng, may_be_absolute=False)]),
    )


def z_plan(rng: random.Random) -> dict[str, Any]:
    step = rng.choice([0.1, 0.25, 1.5])
    few = [round(rng.uniform(-5, 5), 2) for _ in range(rng.randint(1, 4))]
    kinds = [
        {"bottom": 2, "top": 2 + step * rng.randint(0, 3), "step": step},
        {"above": step * rng.randint(0, 2), "below": step, "step": step},
        {"range": step * rng.randint(1, 4), "step": step},
        {"relative": few},
        {"absolute": few},
    ]
    return {**rng.choice(kinds), "go_up": rng.random() < 0.6}


def phase(rng: random.Random) -> dict[str, Any]:
    interval = rng.choice([0.1, 2, 90])
    kinds = [
        {"interval": rng.choice([0, interval, {"minutes": 2}]), "loops": rng.randint(1, 3)},
        {"duration": interval, "loops": rng.randint(2, 3)},
        {"duration": interval * rng.choice([1, 2.5]), "interval": interval},
    ]
    return rng.choice(kinds)


def channel(rng: random.Random, config: str, *, has_planes: bool) -> dict[str, Any]:
    return {
        "config": config,
        "exposure": rng.randint(1, 99),
        "do_stack": rng.random() < 0.6,
        "z_offset": rng.choice([0, 0.5]) if has_planes else 0,
        "acquire_every": rng.choice([1, 1, 2, 3]),
    }


def sequence(rng: random.Random) -> useq.MDASequence:
    order = rng.sample(["t", rng.choice(["pg", "gp"]), "c", "z"], 4)
    places = [{axis: rng.uniform(-40, 40) for axis in "xyz"} for _ in range(rng.randint(1, 3))]
    planes = z_plan(rng) if rng.random() < 0.7 else None
    configs = rng.sample(["Pattern", "DAPI", "FITC"], rng.randint(0, 3))
    layout = rng.choice(["list", "list", "grid", "own grids", "plate"])

    if layout == "own grids":
        order = [*rng.sample("tcz", 3), "p"]
        for place in places:
            place["sequence"] = {"grid_plan": grid(rng, may_be_absolute=False)}

    return useq.MDASequence(
        metadata={"pymmcore_widgets": {"version": "0.9.1", "save_dir": "C:\\data"}},
        axis_order="".join(order),
        stage_positions=plate(rng) if layout == "plate" else places,
        grid_plan=grid(rng, may_be_absolute=True) if layout == "grid" else None,
        channels=[channel(rng, it, has_planes=planes is not None) for it in configs],
        z_plan=planes,
        time_plan=rng.choice([None, phase(rng), [phase(rng), phase(rng)]]),
        keep_shutter_open_across=rng.choice(["", "z"]),
    )


def case(seed: int) -> dict[str, Any]:
    rng = random.Random(seed)
    it = sequence(rng)
    saved = [it.yaml(), it.model_dump_json(), it.model_dump_json(exclude_unset=True, indent=2)]
    events = [
        [e.channel and e.channel.config, e.exposure, e.x_pos, e.y_pos, e.z_pos, e.min_start_time]
        for e in it
    ]
    return {"text": saved[seed % 3], "events": events}


if __name__ == "__main__":
    print(json.dumps([case(seed) for seed in range(int(sys.argv[1]))]))
