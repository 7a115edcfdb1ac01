"""A neural network with one hidden layer, trained online with Adam.

The first hidden units, one per output, are linear and start at given weights. So it begins as a sensible linear model
and learns what that misses. Answers come from a running average of the weights, which is steadier than the latest.
"""

from typing import NamedTuple

import numpy as np

from models.compute.algebra import add, dot, f32, multiply, put
from models.compute.arrays import Array, Record, record, zeros
from models.compute.compiling import kernel

HIDDEN = 32
AVERAGED_STEPS = 500


class Network(NamedTuple):
    weights: Array  # a row per input, then a row per output
    average: Array
    momentum: Array
    variance: Array
    floors: Array
    gradient: Array
    inputs: Array
    hidden: Array
    outputs: Array  # a row per output; `learn` reads the loss's slopes from here
    back: Array
    tally: Record


def new_network(prior: Array, most_rows: int, seed: int) -> Network:
    """`prior` has a row of linear weights for each output."""
    outputs, inputs = prior.shape
    weights, average, momentum, variance, gradient = (zeros((inputs + outputs, HIDDEN)) for _ in range(5))
    weights[:inputs] = np.random.default_rng(seed).normal(0, inputs**-0.5, (inputs, HIDDEN))
    weights[:inputs, :outputs] = prior.T
    weights[inputs:, :outputs] = np.eye(outputs)
    average[:] = weights
    floors = np.where(np.arange(HIDDEN) < outputs, -1e30, 0).astype(np.float32)
    rows = (
        zeros((most_rows, inputs)),
        zeros((most_rows, HIDDEN)),
        zeros((outputs, most_rows)),
        zeros((most_rows, HIDDEN)),
    )
    return Network(weights, average, momentum, variance, floors, gradient, *rows, record(steps=0))


@kernel
def forward(network: Network, weights: Array, inputs: Array, count: int) -> None:
    hidden, width = network.hidden, inputs.shape[1]
    multiply(inputs, weights, hidden, count, width)
    for i in range(count):
        for unit in range(HIDDEN):
            hidden[i, unit] = max(hidden[i, unit], network.floors[unit])
    for output in range(len(network.outputs)):
        for i in range(count):
            network.outputs[output, i] = dot(hidden, i, weights, width + output)


@kernel
def learn(network: Network, count: int, rate: float, decay: float) -> None:
    """Take a step, after `forward` on `inputs` and once `outputs` has been overwritten with the loss's slopes."""
    weights, gradient, hidden, back = network.weights, network.gradient, network.hidden, network.back
    width = network.inputs.shape[1]
    gradient[width:] = 0
    for i in range(count):
        put(back, i, f32(0), back, i)
        for output in range(len(network.outputs)):
            add(gradient, width + output, network.outputs[output, i], hidden, i)
            add(back, i, network.outputs[output, i], weights, width + output)
        for unit in range(HIDDEN):
            back[i, unit] = back[i, unit] if hidden[i, unit] > network.floors[unit] else f32(0)
    multiply(network.inputs.T, back, gradient, width, count)

    network.tally.steps += 1
    memory = f32(max(0.002, 1 / network.tally.steps))
    blend = f32(max(1 / AVERAGED_STEPS, 4 / (3 + network.tally.steps)))
    for row in range(len(weights)):
        for unit in range(HIDDEN):
            slope = gradient[row, unit] + f32(1e-12)  # keeps an idle unit's numbers from going subnormal, which is slow
            momentum = network.momentum[row, unit] = f32(0.9) * network.momentum[row, unit] + f32(0.1) * slope
            variance = network.variance[row, unit] + memory * (slope * slope - network.variance[row, unit])
            network.variance[row, unit] = variance
            weights[row, unit] -= f32(rate) * (
                momentum / (np.sqrt(variance) + f32(1e-4)) + f32(decay) * weights[row, unit]
            )
            network.average[row, unit] += blend * (weights[row, unit] - network.average[row, unit])


@kernel
def shrink(inputs: Array, count: int, stored: Array) -> None:
    """Keep inputs as one byte each."""
    for i in range(count):
        for column in range(inputs.shape[1]):
            stored[i, column] = np.int8(np.floor(min(max(inputs[i, column] * f32(24) + f32(0.5), f32(-127)), f32(127))))


@kernel
def recollect(network: Network, stored: Array, count: int) -> None:
    """Run inputs that `shrink` kept through the weights that are being trained."""
    for i in range(count):
        for column in range(stored.shape[1]):
            network.inputs[i, column] = f32(stored[i, column]) * f32(1 / 24)
    forward(network, network.weights, network.inputs, count)
