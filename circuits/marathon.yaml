# Weighing evidence: should I run the marathon? The weather (6) passes the threshold alone,
# and free time and a friend together (4) do not, so only the weather matters.
name: marathon
description: >-
  Should I run the marathon? Free time, good weather and a friend are weighed against threshold 5
inputs: [free, weather, friend]
outputs: [go]
units:
  go: {weights: {free: 2, weather: 6, friend: 2}, threshold: 5}
expect:
  - {free: 0, weather: 0, friend: 0, go: 0}
  - {free: 0, weather: 0, friend: 1, go: 0}
  - {free: 0, weather: 1, friend: 0, go: 1}
  - {free: 0, weather: 1, friend: 1, go: 1}
  - {free: 1, weather: 0, friend: 0, go: 0}
  - {free: 1, weather: 0, friend: 1, go: 0}
  - {free: 1, weather: 1, friend: 0, go: 1}
  - {free: 1, weather: 1, friend: 1, go: 1}
