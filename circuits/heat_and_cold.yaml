# McCulloch and Pitts's illusion (1943), with the weights in Fausett's Fundamentals of Neural
# Networks. A brief touch of cold feels hot, and only a longer one feels cold. Every unit takes one
# step, and fires at a sum of 2 or more. z2 remembers the cold, and z1 notices that it has gone.
name: heat_and_cold
description: McCulloch and Pitts's net, to which brief cold feels hot (clocked)
update: together
on_tie: high
inputs: [heat, cold]
outputs: [hot, chill]
units:
  z2: {weights: {cold: 2}, threshold: 2}
  z1: {weights: {z2: 2, cold: -1}, threshold: 2}
  hot: {weights: {heat: 2, z1: 2}, threshold: 2}
  chill: {weights: {z2: 1, cold: 1}, threshold: 2}
expect:
  - {heat: 0, cold: [1, 0], hot: [0, 0, 0, 1, 0], chill: [0, 0, 0, 0, 0]}
  - {heat: 0, cold: [1, 1, 0], hot: [0, 0, 0, 0, 1], chill: [0, 0, 1, 0, 0]}
  - {heat: [1, 0], cold: 0, hot: [0, 1, 0], chill: [0, 0, 0]}
