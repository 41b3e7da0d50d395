"""How scans are matched against born-digital examples.

    python benchmarks/scans.py DIR CACHE [--quick]

DIR has one sub-folder of PDFs per class. A seeded sample of 100, spread over the classes, is rasterised with
skew, blur and noise, recognised, and left out of the base. Readings are kept in the folder CACHE.
The same is done for generated samples, and both fit the weights in models_registry/layout/scans.py.
"""

import io
import json
import random
import sys
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product, zip_longest
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter
from scipy.special import expit

from benchmarks.fit_confidence import fit, logits_left_out
from benchmarks.running import ARGUMENTS, QUICK, few, progress
from documents.privacy import summarise
from documents.reading import Reading, read_pdf, recognise_pdf, render_page
from documents.samples import TEMPLATES, make_sample
from models_registry.layout.methods import MemoryBase

SCANS = 8 if QUICK else 100
BASES = 5 if QUICK else 30
PAGE_INCHES, DPI = 8.3, 200


def scan(data, pages, seed):
    """What an office scanner would make of the first pages."""
    lots, images = np.random.default_rng(seed), []
    for number in range(1, min(pages, 2) + 1):
        image = Image.open(io.BytesIO(render_page(data, number, round(PAGE_INCHES * DPI)))).convert("L")
        shift = tuple(lots.integers(-15, 16, 2).tolist())
        image = image.rotate(
            lots.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, translate=shift, fillcolor=255
        )
        pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.5))) + lots.normal(0, 8, image.size[::-1])
        images.append(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)))
    output = io.BytesIO()
    images[0].save(output, "PDF", resolution=DPI, quality=70, save_all=True, append_images=images[1:])
    return output.getvalue()


def cached(cache, kind, path, read):
    kept = cache / f"{kind}-{path.parent.name}-{path.name}.json"
    if not kept.exists():
        kept.write_text(json.dumps(read(path).to_json()))
    return Reading.from_json(json.loads(kept.read_text()))


def read_original(path):
    return read_pdf(path.read_bytes())


def read_scan(path):
    data = scan(path.read_bytes(), read_original(path).page_count, zlib.crc32(path.name.encode()))
    return recognise_pdf(data, read_pdf(data))


def sample(folder):
    """One file of each class in turn. Every class keeps at least one example."""
    lots = random.Random(0)
    classes = [sorted(path.glob("*.[pP][dD][fF]")) for path in sorted(folder.iterdir()) if path.is_dir()]
    rounds = zip_longest(*(lots.sample(paths, len(paths))[1:] for paths in classes))
    return [path for paths in rounds for path in paths if path][:SCANS]


def read_scans(folder, cache):
    paths = sample(folder)
    with ThreadPoolExecutor(2) as pool:
        scans = pool.map(lambda path: cached(cache, "scan", path, read_scan), paths)
        return dict(zip(paths, progress(scans, "scanning", len(paths)), strict=True))


def generated_scans(cache):
    """The sample generator's templates come in near-twins, which differ in a few sentences."""
    scans = []
    for name, seed in progress(few(product(TEMPLATES, (100, 101)), 6), "scanning samples"):
        path = cache / name.replace("/", "-") / f"{seed}.pdf"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(make_sample(name, seed).data)
        scans.append((name, cached(cache, "generated", path, read_scan)))
    return scans


def cases(originals, scans):
    """Random bases, with from none to many examples of each class: (doubts, right, class) for every scan."""
    lots = random.Random(0)
    for _ in range(BASES):
        known, chosen = lots.choice([0.3, 0.6, 0.8, 0.9]), {}
        for name, members in originals.items():
            if lots.random() < known:
                chosen[name] = lots.sample(members, min(lots.choice([1, 1, 2, 3, 5, 10, 40]), len(members)))
        base = base_of(chosen)
        for name, query in scans:
            if near := base.matcher.scan_neighbourhood(query):
                yield near.doubts(), near.ranking[0] == label_of(name), name


def label_of(name):
    return zlib.crc32(name.encode())


def base_of(originals):
    members = ((label_of(name), member) for name, members in originals.items() for member in members)
    return MemoryBase(examples=((number, *pair) for number, pair in enumerate(members)))


def report(title, scans, base_for):
    found = [(name, base_for(name).match(query)) for name, query in scans]
    right = [bool(m.candidates) and m.candidates[0].label == label_of(name) for name, m in found]
    accepted = [ok for ok, (_, m) in zip(right, found, strict=True) if m.verdict.status == "accepted"]
    unknown = sum(m.verdict.status == "unknown" for _, m in found)
    print(
        f"{title}: {len(found)} scans, best candidate right {sum(right)}, accepted {len(accepted)}, "
        f"wrongly {accepted.count(False)}, unknown {unknown}, "
        f"mean confidence {np.mean([m.confidence for _, m in found]):.2f}"
    )


def report_fit(table, right, names):
    weights = fit(table, right)
    print("intercept", weights[0].round(1), "weights", weights[1:].round(1).tolist())
    unseen = expit(logits_left_out(table, right, names))
    for low, high in pairwise([0, 0.5, 0.8, 0.9, 0.95, 0.97, 1]):
        band = right[(low < unseen) & (unseen <= high)]
        print(f"classes left out of the fit, confidence {low} to {high}: right {band.sum()} of {len(band)}")


def fingerprints(named):
    """An unreadable file has no words, so it counts as an error."""
    return [(name, MemoryBase().fingerprint(summarise(reading))) for name, reading in named]


def measure(title, examples, scans):
    originals = defaultdict(list)
    for name, member in fingerprints(examples):
        originals[name].append(member)
    scans, whole = fingerprints(scans), base_of(originals)
    single = base_of({name: members[:1] for name, members in originals.items()})
    report(f"{title}, all examples", scans, lambda _: whole)
    report(f"{title}, one example a class", scans, lambda _: single)
    report(f"{title}, own class withheld", scans, lambda name: base_of({**originals, name: []}))
    return list(cases(originals, scans))


def main(folder, cache):
    cache.mkdir(parents=True, exist_ok=True)
    scans = read_scans(folder, cache)
    others = [path for path in sorted(folder.glob("*/*.[pP][dD][fF]")) if path not in scans]
    found = measure(
        "folder",
        [
            (path.parent.name, cached(cache, "original", path, read_original))
            for path in progress(few(others, 200), "reading")
        ],
        [(path.parent.name, reading) for path, reading in scans.items()],
    )
    found += measure(
        "generated",
        [
            (name, read_pdf(make_sample(name, seed).data))
            for name in TEMPLATES
            for seed in range(3 if QUICK else 10)
        ],
        generated_scans(cache),
    )
    report_fit(*map(np.array, zip(*found, strict=True)))


if __name__ == "__main__":
    if len(ARGUMENTS) != 2 or not Path(ARGUMENTS[0]).is_dir():
        sys.exit(__doc__)
    main(Path(ARGUMENTS[0]), Path(ARGUMENTS[1]))
