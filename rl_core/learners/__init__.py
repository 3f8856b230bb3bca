"""The learners, one rule a file, and the catalogue of their names. Start reading at `td.py`.

Notation, as in the textbooks: the agent takes action `a` in state `s`, earns `r`, and lands in
`s2`, which the books write s'. `u` holds utilities, `q` action values, and `n` counts visits.

An exit's entries stay 0, and the `r` that reaches it includes its discounted utility. A rule that
`batches` also runs on arrays, with one entry for `Each` of many runs.
"""

from rl_core.learners.active_adp import ActiveADP
from rl_core.learners.actor_critic import ActorCritic
from rl_core.learners.adp import ADP
from rl_core.learners.double_q import DoubleQ
from rl_core.learners.dyna_q import DynaQ
from rl_core.learners.expected_sarsa import ExpectedSarsa
from rl_core.learners.exploring_q import ExploringQ
from rl_core.learners.linear_q import LinearQ
from rl_core.learners.linear_td import LinearTD
from rl_core.learners.lms import LMS
from rl_core.learners.monte_carlo import MonteCarlo
from rl_core.learners.n_step_sarsa import NStepSarsa
from rl_core.learners.n_step_td import NStepTD
from rl_core.learners.off_policy_mc import OffPolicyMC
from rl_core.learners.optimal import Optimal
from rl_core.learners.parts.learner import Learner
from rl_core.learners.policy_evaluation import PolicyEvaluation
from rl_core.learners.policy_iteration import PolicyIteration
from rl_core.learners.prioritized_sweeping import PrioritizedSweeping
from rl_core.learners.q_learning import QLearning
from rl_core.learners.reinforce import Reinforce
from rl_core.learners.sarsa import Sarsa
from rl_core.learners.sarsa_lambda import SarsaLambda
from rl_core.learners.td import TD
from rl_core.learners.td_lambda import TDLambda
from rl_core.learners.value_iteration import ValueIteration

LEARNERS: dict[str, type[Learner]] = {
    "optimal": Optimal,
    "lms": LMS,
    "td": TD,
    "adp": ADP,
    "active-adp": ActiveADP,
    "q-learning": QLearning,
    "sarsa": Sarsa,
    "expected-sarsa": ExpectedSarsa,
    "double-q": DoubleQ,
    "exploring-q": ExploringQ,
    "dyna-q": DynaQ,
    "monte-carlo": MonteCarlo,
    "off-policy-mc": OffPolicyMC,
    "n-step-td": NStepTD,
    "n-step-sarsa": NStepSarsa,
    "td-lambda": TDLambda,
    "sarsa-lambda": SarsaLambda,
    "prioritized-sweeping": PrioritizedSweeping,
    "linear-td": LinearTD,
    "linear-q": LinearQ,
    "reinforce": Reinforce,
    "actor-critic": ActorCritic,
    "value-iteration": ValueIteration,
    "policy-iteration": PolicyIteration,
    "policy-evaluation": PolicyEvaluation,
}
