"""The published methods, one a file. To add a method, write its file and list it here."""

from dalab.methods.bda import BDA
from dalab.methods.coral import CORAL
from dalab.methods.dicd import DICD
from dalab.methods.entropic_ot import EntropicOT
from dalab.methods.icdav import ICDAV
from dalab.methods.jda import JDA
from dalab.methods.jgsa import JGSA
from dalab.methods.jpda import JPDA
from dalab.methods.linear_ot import LinearOT
from dalab.methods.meda import MEDA
from dalab.methods.mvda import MVDA
from dalab.methods.reweight import Reweight
from dalab.methods.sa import SA
from dalab.methods.tca import TCA
from dalab.methods.tdddc import TDDDC

_ALL = (
    TDDDC, ICDAV, MVDA, JDA, TCA, BDA, JPDA, DICD, JGSA, MEDA, CORAL, SA,
    LinearOT, EntropicOT, Reweight,
)  # fmt: skip
