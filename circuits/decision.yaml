# Each layer weighs the decisions of the layer before, so each is more abstract:
# facts, then simple judgements, then motives, then the plan.
name: decision
description: Decides on a hike in three layers, from facts to judgements, motives and the plan
inputs: [sunny, warm, free, friend, tired]
outputs: [hike]
units:
  fine: {weights: {sunny: 3, warm: 2}, threshold: 2.5}
  rested: {weights: {free: 2, tired: -1}, threshold: 1.5}
  company: {weights: {free: 1, friend: 2, tired: -1}, threshold: 1.5}
  willing: {weights: {fine: 2, rested: 1, company: 1}, threshold: 1.5}
  able: {weights: {rested: 1, company: 1}, threshold: 0.5}
  hike: {weights: {willing: 1, able: 1}, threshold: 1.5}
expect:
  - {sunny: 1, warm: 1, free: 1, friend: 0, tired: 0, hike: 1}
  - {sunny: 1, warm: 1, free: 0, friend: 0, tired: 0, hike: 0}
  - {sunny: 0, warm: 0, free: 1, friend: 1, tired: 0, hike: 1}
  - {sunny: 0, warm: 1, free: 1, friend: 1, tired: 1, hike: 0}
