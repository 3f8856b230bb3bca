"""1,000 runs of 10,000 moves of Q-learning in the 4x3 world, as one would write it for numba."""

import numba
import numpy as np


@numba.njit
def learn(runs, moves):
    dx, dy = (0, 1, 0, -1), (1, 0, -1, 0)
    q, n = np.zeros((runs, 4, 3, 4)), np.zeros((runs, 4, 3, 4))
    for run in range(runs):
        x = y = 0
        for _ in range(moves):
            a = np.random.randint(4) if np.random.random() < 0.1 else q[run, x, y].argmax()
            luck = np.random.random()
            way = (a + (1 if luck < 0.1 else 3 if luck < 0.2 else 0)) % 4
            x2, y2 = min(max(x + dx[way], 0), 3), min(max(y + dy[way], 0), 2)
            if x2 == y2 == 1:
                x2, y2 = x, y
            at_exit = x2 == 3 and y2 > 0
            future = 2.0 * y2 - 3 if at_exit else q[run, x2, y2].max()
            n[run, x, y, a] += 1
            q[run, x, y, a] += 10 / (9 + n[run, x, y, a]) * (future - 0.04 - q[run, x, y, a])
            x, y = (0, 0) if at_exit else (x2, y2)
    return q


if __name__ == "__main__":
    print(learn(1000, 10_000)[:, 0, 0].max(axis=1).mean())
