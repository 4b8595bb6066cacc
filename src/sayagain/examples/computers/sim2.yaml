# Pietquin and Dutoit, section IX.A. Sim2: errors follow how the values sound.
# The paper gives no parameters; docs/papers.md says which of these were chosen to come near its figures.
name: computers sim2
database: {file: computers.json, table: [notebook, desktop], table_column: kind}
slots: [kind, platform, processor, speed, memory, disk, brand]
actions: [greet, ask, ask_open, confirm, read_back, relax, query]
state: flags
user: {gives_after_greeting: 0.55, gives_when_open: 0.55, dont_care: 0, unlisted: 0, silent: 0, hangs_up: 0}
asr:
  channel: phonetic
  error_rate: 0.5
  confidence: true
  # The paper's recognizer only substitutes, and treats every caller and every try alike.
  lost: 0
  inserted: 0
  repeat: 0
  caller_spread: 0
  n_best: 1
# Eq. 28. Closing too soon to finish is a transfer, which counts as one more action.
reward: {completion: 20, confidence: 0.25, action: -1, success: 0, wrong: 0, turn: 0, transfer: -1}
