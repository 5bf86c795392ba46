"""Take one ingredient at a time out of the MNIST recipe, on a fifth of the data."""

from dataclasses import replace

from mlp_course import data, pipeline
from mlp_course.experiments import compare

CHANGES = {
    "the recipe": {},
    "ReLU for GELU": {"activation": "relu"},
    "He initialization": {"init": "he"},
    "no label smoothing": {"label_smoothing": 0},
    "no warmup": {"warmup": 0},
    "no BatchNorm": {"norm": "none"},
    "no augmentation": {"rotate": 0, "scale": 0, "shift": 0, "elastic": 0},
}


def main():
    mnist = data.load("mnist")
    fifth = replace(mnist, train=tuple(part[:10_000] for part in mnist.train))

    def train(**settings):
        recipe = pipeline.RECIPES["mnist"].but(epochs=10, **settings)
        model = pipeline.Classifier(recipe, (28, 28), mnist.classes, "handwriting")
        return pipeline.fit_recipe(model, fifth, progress=False)

    result = compare(train, CHANGES, [0.003, 0.01, 0.03, 0.1], seeds=range(3))
    print(result, *(result.gap(name, "the recipe") for name in list(CHANGES)[1:]), sep="\n")


if __name__ == "__main__":
    main()
