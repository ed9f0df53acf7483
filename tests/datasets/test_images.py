"""Columns of pictures: finding them, reading them as they are meant, and refusing bad ones."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from mltoolkit.core.pictures import Picture
from mltoolkit.datasets import Dataset, load
from mltoolkit.evaluation.copies import groups_of

RED, WHITE, GREY = [255, 0, 0], [255] * 3, [100] * 3


def saved(image, form="PNG", **options):
    image.save(buffer := io.BytesIO(), form, **options)
    return buffer.getvalue()


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "my photos").mkdir()
    for row in range(4):
        Image.new("RGB", (8, 8), (60 * row, 0, 0)).save(tmp_path / f"my photos/a day at sea {row}.PNG")
    rows = [f"my photos/a day at sea {row}.PNG,{row % 2},{row // 2}\n" for row in range(4)]
    (tmp_path / "a.csv").write_text("file,sea,sun\n" + "".join(rows))
    return tmp_path / "a.csv"


def test_paths_and_ticks_need_no_option(sheet):
    data = load(sheet)
    assert (list(data.images), data.text, data.X.shape) == (["file"], {}, (4, 0))
    assert data.label_names == ["sea", "sun"]
    assert [each.pixels(1)[0, 0, 0] for each in data.images["file"]] == [0, 60, 120, 180]
    assert load(sheet, images=0, labels=-2).checksum == data.checksum
    assert len(load(sheet, test_path=sheet, part="test").images["file"]) == 4
    sheet.write_text(sheet.read_text().replace("/", "\\"))
    assert load(sheet).checksum == data.checksum


def test_beside_a_number_a_tick_may_be_a_feature(sheet):
    pd.read_csv(sheet).assign(depth=[2.5, 1, 7, 3]).to_csv(sheet, index=False)
    with pytest.raises(ValueError, match="Give `labels`"):
        load(sheet)
    assert list(load(sheet, labels=["sea", "sun"]).images) == ["file"]
    shutil.rmtree(sheet.with_name("my photos"))
    data = load(sheet, labels=["sea", "sun"])
    assert (data.images, data.text, data.feature_names) == ({}, {}, ["depth"])


def test_the_content_makes_the_checksum_and_the_copies(sheet):
    before = load(sheet)
    paths = list(before.images["file"])
    assert (
        Dataset(before.X, before.Y, [], ["sea", "sun"], "b", images={"file": paths}).checksum
        == before.checksum
    )
    assert groups_of(before) is None
    shutil.copy(paths[0], paths[2])
    assert load(sheet).checksum != before.checksum
    assert groups_of(load(sheet)).tolist() == [0, 1, 0, 2]
    with pytest.raises(ValueError, match="changed after it was loaded"):
        paths[2].pixels(1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: shutil.rmtree(path.parent), "is missing"),
        (lambda path: path.write_text("<html>"), "is damaged"),
        (lambda path: path.write_bytes(saved(Image.effect_noise((99, 99), 50), "JPEG")[:-900]), "is damaged"),
        (lambda path: Image.new("1", (9000, 9000)).save(path), "has more than the limit"),
    ],
)
def test_a_bad_picture_is_refused_with_its_line(sheet, spoil, message):
    spoil(sheet.parent / "my photos/a day at sea 0.PNG")
    with pytest.raises(ValueError, match=rf"line 2: the picture .*sea 0.PNG' in 'file' {message}"):
        load(sheet)


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (saved(Image.new("L", (4, 4), 100)), GREY),
        (saved(Image.new("I;16", (4, 4), 100 * 257)), GREY),
        (saved(Image.new("RGB", (4, 4), "red").quantize(), "GIF"), RED),
        (saved(Image.new("RGB", (4, 4), "red").quantize(), transparency=0), WHITE),
        (saved(Image.new("RGBA", (4, 4), (9, 9, 9, 0))), WHITE),
        (saved(Image.new("LA", (4, 4), (100, 255))), GREY),
        (saved(Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "JPEG"), RED),
    ],
    ids=["grey", "16 bits", "palette", "clear palette", "clear", "opaque", "CMYK"],
)
def test_every_mode_gives_its_colour(content, colour):
    np.testing.assert_allclose(Picture.of(content).pixels(2)[0, 0], colour, atol=1)


def test_a_picture_is_turned_as_its_exif_says():
    upright, exif = Image.linear_gradient("L"), Image.Exif()
    exif[0x0112] = 6
    lying = saved(upright.rotate(90), "JPEG", exif=exif)
    np.testing.assert_allclose(Picture.of(lying).pixels(8), Picture.of(saved(upright)).pixels(8), atol=3)
