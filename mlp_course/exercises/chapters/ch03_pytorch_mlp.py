"""Exercises of chapter 3."""

from itertools import pairwise

from mlp_course.exercises.exercise import Exercise, Mistake


def count_parameters(sizes: list[int]) -> int:
    return sum((sizes[i] + 1) * sizes[i + 1] for i in range(len(sizes) - 1))


EXERCISES: list[Exercise | str] = [
    Exercise(
        "count_parameters",
        count_parameters,
        """Each output unit has one weight per input and one bias. For 784-512-256-128-10 that is
        401,920 + 131,328 + 32,896 + 1,290 = 567,434, of which the first layer holds 71%.
        """,
        lambda rng: [
            *(
                {"sizes": sizes}
                for sizes in ([2, 1], [3, 7, 5], [6, 11, 9, 13, 8, 17], [784, 512, 256, 128, 10])
            ),
            {"sizes": rng.integers(20, 999, 7).tolist()},
        ],
        [
            Mistake(
                "no_biases",
                "Your output matches the weights alone. Each output unit also has a bias.",
                lambda sizes: sum(a * b for a, b in pairwise(sizes)),
            ),
            Mistake(
                "bias_per_input",
                "Your output matches one bias per input. Biases belong to the outputs.",
                lambda sizes: sum(a * b + a for a, b in pairwise(sizes)),
            ),
            Mistake(
                "bias_per_layer",
                "Your output matches one bias per layer. Each output unit has its own.",
                lambda sizes: sum(a * b + 1 for a, b in pairwise(sizes)),
            ),
        ],
    ),
    "input_gradient",
    "train_step",
    "predict_classes",
    "ensemble",
    "train_in_pieces",
]
