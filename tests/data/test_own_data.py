import gzip
import shutil
import struct
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw, ImageOps

from mlp_course import data
from mlp_course.data.bundled import FILES

SMALL = FILES / "fashion-mnist-small"


def whole(dataset):
    return [np.concatenate(part) for part in zip(dataset.train, dataset.val, dataset.test)]


@pytest.mark.parametrize("layout", ["debian", "torchvision", "unpacked on windows"])
def test_idx_folders(layout, tmp_path):
    if layout == "torchvision":
        data.unpack("fashion-mnist-small", tmp_path)
    for file in SMALL.iterdir():
        if layout == "unpacked on windows":
            (home := tmp_path / file.stem).mkdir()
            (home / file.stem.replace("-idx", ".idx")).write_bytes(
                gzip.decompress(file.read_bytes())
            )
        else:
            shutil.copy(file, tmp_path if layout == "debian" else tmp_path / "FashionMNIST" / "raw")
    for ours, named in zip(whole(data.load(tmp_path)), whole(data.load("fashion-mnist-small"))):
        assert np.array_equal(ours, named)


def test_two_sets_or_half_a_set(tmp_path):
    for name in ("a", "b"):
        shutil.copytree(SMALL, tmp_path / name)
    with pytest.raises(ValueError, match="several data sets"):
        data.load(tmp_path)
    (tmp_path / "a" / "t10k-labels-idx1-ubyte.gz").unlink()
    with pytest.raises(ValueError, match="no file of labels"):
        data.load(tmp_path / "a")


@pytest.mark.parametrize("names", [[-1, 1, 10], [1.0, 2.0, 3.0], ["cat", "dog", "猫"]])
def test_npz_sorted_by_class_is_split_fairly(names, tmp_path):
    np.savez(tmp_path / "d.npz", X=np.arange(210.0), y=np.repeat(names, 70)[:, None])
    dataset = data.load(tmp_path / "d.npz")
    counts = [np.bincount(y).tolist() for _, y in (dataset.train, dataset.val, dataset.test)]
    assert counts == [[50] * 3, [10] * 3, [10] * 3]
    x, y = whole(dataset)
    assert sorted(x.ravel()) == list(range(210))
    assert_array_equal(y, x.ravel() // 70)
    assert dataset.classes == tuple(str(name).removesuffix(".0") for name in names)


def test_npz_with_its_own_test_split_and_colour_last(tmp_path, rng):
    x, y = rng.integers(256, size=(12, 5, 4, 3), dtype=np.uint8), np.arange(12) % 2
    np.savez(tmp_path / "d.npz", x_train=x, y_train=y, x_test=x[:2], y_test=y[:2])
    assert_allclose(data.load(tmp_path / "d.npz").test[0], x[:2].transpose(0, 3, 1, 2) / 255, 1e-6)


X, Y = np.ones((8, 2)), np.arange(8) % 2


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": X}, "has x but no y"),
        ({"images": X, "labels": Y}, "only: images, labels"),
        ({"x": X, "y": Y[1:]}, "8 train inputs but 7 labels"),
        ({"x": X * np.nan, "y": Y}, "NaN"),
        ({"x": X, "y": Y / 3}, "not fractions"),
        ({"x": X, "y": Y * 0}, "at least two classes"),
        ({"x": X, "y": np.arange(8)}, "needs at least 3"),
        ({"x": X, "y": Y.astype(object)}, "astype"),
        ({"x": X, "y": Y, "x_test": X, "y_test": Y + 1}, "Class 2 is in the test data"),
    ],
)
def test_bad_npz(arrays, message, tmp_path):
    np.savez(tmp_path / "d.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        data.load(tmp_path / "d.npz")


@pytest.mark.parametrize("parts", [[""], ["Train", "test"]])
def test_image_folder_as_people_have_it(parts, tmp_path):
    for part in parts:
        for name, shade in [("cafe\u0301", 40), ("猫", 200)]:
            (home := tmp_path / part / name).mkdir(parents=True)
            Image.new("L", (30, 90), shade).save(home / "a.PNG")
            Image.new("RGB", (300, 20), (shade,) * 3).save(home / "照片.JPG")
            Image.new("LA", (9, 9), (shade, 255)).save(home / "c.png")
            Image.fromarray(np.full((9, 9), shade * 257, np.uint16)).save(home / "d.tiff")
            for stray in (".DS_Store", "._a.PNG", "Thumbs.db", "notes.txt"):
                (home / stray).write_bytes(b"junk")
    (tmp_path / "__MACOSX" / "x").mkdir(parents=True)
    (tmp_path / ".ipynb_checkpoints").mkdir()
    dataset = data.load(tmp_path)
    x, y = whole(dataset)
    assert dataset.classes == ("café", "猫")
    assert x.shape == (8 * len(parts), 28, 28)
    assert_allclose(x.mean(axis=(1, 2)) * 255, np.array([40, 200])[y], atol=1)
    (home / "broken.png").write_bytes(b"junk")
    with pytest.raises(ValueError, match="broken.png is not an image"):
        data.load(tmp_path)


def test_colour_and_a_small_common_size_are_kept(tmp_path):
    for name in ("red", "green"):
        (tmp_path / name).mkdir()
        for i in range(3):
            Image.new("RGB", (32, 20), (200 * (name == "red"), 90, i)).save(
                tmp_path / name / f"{i}.png"
            )
    assert data.load(tmp_path).train[0].shape == (2, 3, 20, 32)


def test_one_pixel_scale_whatever_the_dtype(tmp_path, rng):
    x, y = rng.integers(256, size=(8, 4, 4)), Y
    np.savez(tmp_path / "d.npz", x_train=1.0 * x, y_train=y, x_valid=x.astype(np.uint8), y_valid=y)
    dataset = data.load(tmp_path / "d.npz")
    assert_allclose(dataset.val[0], x / 255, 1e-6)
    assert 0.5 < dataset.train[0].max() <= 1
    np.savez(tmp_path / "d.npz", x_train=x, y_train=y, x_test=x / 255, y_test=y)
    with pytest.raises(ValueError, match="Use one scale"):
        data.load(tmp_path / "d.npz")


def test_a_column_that_float32_would_erase(tmp_path):
    np.savez(tmp_path / "d.npz", x=1.7e9 + np.arange(30), y=np.arange(30) % 2)
    with pytest.raises(ValueError, match="Column 0 .* Subtract a constant"):
        data.load(tmp_path / "d.npz")


def test_split_folders_and_results_never_become_classes(tmp_path):
    for part in ("training_set", "test_set"):
        for name in ("cat", "dog"):
            (tmp_path / part / name).mkdir(parents=True)
            for i in range(3):
                Image.new("L", (4, 4)).save(tmp_path / part / name / f"{i}.png")
    for run in (tmp_path / "runs" / "a", tmp_path / "training_set" / "cat" / "run"):
        run.mkdir(parents=True)
        (run / "run.json").touch()
        Image.new("L", (4, 4)).save(run / "curves.png")
    assert data.load(tmp_path).classes == ("cat", "dog")
    assert len(whole(data.load(tmp_path))[1]) == 12
    (tmp_path / "training_set").rename(tmp_path / "first")
    with pytest.raises(ValueError, match="unclear which are the classes"):
        data.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("a.pgm", np.uint16([[0, 13107]])),
        ("a.tif", np.float32([[0, 0.2]])),
        ("a.tif", np.int32([[0, 51]])),
    ],
)
def test_images_of_more_than_8_bits(name, pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / name)
    assert_array_equal(data.open_image(tmp_path / name).convert("L"), [[0, 51]])


