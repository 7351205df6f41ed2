version: 1
name: pets
description: "Trained by pnet. `pnet predict` reads columns and labels as follows: {\"columns\": [\"colour\", \"size\", \"kind\"], \"inputs\": [{\"name\": \"colour\", \"values\": [\"blue\", \"it is \\\"green\\\"\", \"red\"]}, {\"name\": \"size\"}], \"targets\": [{\"name\": \"kind\", \"labels\": [\"cat\", \"true\", \"émeu\"]}]}"
on_tie: high
inputs: {"colour=blue": 1, "colour=it is \"green\"": 1, "colour=red": 1, size: real}
outputs: [cat, "true", émeu]
units:
  "cat>=true": {weights: {"colour=blue": -2, "colour=it is \"green\"": -1, "colour=red": 3, size: 0}, bias: 0}
  "cat>=émeu": {weights: {"colour=blue": -1, "colour=it is \"green\"": -2, "colour=red": 4, size: -1.5}, bias: 1}
  "true>=émeu": {weights: {"colour=blue": 1, "colour=it is \"green\"": -1, "colour=red": 1, size: -1.5}, bias: 1}
  cat: {weights: {"cat>=true": 2, "cat>=émeu": 2}, bias: -3}
  "true": {weights: {"cat>=true": -2, "true>=émeu": 2}, bias: -1}
  émeu: {weights: {"cat>=émeu": -2, "true>=émeu": -2}, bias: 1}
