"""Cox models of several columns at once: what still matters when the others are held equal."""

from kmcore.regression.adjusting import Adjustment, adjust
from kmcore.regression.model import CoxModel, cox
from kmcore.regression.trait_model import TraitModel, fit_traits

__all__ = ["Adjustment", "CoxModel", "TraitModel", "adjust", "cox", "fit_traits"]