@pytest.mark.parametrize("second", ["test", "test1", "valid"])
def test_folders_of_splits_are_not_classes(second, tmp_path):
    for name in ("train", second, "car"):
        (tmp_path / name).mkdir()
        for i in range(3):
            Image.new("L", (4, 4), i + len(name)).save(tmp_path / name / f"{i}.png")
    with pytest.raises(ValueError, match="train/CLASS/ and test/CLASS/"):
        data.load(tmp_path)
    shutil.rmtree(tmp_path / second)
    assert data.load(tmp_path).classes == ("car", "train")


def test_pictures_that_are_passed_over_are_counted(tmp_path, caplog):
    for name in "ab":
        (tmp_path / name).mkdir()
        for i in range(3):
            Image.new("L", (4, 4), i + 3 * ord(name) % 200).save(tmp_path / name / f"{i}.png")
    for extra in ("loose.png", "a/no suffix", "a/.hidden.png", "b/x.tga"):
        shutil.copy(tmp_path / "a" / "0.png", tmp_path / extra)
    (tmp_path / "a" / "notes.txt").touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    data.load(tmp_path)
    assert "Passed over 4 files" in caplog.text


@pytest.mark.parametrize("fill", ["black", "white", "grey", "red"])
def test_a_solid_shape_on_a_transparent_ground_is_kept(fill, tmp_path):
    ImageDraw.Draw(icon := Image.new("RGBA", (64, 64))).ellipse((2, 2, 61, 61), fill=fill)
    icon.save(tmp_path / "icon.png")
    assert np.ptp(data.open_image(tmp_path / "icon.png").convert("L")) > 100


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("odd", [(282, 2, 3, b"72"), (305, 11, 1, struct.pack("<f", 1.5))])
def test_a_photo_is_upright_despite_a_mistyped_tag(orientation, odd, tmp_path, rng):
    image = Image.fromarray(rng.integers(256, size=(4, 6, 3), dtype="u1"))
    for name, tags in [("sound.jpg", []), ("odd.jpg", [odd])]:
        tags = [(274, 3, 1, bytes([orientation])), *tags]
        table = b"".join(struct.pack("<HHI4s", *tag) for tag in tags) + bytes(4)
        image.save(
            tmp_path / name, exif=b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + table
        )
    expected = ImageOps.exif_transpose(Image.open(tmp_path / "sound.jpg"))
    assert_array_equal(data.open_image(tmp_path / "odd.jpg"), expected)
    (exif := Image.Exif())[274] = orientation
    image.save(tmp_path / "a.tif", exif=exif)
    assert_array_equal(
        data.open_image(tmp_path / "a.tif"), ImageOps.exif_transpose(Image.open(tmp_path / "a.tif"))
    )


def test_medmnists_names_and_one_hot_labels(tmp_path, rng):
    x, y = rng.integers(256, size=(3, 12, 8, 8), dtype="u1"), np.arange(12) % 3
    parts = zip(("train", "val", "test"), x)
    arrays = {
        f"{s}_{k}": a for s, part in parts for k, a in (("images", part), ("labels", np.eye(3)[y]))
    }
    np.savez(tmp_path / "d.npz", **arrays)
    dataset = data.load(tmp_path / "d.npz")
    assert_allclose(dataset.val[0], x[1] / 255, 1e-6)
    assert_array_equal(dataset.test[1], y)


def test_loading_a_folder_takes_under_twice_the_memory_of_its_result(tmp_path, rng):
    for i in range(1000):
        (home := tmp_path / str(i % 2)).mkdir(exist_ok=True)
        Image.fromarray(rng.integers(256, size=(64, 64, 3), dtype="u1")).save(home / f"{i}.bmp")
    load = data.load
    tracemalloc.start()
    load(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 1000 * 3 * 64 * 64 * 4
