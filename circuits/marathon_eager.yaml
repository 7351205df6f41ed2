# The marathon decision with a lower threshold. Free time and a friend (4) now make up
# for bad weather: the same weights give another decision.
name: marathon_eager
description: >-
  Should I run the marathon? With threshold 3, free time and a friend make up for bad weather
inputs: [free, weather, friend]
outputs: [go]
units:
  go: {weights: {free: 2, weather: 6, friend: 2}, threshold: 3}
expect:
  - {free: 0, weather: 0, friend: 0, go: 0}
  - {free: 0, weather: 0, friend: 1, go: 0}
  - {free: 0, weather: 1, friend: 0, go: 1}
  - {free: 0, weather: 1, friend: 1, go: 1}
  - {free: 1, weather: 0, friend: 0, go: 0}
  - {free: 1, weather: 0, friend: 1, go: 1}
  - {free: 1, weather: 1, friend: 0, go: 1}
  - {free: 1, weather: 1, friend: 1, go: 1}
