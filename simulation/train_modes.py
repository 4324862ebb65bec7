"""Train the network of modes on simulated outings alone: `./run tool python -m simulation.train_modes`."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Mode
from analysis.core.timeline import mode_network
from analysis.core.timeline.build import Facts, observe
from analysis.core.timeline.mode_network import KNOWN_MODES, Layers, in_context
from analysis.core.timeline.motion import describe, windows_of
from analysis.core.timeline.trips import ground_steps
from analysis.core.timeline.visits import visits_of
from analysis.geodata.world import offline_world
from simulation.outings import any_outing, any_receiver, receive

SEED = 1
OUTINGS = 30_000
START_MS = 1_772_409_600_000
LESSON_EVERY_S = 120.0  # Windows are drawn by time, so that a logger's many count no more than a phone's few.
MOST_LESSONS = 30  # Of one stretch, or long rides would crowd out short ones.
TRAINS_SHOW_WITHIN_S = 90.0
HIDDEN_UNITS = (64, 32)
EPOCHS, BATCH, LEARNING_RATE, DECAY = 16, 256, 0.004, 0.05
INPUT_NOISE = 0.03  # Keeps it from leaning on details that only the simulator has.


def lessons(outings: int, rng: np.random.Generator) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Windows as the timeline sees them, and each mode's true share of their distance and time. Waiting is on foot."""
    world, inputs, answers = offline_world(), [], []
    for _ in range(outings):
        outing = any_outing(rng)
        receiver = any_receiver(rng)
        if np.isnan(receiver.altitude_error_m) and Mode.LIFT.value in outing.mode:
            continue  # With no heights, these would only teach it to take bicycles for lifts.
        if Mode.RAIL.value in outing.mode and rng.random() * receiver.interval_s > TRAINS_SHOW_WITHIN_S:
            continue  # Sparse points hardly tell a train from a car, and a false train is the worse mistake.
        observed = observe(receive(outing, receiver, rng, START_MS), Facts((), (), (), (), ()), world, {})
        steps = ground_steps(observed.fixes, visits_of(observed.stays, world), world)
        windows = windows_of(steps)
        if not len(windows.first):
            continue
        described = describe(windows, steps.line, observed.fixes)
        ends_s = (steps.line["time_ms"][np.array([windows.first, windows.last])] - START_MS) / 1000
        spent = [outing.spent([mode, ""] if mode == Mode.WALK else [mode], ends_s) for mode in KNOWN_MODES]
        true_m, true_s = np.stack([np.diff(totals, axis=1)[:, 0] for totals in spent], axis=-1)
        for first, stop in windows.stretches:
            seconds, moved_m = windows.seconds[first:stop], true_m[first:stop].sum(axis=1)
            chance = seconds / max(LESSON_EVERY_S, seconds.sum() / MOST_LESSONS)
            drawn = (rng.random(stop - first) < chance) & (moved_m > 10)
            inputs.append(in_context(described[first:stop], seconds)[drawn])
            answers.append(
                (true_m[first:stop][drawn] / moved_m[drawn, None] + true_s[first:stop][drawn] / seconds[drawn, None])
                / 2
            )
    return np.concatenate(inputs), np.concatenate(answers, dtype=np.float32)


def train(inputs: NDArray[np.float32], answers: NDArray[np.float32], rng: np.random.Generator) -> Layers:
    """Least cross-entropy, by Adam with decaying weights and a rate that falls to nothing."""
    sizes = (inputs.shape[1], *HIDDEN_UNITS, answers.shape[1])
    layers = tuple(rng.normal(0, size**-0.5, (size + 1, units)).astype(np.float32) for size, units in pairwise(sizes))
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    batches = np.concatenate(
        [rng.permutation(len(inputs))[: len(inputs) // BATCH * BATCH] for _ in range(EPOCHS)]
    ).reshape(-1, BATCH)
    noise = INPUT_NOISE * rng.standard_normal((16 * BATCH, inputs.shape[1]), np.float32)
    for number, rows in enumerate(batches):
        rate = LEARNING_RATE * min(number / 200, 1 - number / len(batches))
        noisy = inputs[rows] + noise[rng.integers(len(noise) - BATCH) :][:BATCH]
        for layer, slope, mean, square in zip(
            layers, _slopes(layers, noisy, answers[rows]), means, squares, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * layer)
    return layers


def _forward(layers: Layers, inputs: NDArray) -> list[NDArray]:
    """What goes into each layer, and last the probabilities."""
    values = [inputs]
    for layer in layers[:-1]:
        values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
    scores = values[-1] @ layers[-1][:-1] + layers[-1][-1]
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    return [*values, odds / odds.sum(axis=1, keepdims=True)]


def _slopes(layers: Layers, inputs: NDArray, answers: NDArray) -> list[NDArray]:
    *values, chances = _forward(layers, inputs)
    slopes, error = [], (chances - answers) / len(inputs)
    for layer, value in zip(layers[::-1], values[::-1], strict=True):
        slopes.append(np.vstack([value.T @ error, error.sum(axis=0)]))
        if value is not inputs:
            error = error @ layer[:-1].T * (value > 0)
    return slopes[::-1]


def main() -> None:
    rng = np.random.default_rng(SEED)
    layers = train(*lessons(OUTINGS, rng), rng)
    np.savez(
        Path(mode_network.__file__).with_name(mode_network.WEIGHTS_FILE),
        *(layer.astype(np.float16) for layer in layers),
    )
    inputs, answers = lessons(OUTINGS // 20, rng)
    said, true = _forward(layers, inputs)[-1].argmax(axis=1), answers.argmax(axis=1)
    for number, mode in enumerate(KNOWN_MODES):
        print(f"{mode:6} {np.mean(said[true == number] == number):.2f} of {np.sum(true == number):,} new windows right")


if __name__ == "__main__":
    main()
