"""From many starts on a few rows, to one summit on all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from gpcore.data import Data
from gpcore.exact import GP
from gpcore.fitting.beliefs import Belief, kinds
from gpcore.fitting.climbing import Camp, Climber
from gpcore.fitting.inducing import Count, cheapest, check_signal, with_points
from gpcore.fitting.patterns import following, pattern_in
from gpcore.fitting.starts import finest, nearest_first, noisier, revived, starts, twin
from gpcore.kernels import Kernel, Matern32, Matern52, SquaredExponential, Stationary
from gpcore.optimizing import Progress, Result, Rival

PATCH_ROWS, SCOUTING_ROWS, MIDDLE_ROWS = 150, 250, 600
SAME_HEIGHT = 0.1  # nats
CLEARLY_BETTER = 1.0  # nats, for another form to replace the first


@dataclass
class Search:
    data: Data
    rng: np.random.Generator
    is_default: bool  # then it compares three forms, and gives up on starts that lag
    scouting_rows: int = SCOUTING_ROWS  # in the sample that the starts see
    inducing: Count | None = None
    progress: Progress | None = None

    def run(self, beliefs: Sequence[Belief], form: Kernel, restarts: int) -> tuple[Camp, Result]:
        spread_out = self.rng.permutation(len(self.data.y))
        nearby = nearest_first(self.data, self.rng)
        scout = self.climber(spread_out, self.scouting_rows, "starts")
        count = restarts // 3 if self.is_default else restarts
        camps = [c for belief in beliefs for c in starts(belief, form, scout.data, count, self.rng)]
        camps = race(scout, camps, margin=0 if self.is_default else np.inf)
        is_sample = scout.data is not self.data
        fine = self.in_a_patch(camps[0], nearby) if is_sample and restarts else None
        fine = fine or (self.along_an_input(camps[0], scout, spread_out) if restarts else None)
        camps[0] = self.best_form(camps[0], spread_out)
        camps += [fine] if fine else []

        climber, scouted = Climber(self.data, "all rows", self.progress), list(camps)
        if is_sample or fine or self.inducing:
            camps = self.on_all_rows(climber, camps)
        best, *others = sorted(camps, key=lambda camp: -camp.height)
        others = [camp for camp in others if camp.height < best.height - SAME_HEIGHT]
        best = self.on_its_own_points(climber, best) if self.inducing else best
        spot = climber.stand_on(best)
        if self.inducing:
            for order in (nearby, spread_out):
                rows = self.data.take(order[:MIDDLE_ROWS])
                check_signal(spot.posterior, [camp.prior for camp in scouted], rows, self.inducing)
        rivals = sorted((Rival(c.prior, c.evidence) for c in others), key=lambda r: -r.evidence)
        touched = ("noise_std",) * (spot.above < spot.floor)
        return best, Result(
            spot.posterior, best.at_summit, np.array(best.path), touched, (*rivals,)
        )

    def climber(self, order: NDArray[np.intp], count: int, stage: str) -> Climber:
        """On the first rows in this order, or on all if that is not many more."""
        rows = self.data if len(order) <= 1.3 * count else self.data.take(order[:count])
        return Climber(rows, stage, self.progress)

    def in_a_patch(self, coarse: Camp, nearby: NDArray[np.intp]) -> Camp | None:
        """A summit that a sample is too thin to show, if neighbouring rows clearly have one."""
        patch = self.climber(nearby, PATCH_ROWS if self.is_default else SCOUTING_ROWS, "a patch")
        fine = patch.overtaking(coarse, finest(coarse, patch.data), by=10)
        if fine is None:
            return None
        change, kind = fine.point - coarse.point, kinds(coarse.prior)[coarse.belief.free]
        is_shorter = (change[(kind == "lengthscale") | (kind == "period")] < -0.7).any()
        return self.best_form(fine, nearby) if is_shorter else None

    def along_an_input(self, coarse: Camp, scout: Climber, order: NDArray[np.intp]) -> Camp | None:
        """A summit that explains what the coarse one calls noise, if that has a pattern."""
        if not (isinstance(coarse.prior.kernel, Stationary) and coarse.prior.noise_std):
            return None
        errors = self.data.y - scout.stand_on(coarse).posterior.predict_mean(self.data.X)
        if not (pattern := pattern_in(errors, self.data.X, order)):
            return None
        patch = self.climber(pattern.order, MIDDLE_ROWS, "a patch")
        start = following(pattern, coarse, patch.data)
        if self.is_default:  # a rougher form cannot tell a quick cycle from noise
            start = twin(start, SquaredExponential, 0.0, 0.0)
        fine = patch.overtaking(coarse, start, by=CLEARLY_BETTER)
        return fine and self.best_form(fine, pattern.order)

    def best_form(self, camp: Camp, order: NDArray[np.intp]) -> Camp:
        if not self.is_default:
            return camp
        climber = self.climber(order, MIDDLE_ROWS, "comparing kernels")
        has_more_rows = camp.rows < len(climber.data.y)
        camp = climber.climb(camp) if has_more_rows else camp
        smooth, rough = twin(camp, SquaredExponential, -0.4, 0.65), twin(camp, Matern32, 0.4, 0.2)
        if isinstance(camp.prior.kernel, SquaredExponential):  # from `along_an_input`
            smooth = twin(camp, Matern52, 0.4, 0.0)
        others = [smooth, rough, *(revived(rough, climber.data) if has_more_rows else [])]
        for start in noisier(twin(camp, SquaredExponential, 0.0, 0.0)):
            if climber.stand(start).height > camp.height - camp.rows / 5:  # else it is truly quiet
                others.append(start)
        best = race(climber, others, margin=300 / camp.rows, known=[camp])[0]
        return best if best.height > camp.height + CLEARLY_BETTER else camp

    def on_all_rows(self, climber: Climber, camps: Sequence[Camp]) -> list[Camp]:
        """Go on from the highest, and from others for as long as they might overtake it."""
        camps = [cheapest(camp, self.data, self.inducing) for camp in camps]
        if len(camps) > 1:
            camps = sorted(map(climber.stand, camps), key=lambda camp: -camp.height)
        ends: list[Camp] = []
        for camp in camps[:3]:
            ends.append(climber.climb(camp, ends, margin=0))
        return ends + camps[3:]

    def on_its_own_points(self, climber: Climber, summit: Camp) -> Camp:
        """The best inducing points depend on the kernel, which the climb has changed."""
        again = with_points(summit, self.data, self.inducing)
        if isinstance(summit.prior, GP):  # an exact summit needs no more climbing
            return replace(climber.stand(again), at_summit=summit.at_summit)
        return max(summit, climber.climb(again), key=lambda camp: camp.height)


def race(
    climber: Climber, camps: Sequence[Camp], margin: float, known: Sequence[Camp] = ()
) -> list[Camp]:
    """The different summits that these camps lead to, the highest first."""
    summits = list(known)
    for camp in camps:
        end = climber.climb(camp, summits, margin)
        gaps = [end.height - other.height for other in summits]
        is_best, is_new = (all(gap > SAME_HEIGHT for gap in each) for each in (gaps, np.abs(gaps)))
        if is_best or (is_new and end.at_summit):
            summits = sorted([*summits, end], key=lambda camp: -camp.height)
    return summits
