"""The ground facts that bear on one goal.

Each universal hypothesis is taken at the times and the points that the goal mentions, and each equation becomes a
substitution. That brings new terms, so it is repeated a few times. For f(x_{k+1}) ≤ f(x_k), the recurrence is taken at
k, x_{k+1} gives way to x_k − γ∇f(x_k), and smoothness is taken at those two points.

problem.py, ground.py          the rounds of instances, and the facts as they accumulate
equations.py                   equations as substitutions
atoms.py                       what the library says of roots, sums and the like; so too exponentials.py and norms.py
functions.py, families.py      what follows from the class of a function, or of the members of a family
nearby.py                      what follows from a local minimum, from a bound on a set, and for a Hessian
subgradients.py, optimality.py what holds at a prox, a projection or any other minimum
sets.py, matrices.py, coordinates.py
"""
