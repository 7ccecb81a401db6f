"""Steps that XLA compiles and runs as a graph, on arrays that change from step to step."""

import jax
import jax.numpy as jnp


@jax.jit
def step(field):
    for shift in range(1, 7):
        field = jnp.roll(field, shift, axis=0) - field.max(axis=1, keepdims=True) / 2
    return field, field[:, ::8] + 1


field = jnp.arange(1 << 22, dtype=jnp.float32).reshape(2048, 2048) % 7
for _ in range(6):
    field, picked = step(field)
print(picked[3, 5], field.devices().pop().platform)
