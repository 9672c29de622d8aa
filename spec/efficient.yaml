# The paper's primary claims, on the same population, for fewer tokens. See `freshsolve plan efficient`.
title: Candidate-free control, efficient
extends: paper/main.yaml
assumptions:
  - The pool and the sets are the paper's. The fresh solves are the pool's unused samples, and there is no answer_only.
  - The further contests are taken to be as hard as the paper's two, and to show the same effects.
  - They are read at their latest revisions, and the run's manifest keeps the problems that it used.
benchmarks:
  aime-2025: {hub: MathArena/aime_2025, revision: c94da77eb22bbd6439e62a323bec18493a421302, split: train, problems: 30}
  hmmt-2025: {hub: MathArena/hmmt_feb_2025, revision: 6fdc4277120810ff75aa22d2d5489b91f7a262a1, split: train, problems: 30}
  hmmt-nov-2025: {hub: MathArena/hmmt_nov_2025, split: train, problems: 30}
  aime-2026: {hub: MathArena/aime_2026, split: train, problems: 30}
sets: {fresh_from_pool: true}
looks: 20
arms: [aggregate, no_candidate, vote, oracle]
families:
  primary:
    alpha: 0.025
    claims:
      all-wrong-loss:
        contrast: aggregate - no_candidate
        stratum: c0
        expect: negative
        published: {effect: -0.123, p: 0.011818, problems: 55}
      one-correct:
        contrast: aggregate - no_candidate
        stratum: c1
        expect: open
        published: {effect: 0.242, p: 0.075519, problems: 32}
      multi-correct-gain:
        contrast: aggregate - no_candidate
        stratum: c2+
        expect: positive
        published: {effect: 0.290, p: 0.004425, problems: 31}
