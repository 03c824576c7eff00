import multiprocessing
import pickle
import platform
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import terrane

# Stone under a plane that rises with x and with z, each at its own rate, so that no two axes can be mixed up.
SLOPE = """
min_y = 0
max_y = 31
sea_level = 3
fields = { height = "x + 2 * z", density = "height - y" }
blocks.lamp = { color = "#ffee00", glows = true }
biomes = { west.where = "x < 5", east = {} }
features.post = { kind = "template", at = [-40, 20, 7], layers = ["l"], legend.l = "lamp" }
export.anvil = { blocks.lamp = "glowstone", biomes = { west = "desert", east = "taiga" } }
"""
AIR, STONE, WATER = range(3)


@pytest.fixture
def slope():
    return terrane.Generator(terrane.World.parse(SLOPE), seed=1, device="cpu", threads=2)


def axes(origin, size, step=1):
    x, y, z = (start + step * np.arange(count) for start, count in zip(origin, size, strict=True))
    y, z, x = np.meshgrid(y, z, x, indexing="ij")
    return x, y, z


def test_blocks_are_u16_in_the_order_y_z_x(slope):
    for origin, size, step in [((-3, -2, -5), (21, 36, 19), 1), ((-30, 0, -9), (5, 7, 300), 3)]:
        x, y, z = axes(origin, size, step)
        expected = np.select([(y < 0) | (y > 31), x + 2 * z > y, y <= 3], [AIR, STONE, WATER], AIR)
        for source in [slope, terrane.Provider(slope)]:
            blocks = source.blocks(origin, size, step)
            assert blocks.dtype == np.uint16 and np.array_equal(blocks, expected)
    assert slope.block_names == ["air", "stone", "water", "lamp"]
    assert slope.world.block_colors[3].tolist() == [255, 238, 0]


def test_a_box_that_a_provider_reads_in_strips_is_whole(slope):
    box = (-1000, 4, -990), (130, 3, 40), 16
    blocks = terrane.Provider(slope).blocks((-40, 20, -600), (1, 2, 1100), 16), terrane.Provider(slope).blocks(*box)
    x, y, z = axes((-40, 20, -600), (1, 2, 1100), 16)
    assert np.array_equal(blocks[0], (x + 2 * z > y) & (y < 32))
    assert np.array_equal(blocks[1], slope.blocks(*box)) and blocks[1].any()


def test_fields_and_expressions_are_sampled(slope):
    for size in [(4, 3, 5), (1100, 1, 1000)]:
        x, y, z = axes((1, 2, 3), size, 2)
        assert np.array_equal(slope.sample("density", (1, 2, 3), size, step=2), x + 2 * z - y)
    assert np.array_equal(slope.sample(["height", "y"], np.array([1, 2, 3]), size, 2), [x + 2 * z, y])


def test_biomes_light_and_far_terrain(slope):
    assert [slope.biome_names[it] for it in slope.biomes((4, 0), (2, 1))[0]] == ["west", "east"]
    assert slope.light((-42, 20, 7), (2, 1, 1))[0, 0].tolist() == [[15, 13], [15, 14]]
    far = slope.far_terrain((-2, 2), (3, 1), step=4)
    assert far.height.tolist() == [[1, 5, 9]] and far.block.tolist() == [[STONE] * 3]
    assert far.water[0, 0] == 3 and np.isnan(far.water[0, 1]) and far.color.shape == (1, 3, 3)


def test_places_are_found(slope):
    assert slope.locate("post") == (-40, 20, 7)
    assert slope.locate("east", center=(-100, 5, 0))[0] >= 5
    assert slope.height((5, 1)) == 6 and slope.height((-50, 0)) is None
    with pytest.raises(ValueError, match="did you mean `post`"):
        slope.locate("pots")


def test_seeds_mean_what_they_mean_on_the_command_line():
    world = terrane.World.parse(SLOPE)
    seeds = [terrane.Generator(world, seed).seed for seed in [-1, 2**64 - 1, "42", np.int8(42), "river", "river"]]
    assert seeds[:4] == [2**64 - 1, 2**64 - 1, 42, 42] and seeds[4] == seeds[5] > 2**32
    with pytest.raises(ValueError):
        terrane.Generator(world, 2**64)
    with pytest.raises(TypeError):
        terrane.Generator(world, 1.5)


def test_a_mistake_in_a_world_file_has_its_line(tmp_path):
    (tmp_path / "w.toml").write_text("sea_level = 3\n\nfields.density = 'hieght - y'\nfields.height = 3")
    with pytest.raises(terrane.WorldError, match=r"w\.toml:3(.|\n)*did you mean `height`") as raised:
        terrane.Generator(tmp_path / "w.toml")
    assert (raised.value.line, raised.value.column) == (3, 19)


