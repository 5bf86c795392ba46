"""The record of a training run."""

from dataclasses import dataclass, field


@dataclass(repr=False)
class History:
    """What `fit` measured. Losses are means over labels and leave weight decay out.

    The validation lists are empty without validation data, and the accuracies for regression.

    Attributes:
        train_loss: Per epoch, averaged while the weights moved and with dropout on.
        train_accuracy: Per epoch, gathered in the same way.
        val_loss: After each epoch, in evaluation mode and without label smoothing.
        val_accuracy: After each epoch.
        step_loss: The loss of every mini-batch. NaN marks one that had no label that counts.
        step_lr: The learning rate of every step (the first one, if there are several).
        best_epoch: With `patience`, the index of the epoch whose weights were kept.
    """

    train_loss: list[float] = field(default_factory=list)
    train_accuracy: list[float] = field(default_factory=list)
    val_loss: list[float] = field(default_factory=list)
    val_accuracy: list[float] = field(default_factory=list)
    step_loss: list[float] = field(default_factory=list)
    step_lr: list[float] = field(default_factory=list)
    best_epoch: int | None = None

    def summary(self) -> str:
        """The scores of the epoch whose weights the model now has."""
        epoch = -1 if self.best_epoch is None else self.best_epoch
        names = ("train_loss", "val_loss", "val_accuracy")
        return ", ".join(f"{n}={getattr(self, n)[epoch]:.4f}" for n in names if getattr(self, n))

    def __repr__(self) -> str:
        return f"History(epochs={len(self.train_loss)}, {self.summary()})"
