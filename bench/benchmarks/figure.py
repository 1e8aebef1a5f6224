"""One measured figure with its target, and its row in the table."""

from collections.abc import Sequence
from dataclasses import dataclass

HEADING = f"{'':42}{'iotrace':>10}{'peer':>10}{'against':>18}{'ratio':>8}{'target':>9}  quartiles"


@dataclass(frozen=True)
class Figure:
    """`target` bounds the ratio of `ours` to `base` if there is a base, and otherwise `ours` itself."""

    name: str
    ours: float
    peer: float | None = None
    base: tuple[str, float] | None = None
    target: float | None = None
    # Of paired runs: the quartiles of our ratio to the base, and of the peer's.
    quartiles: tuple[Sequence[float], Sequence[float]] = ((), ())

    @property
    def judged(self) -> float:
        if self.base is None:
            return self.ours
        # Only noise makes a baseline vanish, and that must not pass for a target met.
        return self.ours / self.base[1] if self.base[1] > 0 else float("inf")

    @property
    def misses_target(self) -> bool:
        return self.target is not None and self.judged > self.target

    def __str__(self) -> str:
        peer = "" if self.peer is None else number(self.peer)
        base, ratio = (
            (f"{self.base[0]} {number(self.base[1])}", f"{self.judged:.2f}") if self.base else ("", "")
        )
        target = "" if self.target is None else f"{self.target:.3g}{'x' if self.base else ''}"
        row = f"{self.name:42}{number(self.ours):>10}{peer:>10}{base:>18}{ratio:>8}{target:>9}"
        for side, quartiles in zip(("", "peer "), self.quartiles, strict=True):
            if quartiles:
                row += f"  {side}{' '.join(f'{quartile:.3f}' for quartile in quartiles)}"
        return f"{row}  MISSED" if self.misses_target else row.rstrip()


def against_peer(name: str, ours: float, peer: float | None, share: float) -> Figure:
    """A figure whose target is a share of the peer's, and which therefore has none without a peer."""
    return Figure(name, ours) if peer is None else Figure(name, ours, peer, ("peer", peer), share)


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"