def test_bad_arguments_raise(slope, tmp_path):
    (tmp_path / "file").touch()
    provider = terrane.Provider(slope)
    for error, call in [
        (terrane.WorldError, lambda: terrane.World("overwrold")),
        (terrane.WorldError, lambda: slope.sample("nothing", (0, 0, 0), (1, 1, 1))),
        (terrane.DeviceError, lambda: terrane.Generator(slope.world, device="abacus")),
        (terrane.StoreError, lambda: slope.generate(tmp_path / "file", radius=1)),
        (ValueError, lambda: slope.blocks((2_000_000_000, 0, 0), (1, 1, 1))),
        (ValueError, lambda: slope.blocks((0, 0), (1, 1, 1))),
        (ValueError, lambda: slope.export(tmp_path / "save", "java", radius=1)),
        (MemoryError, lambda: slope.blocks((0, 0, 0), (10**6, 10**5, 10**6))),
        (ValueError, lambda: provider.set_block((0, 1, 0), 99)),
        (ValueError, lambda: provider.set_blocks((0, 1, 0), [[[3, 65537]]])),
        (ValueError, lambda: provider.set_blocks((0, 1, 0), [[[3, -1]]])),
    ]:
        with pytest.raises(error):
            call()
    assert provider.block((0, 1, 0)) == "water"


def test_edits_are_saved_and_exported(slope, tmp_path):
    told = []
    report = slope.generate(tmp_path / "w", radius=16, progress=lambda *news: told.append(news))
    assert report.chunks == 4 and told[-1] == (4, 4)
    with terrane.Provider(slope, tmp_path / "w") as provider:
        provider.set_block((0, 30, 0), "oak_stairs[facing=east]")
        provider.set_blocks((1, 30, 0), np.array([[[3], [2]]]))
        with pytest.raises(terrane.StoreError):
            terrane.Provider(slope, tmp_path / "w")
        viewer = provider.viewer((0, 0), 0)
        assert provider.export(tmp_path / "edited", "anvil", radius=16).chunks == 4
        with pytest.warns(UserWarning, match="gets no edit"):
            provider.export(tmp_path / "edited", "anvil", radius=16)
    with pytest.raises(ValueError, match="closed"):
        provider.block((0, 0, 0))

    # A viewer that is still alive does not keep the folder.
    again = terrane.Provider(terrane.Generator.from_save(tmp_path / "w"), tmp_path / "w")
    assert [again.block(at) for at in [(0, 30, 0), (1, 30, 0), (1, 30, 1)]] == [
        "oak_stairs[facing=east]",
        "lamp",
        "water",
    ]
    slope.export(tmp_path / "plain", "anvil", radius=16)
    regions = [(tmp_path / name / "region/r.0.0.mca").read_bytes() for name in ["edited", "plain"]]
    assert regions[0] != regions[1] and viewer


def test_a_viewer_hears_of_its_chunks(slope):
    provider = terrane.Provider(slope)
    viewer = provider.viewer((20, -4), 1)

    def heard(count):
        events = []
        for _ in range(6000):
            events += viewer.poll()
            if len(events) >= count:
                return sorted(events)
            time.sleep(0.01)

    assert heard(9) == [("entered", x, z) for x in [0, 1, 2] for z in [-2, -1, 0]]
    provider.set_block((1, 30, 1), 3)
    assert heard(1) == [("changed", 0, 0)]
    viewer.move_to((1620, -4))
    assert [event[:2] for event in heard(18)[::3]] == [("entered", x) for x in [100, 101, 102]] + [
        ("left", x) for x in [0, 1, 2]
    ]


def test_an_exception_in_progress_stops_the_job(slope, tmp_path):
    with pytest.raises(ZeroDivisionError):
        slope.export(tmp_path / "save", "anvil", radius=8000, progress=lambda done, total: 1 / 0)
    assert not (tmp_path / "save/level.dat").exists()


def test_a_reopened_provider_knows_its_states_and_takes_an_earlier_ones_array_by_its_names(slope, tmp_path):
    with terrane.Provider(slope, tmp_path) as provider:
        provider.set_block((100, 30, 0), "glass")
        provider.set_block((0, 30, 0), "bricks")
        kept, names = provider.blocks((100, 30, 0), (1, 1, 1)), provider.block_names
    with terrane.Provider(slope, tmp_path) as provider:
        assert sorted(provider.block_names) == sorted(names) and provider.block_names != names
        provider.set_blocks((5, 30, 5), kept, names)
        assert provider.block((5, 30, 5)) == "glass"


def test_a_generator_from_a_save_exports_its_edits(slope, tmp_path):
    with terrane.Provider(slope, tmp_path / "w") as provider:
        provider.set_block((0, 30, 0), "no_game_has_this")
    with pytest.raises(ValueError, match="no_game_has_this"):
        terrane.Generator.from_save(tmp_path / "w").export(tmp_path / "save", "anvil", radius=16)
    with pytest.raises(ValueError, match="from_save"):
        terrane.Generator(tmp_path / "w")


