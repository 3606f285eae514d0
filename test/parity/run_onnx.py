"""run_onnx.py FOLDER: runs a converted model's graphs in onnxruntime, with JSON in and out."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy
import onnxruntime

import onnx

folder = Path(sys.argv[1])
manifest = json.loads((folder / "spanwise.json").read_text(encoding="utf-8"))
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1


def run(name: str, *calls: list[Any]) -> list[numpy.ndarray]:
    onnx.checker.check_model(folder / name)
    session = onnxruntime.InferenceSession(folder / name, options, providers=["CPUExecutionProvider"])
    names = [port.name for port in session.get_inputs()]
    return [session.run(None, dict(zip(names, inputs, strict=True)))[0] for inputs in calls]


given = json.load(sys.stdin)
inputs = [numpy.array(tensor["data"], numpy.int64).reshape(tensor["dims"]) for tensor in given["inputs"]]
[encoded] = run(manifest["encoder"]["graph"], inputs)
words = numpy.array(given["words"], numpy.float32).reshape(len(given["contexts"]), -1)
[cached] = run(manifest["transition"]["precompute"], [words])
scores = run(manifest["transition"]["step"], *([cached, numpy.array(row, numpy.int64)] for row in given["contexts"]))
results = {"encoded": encoded, "cached": cached, "scores": numpy.stack(scores)}
json.dump({name: values.ravel().tolist() for name, values in results.items()}, sys.stdout)
