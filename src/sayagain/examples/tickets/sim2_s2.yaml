# Pietquin and Dutoit, section IX.B. Sim2, S2: values go to the wrong slot, and the score is CL_ASR × CL_NLU.
# The paper gives no parameters; docs/papers.md says which of these were chosen to come near its figures.
name: tickets sim2_s2
language: en-gb
slots:
  origin: {values: {file: cities.txt}}
  departure: {values: {file: times.txt}}
  destination: {values: {file: cities.txt}}
  arrival: {values: {file: times.txt}}
  class: {values: [standard, first]}
actions: [greet, ask, ask_open, confirm]
state: flags
user: {gives_after_greeting: 0.8, unlisted: 0, silent: 0, hangs_up: 0}
nlu: {unmarked: 0.65, confidence: true}
asr:
  channel: phonetic
  error_rate: 0.35
  confidence: true
  # The paper's recognizer only substitutes, and treats every caller and every try alike.
  lost: 0
  inserted: 0
  repeat: 0
  caller_spread: 0
  n_best: 1
# Eq. 28. Closing too soon to finish is a transfer, which counts as one more action.
reward: {completion: 17, confidence: 0.25, action: -1, success: 0, wrong: 0, turn: 0, transfer: -1}