def test_reports_and_far_terrain_can_come_back_from_a_worker(slope, tmp_path):
    report, far = slope.generate(tmp_path, radius=16), slope.far_terrain((0, 0), (3, 2))
    assert pickle.loads(pickle.dumps(report)).chunks == 4
    assert np.array_equal(pickle.loads(pickle.dumps(far)).height, far.height, equal_nan=True)


# Unoptimised, as in CI, each would take far longer than the test waits. The signal comes from a thread, which runs only if the GIL is free.
@pytest.mark.parametrize(
    "call",
    [
        "blocks((0, 0, 0), (20_000, 1, 20_000), 16)",
        "light((0, 0, 0), (8, 1, 10**7), 16)",
        "sample(' + '.join(f'sin(x * z + y * {n})' for n in range(6)), (0, 0, 0), (1000, 1000, 1000))",
        "generate('w', radius=80_000)",
        "sample('river_ground', (0, 0, 0), (999, 1, 999), 4096)",
    ],
)
def test_ctrl_c_stops_a_call(call, tmp_path):
    script = f"""
import signal, threading, terrane
signal.signal(signal.SIGINT, signal.default_int_handler)
text = "min_y = 0\\nmax_y = 15\\nfields.density = '9 - y'" + "\\ndrainage.height = 'x / 99'" * {"river" in call}
generator = terrane.Generator(terrane.World.parse(text), threads=1)
threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
generator.{call}
"""
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, timeout=600, check=False)
    assert b"KeyboardInterrupt" in ended.stderr and ended.returncode != -signal.SIGABRT


def test_threads_share_a_generator(slope):
    found = {}

    def sample(n):
        found[n] = slope.sample(f"height + {n}", (1, 0, 1), (1, 1, 1)).item()

    threads = [threading.Thread(target=sample, args=[n]) for n in range(40)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert found == {n: 3 + n for n in range(40)}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Python does not fork")
def test_a_forked_process_goes_on(slope):
    box = (0, 0, 0), (200, 8, 200)
    before = slope.blocks(*box)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(int((slope.blocks(*box) != before).any()))
    )
    child.daemon = True
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Python does not fork")
def test_a_forked_process_cannot_edit_or_unlock_and_an_exit_saves(tmp_path):
    script = f"""
import os, sys, threading, time, pytest, terrane
generator = terrane.Generator(terrane.World.parse({SLOPE!r}))
provider = terrane.Provider(generator, "w")
if os.fork() == 0:
    pytest.raises(ValueError, provider.set_block, (0, 30, 0), "lamp")
    sys.exit()
assert os.wait()[1] == 0
pytest.raises(terrane.StoreError, terrane.Provider, generator, "w")
threading.Thread(target=lambda kept: time.sleep(1000), args=[provider], daemon=True).start()
provider.set_block((1, 30, 0), "lamp")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    provider = terrane.Provider(terrane.Generator.from_save(tmp_path / "w"), tmp_path / "w")
    assert [provider.block((x, 30, 0)) for x in [0, 1]] == ["air", "lamp"]


def test_blocks_can_come_from_a_field_of_packed_records(slope):
    records, provider = np.zeros((1, 1, 3), [("flag", "u1"), ("id", "f8")]), terrane.Provider(slope)
    records["id"] = [3, 1, 2]
    provider.set_blocks((0, 30, 0), records["id"])
    assert provider.blocks((0, 30, 0), (3, 1, 1)).tolist() == [[[3, 1, 2]]]


@pytest.mark.opencl
@pytest.mark.parametrize("first", ["pyopencl", "terrane"])
def test_pyopencl_works_in_the_same_process(first):
    script = f"""
import os, sys
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
import {first}, numpy as np, pyopencl as cl, pyopencl.array, terrane
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
generator = terrane.Generator(terrane.World.parse("fields.density = 'x / 2 - y'"), device="opencl")
values = cl.array.to_device(queue, generator.sample("density", (0, 0, 0), (3, 1, 1)))
print((values * 2).get().ravel().tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[0.0, 1.0, 2.0]\n"


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_of_the_manual_run(page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[3] / page).read_text("utf-8"), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-W", "error", "-c", "\n".join(examples)], cwd=tmp_path, check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="it names the C library")
def test_the_callers_floating_point_mode_changes_no_value():
    downward = {"x86_64": 0x400, "aarch64": 0x800000}[platform.machine()]
    script = f"""
import ctypes, numpy as np, terrane
assert ctypes.CDLL("libm.so.6").fesetround({downward}) == 0
generator = terrane.Generator("flat", device="cpu")
for side in [1, 2048]:
    assert (generator.sample("1 / y", (0, 3, 0), (side, 1, side)).view("u4") == 0x3EAAAAAB).all()
assert (np.float32(1) / np.float32(3)).view("u4") == 0x3EAAAAAA
"""
    subprocess.run([sys.executable, "-c", script], check=True)
